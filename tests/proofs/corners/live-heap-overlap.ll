; proved
define i8 @src(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %c = icmp eq ptr %p, %q
  %v = load i8, ptr %p
  %r = select i1 %c, i8 %v, i8 2
  ret i8 %r
}
define i8 @tgt(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 2
}
; proved
define i1 @src2(ptr noalias %p, ptr noalias %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %c = icmp eq ptr %p, %q
  ret i1 %c
}
define i1 @tgt2(ptr noalias %p, ptr noalias %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i1 false
}
