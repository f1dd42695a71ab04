declare i8 @g(ptr) memory(argmem: read) nounwind willreturn
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
; not proved
define i8 @src() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  %x = call i8 @g(ptr %a)
  ret i8 %x
}
define i8 @tgt() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @llvm.lifetime.start.p0(ptr %a)
  %x = call i8 @g(ptr %a)
  ret i8 %x
}
