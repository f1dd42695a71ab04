; A sum of floats needs `reassoc`, and a minimum must be free to ignore NaN and the sign of zero.

define float @ordered(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %x.at = getelementptr inbounds float, ptr %b, i64 %i
  %x = load float, ptr %x.at
  %sum.next = fadd float %sum, %x
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret float %sum.next
}

define float @free(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %x.at = getelementptr inbounds float, ptr %b, i64 %i
  %x = load float, ptr %x.at
  %sum.next = fadd reassoc float %sum, %x
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret float %sum.next
}

define float @least(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %low = phi float [ 1.0, %entry ], [ %low.next, %loop ]
  %x.at = getelementptr inbounds float, ptr %b, i64 %i
  %x = load float, ptr %x.at
  %is.less = fcmp olt float %x, %low
  %low.next = select i1 %is.less, float %x, float %low
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret float %low.next
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}

; ---- expected ----
; 11:3: missed[vect]: loop not vectorized: lanes would gather `%sum` in another order, which may change it; `reassoc` allows that
; 22:1: done[vect]: vectorized this loop for SSE2: 2 iterations at a time
; 44:3: missed[vect]: loop not vectorized: lanes would gather `%low` in another order, which may change it; `nnan nsz` allows that
;
; define float @free(ptr %b, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp ult i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %vector.end = and i64 %trips, -2
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %loop.vector, label %loop.vector.rest
;
; loop.vector:
;   %vector.index = phi i64 [ %vector.index.next, %loop.vector ], [ 0, %entry ]
;   %sum.vec = phi <2 x float> [ %sum.next.vec, %loop.vector ], [ <float -0.000000e+00, float -0.000000e+00>, %entry ]
;   %x.at.vec = getelementptr float, ptr %b, i64 %vector.index
;   %x.vec = load <2 x float>, ptr %x.at.vec, align 4
;   %sum.next.vec = fadd reassoc <2 x float> %sum.vec, %x.vec
;   %vector.index.next = add nuw i64 %vector.index, 2
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %loop.vector, label %loop.vector.done, !llvm.loop !2
;
; loop.vector.done:
;   %sum.end = call reassoc float @llvm.vector.reduce.fadd.v2f32(float 0.000000e+00, <2 x float> %sum.next.vec)
;   %vector.all = icmp eq i64 %vector.end, %trips
;   br i1 %vector.all, label %done, label %loop.vector.rest
;
; loop.vector.rest:
;   %i.rest = phi i64 [ 0, %entry ], [ %vector.end, %loop.vector.done ]
;   %sum.rest = phi float [ 0.000000e+00, %entry ], [ %sum.end, %loop.vector.done ]
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ %i.rest, %loop.vector.rest ]
;   %sum = phi float [ %sum.next, %loop ], [ %sum.rest, %loop.vector.rest ]
;   %x.at = getelementptr inbounds float, ptr %b, i64 %i
;   %x = load float, ptr %x.at
;   %sum.next = fadd reassoc float %sum, %x
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done, !llvm.loop !3
; done:
;   %sum.next.out = phi float [ %sum.next, %loop ], [ %sum.end, %loop.vector.done ]
;   ret float %sum.next.out
; }
; declare float @llvm.vector.reduce.fadd.v2f32(float, <2 x float>)
; !2 = distinct !{!2, !4, !5}
; !3 = distinct !{!3, !4, !5}
; !4 = !{!"llvm.loop.isvectorized", i32 1}
; !5 = !{!"llvm.loop.unroll.runtime.disable"}
