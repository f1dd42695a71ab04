@a = constant i32 1
@b = unnamed_addr constant i32 1
; not proved
define i1 @src() {
  ret i1 false
}
define i1 @tgt() {
  %c = icmp eq ptr @a, @b
  ret i1 %c
}
