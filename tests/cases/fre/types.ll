; Two fields of a struct, or an `int` and a `float`, are apart. A `char`, the field's own type, a second spelling of
; one node, and a type under another root are not.

define i32 @fields(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  store i32 2, ptr %q, !tbaa !11
  %r = load i32, ptr %p, !tbaa !10
  ret i32 %r
}

define i32 @scalars(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !12
  store i32 2, ptr %q, !tbaa !13
  %r = load i32, ptr %p, !tbaa !12
  ret i32 %r
}

define i32 @char(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  store i32 2, ptr %q, !tbaa !14
  %r = load i32, ptr %p, !tbaa !10
  ret i32 %r
}

define i32 @field.type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !11
  store i32 2, ptr %q, !tbaa !12
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

define i32 @twin(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !12
  store i32 2, ptr %q, !tbaa !15
  %r = load i32, ptr %p, !tbaa !12
  ret i32 %r
}

define i32 @other.root(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !12
  store i32 2, ptr %q, !tbaa !16
  %r = load i32, ptr %p, !tbaa !12
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"int", !1, i64 0}
!6 = !{!"another root"}
!7 = !{!"word", !6, i64 0}
!10 = !{!4, !2, i64 0}
!11 = !{!4, !2, i64 4}
!12 = !{!2, !2, i64 0}
!13 = !{!3, !3, i64 0}
!14 = !{!1, !1, i64 0}
!15 = !{!5, !5, i64 0}
!16 = !{!7, !7, i64 0}

; ---- expected ----
; 7:3: done[fre]: replaced this load by `1`, which was stored there
; 14:3: done[fre]: replaced this load by `1`, which was stored there
;
; define i32 @fields(ptr %p, ptr %q) {
;   store i32 1, ptr %p, !tbaa !10
;   store i32 2, ptr %q, !tbaa !11
;   ret i32 1
; }
;
; define i32 @scalars(ptr %p, ptr %q) {
;   store i32 1, ptr %p, !tbaa !12
;   store i32 2, ptr %q, !tbaa !13
;   ret i32 1
; }
