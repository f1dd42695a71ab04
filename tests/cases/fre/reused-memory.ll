; Memory may be reused for another type, so `%p` and `%q` may be equal. Only the last function has a redundant store.

define i64 @changes.the.type(ptr %p, ptr %q) {
  store i64 1, ptr %q, !tbaa !4
  store i64 0, ptr %p, !tbaa !3
  store i64 0, ptr %p, !tbaa !4
  %v = load i64, ptr %q, !tbaa !4
  ret i64 %v
}

define void @changes.it.back(ptr %p, ptr %q) {
  store i64 0, ptr %p, !tbaa !3
  store i64 1, ptr %q, !tbaa !4
  store i64 0, ptr %p, !tbaa !3
  ret void
}

define void @keeps.it(ptr %p) {
  store i64 0, ptr %p, !tbaa !3
  store i64 0, ptr %p, !tbaa !3
  ret void
}

!0 = !{!"root"}
!1 = !{!"long", !0, i64 0}
!2 = !{!"long long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

; ---- expected ----
; 20:3: done[fre]: removed this store: the memory already holds its value
;
; define void @keeps.it(ptr %p) {
;   store i64 0, ptr %p, !tbaa !3
;   ret void
; }
