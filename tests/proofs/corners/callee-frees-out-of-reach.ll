declare void @f() memory(inaccessiblemem: readwrite) nounwind willreturn
; unknown
define i8 @src(ptr %p) {
  %v = load i8, ptr %p
  call void @f()
  ret i8 %v
}
define i8 @tgt(ptr %p) {
  call void @f()
  %v = load i8, ptr %p
  ret i8 %v
}
