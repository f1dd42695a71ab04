declare i32 @g(ptr) memory(argmem: read) nounwind willreturn
declare void @free(ptr)
; not proved
define i32 @src(ptr %p) {
  %x = call i32 @g(ptr %p)
  call void @free(ptr %p)
  ret i32 %x
}
define i32 @tgt(ptr %p) {
  call void @free(ptr %p)
  %x = call i32 @g(ptr %p)
  ret i32 %x
}
