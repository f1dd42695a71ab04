declare void @f(ptr)
; not proved
define void @src(ptr %p) {
  call void @f(ptr captures(address) %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @f(ptr captures(none) %p)
  ret void
}
; not proved
define void @src2(ptr %p) {
  call void @f(ptr %p)
  ret void
}
define void @tgt2(ptr %p) {
  call void @f(ptr captures(ret: address, provenance) %p)
  ret void
}
; not proved
define void @src3(ptr %p) {
  call void @f(ptr %p)
  ret void
}
define void @tgt3(ptr %p) {
  call void @f(ptr captures(address, read_provenance) %p)
  ret void
}
