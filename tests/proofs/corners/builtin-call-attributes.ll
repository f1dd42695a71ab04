declare i64 @strlen(ptr)
declare ptr @memmove(ptr, ptr, i64)
; not proved
define i64 @src(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  ret i64 %n
}
define i64 @tgt(ptr %p) {
  %n = call i64 @strlen(ptr %p) memory(none) noreturn
  ret i64 %n
}
; not proved
define void @src2(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt2(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr noalias %p, ptr noalias %q, i64 4, i1 false)
  ret void
}
