declare i32 @g(ptr) memory(argmem: read) nounwind willreturn
; not proved
define i32 @src() {
  %a = alloca [300 x i8]
  %b = alloca [300 x i8]
  store i8 1, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 300, i1 false)
  %x = call i32 @g(ptr %b)
  ret i32 %x
}
define i32 @tgt() {
  %a = alloca [300 x i8]
  %b = alloca [300 x i8]
  store i8 2, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 300, i1 false)
  %x = call i32 @g(ptr %b)
  ret i32 %x
}
