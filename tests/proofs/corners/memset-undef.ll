; proved
define i16 @src() {
  %a = alloca i16
  call void @llvm.memset.p0.i64(ptr %a, i8 undef, i64 2, i1 false)
  %v = load i16, ptr %a
  ret i16 %v
}
define i16 @tgt() {
  ret i16 undef
}
; proved
define void @src2(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 undef, i64 2, i1 false)
  ret void
}
define void @tgt2(ptr %p) {
  store i16 undef, ptr %p, align 1
  ret void
}
