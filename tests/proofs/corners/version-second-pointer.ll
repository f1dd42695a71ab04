declare i8 @g(ptr) memory(read) nounwind willreturn
; not proved
define i8 @src(ptr noundef %p, ptr noundef %q) {
  %c = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %c)
  %a = alloca <2 x ptr>
  %u = insertelement <2 x ptr> poison, ptr %p, i32 0
  %v = insertelement <2 x ptr> %u, ptr %p, i32 1
  store <2 x ptr> %v, ptr %a
  %x = call i8 @g(ptr %a)
  ret i8 %x
}
define i8 @tgt(ptr noundef %p, ptr noundef %q) {
  %a = alloca <2 x ptr>
  %u = insertelement <2 x ptr> poison, ptr %p, i32 0
  %v = insertelement <2 x ptr> %u, ptr %q, i32 1
  store <2 x ptr> %v, ptr %a
  %x = call i8 @g(ptr %a)
  ret i8 %x
}
