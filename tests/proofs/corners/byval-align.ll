declare void @f(ptr)
; not proved
define i8 @src(ptr byval(i64) align 1 %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr byval(i64) align 64 %p) {
  %v = load i8, ptr %p, align 64
  ret i8 %v
}
