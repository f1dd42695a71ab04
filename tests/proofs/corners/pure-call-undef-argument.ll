declare i8 @g(i8) memory(none) nounwind willreturn
; not proved
define i8 @src() {
  %f = freeze i8 undef
  %r = call i8 @g(i8 %f)
  ret i8 %r
}
define i8 @tgt() {
  %r = call i8 @g(i8 undef)
  ret i8 %r
}
