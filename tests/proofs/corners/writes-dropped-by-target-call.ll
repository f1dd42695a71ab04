@G = global i32 0
declare void @f()
; not proved
define void @src() {
  call void @f() memory(inaccessiblemem: readwrite)
  ret void
}
define void @tgt() {
  store i32 1, ptr @G
  call void @f()
  ret void
}
