; A copy of the latch would cost the loop its hints.
define void @f(i1 %c, i1 %d, ptr %p) !prof !0 {
entry:
  br label %loop
loop:
  br i1 %c, label %usual, label %latch, !prof !1
usual:
  store i32 1, ptr %p
  br label %latch
latch:
  br i1 %d, label %loop, label %done, !prof !1
done:
  ret void
}

!0 = !{!"function_entry_count", i64 10}
!1 = !{!"branch_weights", i32 99, i32 1}

; ---- expected ----
; unchanged
