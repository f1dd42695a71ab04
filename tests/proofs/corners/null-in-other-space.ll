@g = addrspace(1) global i32 0
; not proved
define i1 @src() {
  %c = icmp eq ptr addrspace(1) @g, null
  ret i1 %c
}
define i1 @tgt() {
  ret i1 false
}
