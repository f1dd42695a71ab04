declare i32 @g(ptr) memory(argmem: read) nounwind willreturn
; not proved
define i32 @src() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  %x = call i32 @g(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i32 %x
}
define i32 @tgt() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  %x = call i32 @g(ptr %a)
  ret i32 %x
}
