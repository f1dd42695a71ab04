declare void @t()
define void @k() nounwind {
  call void @t()
  ret void
}
; proved
define void @src() {
  call void @k()
  ret void
}
define void @tgt() {
  call void @t() nounwind
  ret void
}
