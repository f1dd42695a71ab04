; Each lane takes the value of the lane before, and the first that of the round before.

define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %before = phi i16 [ 0, %entry ], [ %x, %loop ]
  %x.at = getelementptr inbounds i16, ptr %b, i64 %i
  %x = load i16, ptr %x.at
  %delta = sub i16 %x, %before
  %a.i = getelementptr inbounds i16, ptr %a, i64 %i
  store i16 %delta, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}

; ---- expected ----
; 6:1: done[vect]: vectorized this loop for SSE2: 2 iterations at a time
;
; define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp ult i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %vector.end = and i64 %trips, -2
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %loop.vector.setup, label %loop.vector.rest
;
; loop.vector.setup:
;   %before.start = insertelement <2 x i16> poison, i16 0, i64 1
;   br label %loop.vector
;
; loop.vector:
;   %vector.index = phi i64 [ 0, %loop.vector.setup ], [ %vector.index.next, %loop.vector ]
;   %before.before = phi <2 x i16> [ %before.start, %loop.vector.setup ], [ %x.vec, %loop.vector ]
;   %x.at.vec = getelementptr i16, ptr %b, i64 %vector.index
;   %x.vec = load <2 x i16>, ptr %x.at.vec, align 2
;   %before.vec = shufflevector <2 x i16> %before.before, <2 x i16> %x.vec, <2 x i32> <i32 1, i32 2>
;   %delta.vec = sub <2 x i16> %x.vec, %before.vec
;   %a.i.vec = getelementptr i16, ptr %a, i64 %vector.index
;   store <2 x i16> %delta.vec, ptr %a.i.vec, align 2
;   %vector.index.next = add nuw i64 %vector.index, 2
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %loop.vector, label %loop.vector.done, !llvm.loop !2
;
; loop.vector.done:
;   %before.end = extractelement <2 x i16> %x.vec, i64 1
;   %vector.all = icmp eq i64 %vector.end, %trips
;   br i1 %vector.all, label %done, label %loop.vector.rest
;
; loop.vector.rest:
;   %i.rest = phi i64 [ 0, %entry ], [ %vector.end, %loop.vector.done ]
;   %before.rest = phi i16 [ 0, %entry ], [ %before.end, %loop.vector.done ]
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ %i.rest, %loop.vector.rest ]
;   %before = phi i16 [ %x, %loop ], [ %before.rest, %loop.vector.rest ]
;   %x.at = getelementptr inbounds i16, ptr %b, i64 %i
;   %x = load i16, ptr %x.at
;   %delta = sub i16 %x, %before
;   %a.i = getelementptr inbounds i16, ptr %a, i64 %i
;   store i16 %delta, ptr %a.i
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done, !llvm.loop !3
; done:
;   ret void
; }
; !2 = distinct !{!2, !4, !5}
; !3 = distinct !{!3, !4, !5}
; !4 = !{!"llvm.loop.isvectorized", i32 1}
; !5 = !{!"llvm.loop.unroll.runtime.disable"}
