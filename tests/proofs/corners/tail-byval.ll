declare void @f(ptr)
declare i8 @g(ptr) memory(argmem: read) nounwind willreturn
; not proved
define i8 @src(ptr %q) {
  %a = alloca i8
  store i8 1, ptr %a
  %x = call i8 @g(ptr %a)
  %y = tail call i8 @g(ptr %q)
  ret i8 %x
}
define i8 @tgt(ptr %q) {
  %a = alloca i8
  store i8 1, ptr %a
  %x = tail call i8 @g(ptr %a)
  ret i8 %x
}
; not proved
define i8 @src2(ptr %q) {
  %a = alloca i8
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 1, i1 false)
  %x = load i8, ptr %a
  ret i8 %x
}
define i8 @tgt2(ptr %q) {
  %a = alloca i8
  tail call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 1, i1 false)
  %x = load i8, ptr %a
  ret i8 %x
}
