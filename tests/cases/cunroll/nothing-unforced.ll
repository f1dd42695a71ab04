; This hint turns off every optional change to the loop.

declare void @work(i32)

define void @twice() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.disable_nonforced"}

; ---- expected ----
; 8:1: missed[cunroll]: loop not unrolled: its metadata forbids that
; unchanged
