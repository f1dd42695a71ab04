declare i32 @memcmp(ptr, ptr, i64)
; unknown
define i1 @src(ptr %p, ptr %q) {
  %a = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  %c = icmp eq i32 %a, %a
  ret i1 %c
}
define i1 @tgt(ptr %p, ptr %q) {
  %a = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  %b = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  %c = icmp eq i32 %a, %b
  ret i1 %c
}
