declare void @fail() cold
declare void @work()

define void @f(i32 %n, i1 %c, double %x) {
entry:
  %negative = icmp slt i32 %n, 0
  br i1 %negative, label %early, label %check
early:
  ret void
check:
  %nan = fcmp uno double %x, 0.0
  br i1 %nan, label %bad, label %loop
bad:
  call void @fail()
  br label %loop
loop:
  %i = phi i32 [ 0, %check ], [ 0, %bad ], [ %next, %latch ]
  br i1 %c, label %arm, label %latch
arm:
  call void @work()
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %measured
measured:
  br i1 %c, label %early, label %done, !prof !0
done:
  ret void
}

!0 = !{!"branch_weights", i32 7, i32 1}

; ---- expected ----
; 7:3: done[profile]: this runs 1.0 times a call, and takes its first way in 19%: an early return is the rarer way
; 12:3: done[profile]: this runs 0.8 times a call, and takes its first way in 0%: another way leads to cold code
; 18:3: done[profile]: this runs 13.0 times a call, and takes its first way in 35%: a way that calls is the rarer one
; 25:3: done[profile]: this runs 13.0 times a call, and takes its first way in 94%: a loop mostly repeats
; 27:3: missed[profile]: this branch gets no estimate: it has weights
;
; define void @f(i32 %n, i1 %c, double %x) {
; entry:
;   %negative = icmp slt i32 %n, 0
;   br i1 %negative, label %early, label %check, !prof !1
; early:
;   ret void
; check:
;   %nan = fcmp uno double %x, 0.0
;   br i1 %nan, label %bad, label %loop, !prof !2
; bad:
;   call void @fail()
;   br label %loop
; loop:
;   %i = phi i32 [ 0, %check ], [ 0, %bad ], [ %next, %latch ]
;   br i1 %c, label %arm, label %latch, !prof !3
; arm:
;   call void @work()
;   br label %latch
; latch:
;   %next = add i32 %i, 1
;   %more = icmp ult i32 %next, %n
;   br i1 %more, label %loop, label %measured, !prof !4
; measured:
;   br i1 %c, label %early, label %done, !prof !0
; done:
;   ret void
; }
; !1 = !{!"branch_weights", i32 375, i32 1625}
; !2 = !{!"branch_weights", i32 1, i32 1999}
; !3 = !{!"branch_weights", i32 700, i32 1300}
; !4 = !{!"branch_weights", i32 1875, i32 125}
