declare i1 @more()

; The empty latch's id moves to the block that takes over its edge.
define void @moves() {
entry:
  br label %head
head:
  %again = call i1 @more()
  br i1 %again, label %latch, label %done
latch:
  br label %head, !llvm.loop !0
done:
  ret void
}

; The inner loop made no promise to end, so it must not get the outer one's.
define void @stays() {
entry:
  br label %outer
outer:
  %go = call i1 @more()
  br i1 %go, label %inner, label %done
inner:
  %again = call i1 @more()
  br i1 %again, label %inner, label %latch
latch:
  br label %outer, !llvm.loop !1
done:
  ret void
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.mustprogress"}

; ---- expected ----
; 9:3: done[jump]: led the edge to `%latch`, which only jumps, on to `%head`
; 10:1: done[jump]: removed `%latch`, which nothing reaches
;
; define void @moves() {
; entry:
;   br label %head
; head:
;   %again = call i1 @more()
;   br i1 %again, label %head, label %done, !llvm.loop !0
; done:
;   ret void
; }
