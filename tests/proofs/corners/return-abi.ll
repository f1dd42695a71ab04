declare i8 @g()
; not proved
define i8 @src() {
  %r = call zeroext i8 @g()
  ret i8 %r
}
define i8 @tgt() {
  %r = call signext i8 @g()
  ret i8 %r
}
; not proved
define zeroext i8 @src2(i8 %x) {
  ret i8 %x
}
define signext i8 @tgt2(i8 %x) {
  ret i8 %x
}
; not proved
define i8 @src3(i8 %x) {
  ret i8 %x
}
define fastcc i8 @tgt3(i8 inreg %x) {
  ret i8 %x
}
