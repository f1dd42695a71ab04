declare i8 @g(ptr) nounwind willreturn memory(read)
; not proved
define i8 @src(ptr %p) {
  %a = call i8 @g(ptr null) memory(none)
  %r = call i8 @g(ptr %p)
  ret i8 %r
}
define i8 @tgt(ptr %p) {
  %a = call i8 @g(ptr null) memory(none)
  %r = call i8 @g(ptr %p) memory(none)
  ret i8 %r
}
; not proved
define i8 @src2(ptr %p) {
  %r = call i8 asm "movb ($1), $0", "=r,r"(ptr %p) nounwind willreturn memory(read)
  ret i8 %r
}
define i8 @tgt2(ptr %p) {
  %r = call i8 asm "movb ($1), $0", "=r,r"(ptr %p) nounwind willreturn memory(none)
  ret i8 %r
}
