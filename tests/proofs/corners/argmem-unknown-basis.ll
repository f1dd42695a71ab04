; not proved
define void @src(i64 %x) {
  %p = inttoptr i64 %x to ptr
  store i8 1, ptr %p
  ret void
}
define void @tgt(i64 %x) memory(inaccessiblemem: readwrite) {
  %p = inttoptr i64 %x to ptr
  store i8 1, ptr %p
  ret void
}
; not proved
define void @src2(ptr %q) {
  %p = load ptr, ptr %q
  store i8 1, ptr %p
  ret void
}
define void @tgt2(ptr %q) memory(argmem: readwrite, errnomem: read) {
  %p = load ptr, ptr %q
  store i8 1, ptr %p
  ret void
}
