declare void @t()
define void @h() {
  ret void
}
define void @k() {
  call void @t()
  ret void
}
; not proved
define void @src() {
  call void @h()
  ret void
}
define void @tgt() {
  call void @h() noreturn
  ret void
}
; not proved
define void @src2() {
  call void @k()
  ret void
}
define void @tgt2() {
  call void @k() nounwind willreturn
  ret void
}
