declare void @free(ptr)
; not proved
define void @src(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt(ptr %p) memory(none) {
  call void @free(ptr %p)
  ret void
}
