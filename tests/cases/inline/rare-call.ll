; The same call is worth inlining on the usual way, and not on the other.

declare void @work(i32)

define void @twice(i32 %x) {
  call void @work(i32 %x)
  call void @work(i32 1)
  ret void
}

define void @f(i1 %c, i32 %x) {
entry:
  br i1 %c, label %usual, label %rare, !prof !0
usual:
  call void @twice(i32 %x)
  ret void
rare:
  call void @twice(i32 0)
  ret void
}

!0 = !{!"branch_weights", i32 2000, i32 1}

; ---- expected ----
; 15:3: done[inline]: inlined `@twice`, at a cost of 6
; 18:3: missed[inline]: did not inline `@twice`: it costs more than 5, the limit here
;
; define void @f(i1 %c, i32 %x) {
; entry:
;   br i1 %c, label %usual, label %rare, !prof !0
; usual:
;   call void @work(i32 %x)
;   call void @work(i32 1)
;   ret void
; rare:
;   call void @twice(i32 0)
;   ret void
; }
