declare i32 @g(i32)
; not proved
define i32 @src(i32 %x) {
  %r = call i32 @g(i32 %x)
  ret i32 %x
}
define i32 @tgt(i32 %x) {
  %r = call i32 @g(i32 returned %x)
  ret i32 %r
}
