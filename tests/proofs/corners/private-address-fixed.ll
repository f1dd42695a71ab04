; not proved
define i1 @src() {
  ret i1 true
}
define i1 @tgt() {
  %a = alloca i8
  %c = icmp sgt ptr %a, null
  ret i1 %c
}
; not proved
define i1 @src2(i32 noundef %x) {
  ret i1 false
}
define i1 @tgt2(i32 noundef %x) {
  %a = alloca i8
  %g = getelementptr i8, ptr %a, i32 %x
  %c = icmp eq ptr %g, null
  ret i1 %c
}
