declare void @free(ptr)
; proved
define i8 @src(ptr noalias %p, ptr %q) {
  %v = load i8, ptr %q
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt(ptr noalias %p, ptr %q) {
  call void @free(ptr %p)
  %v = load i8, ptr %q
  ret i8 %v
}
