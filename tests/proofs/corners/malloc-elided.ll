declare ptr @malloc(i64)
declare void @free(ptr)
; unknown
define i1 @src(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  %c = icmp eq ptr %p, null
  call void @free(ptr %p)
  ret i1 %c
}
define i1 @tgt(i64 %n) {
  ret i1 false
}
