declare void @use(ptr)

; proved
define void @src(ptr addrspace(1) %other) {
  %slot = alloca i8
  call void @use(ptr %slot)
  ret void
}
define void @tgt(ptr addrspace(1) %other) {
  %slot = alloca i8
  call void @use(ptr nonnull %slot)
  ret void
}
