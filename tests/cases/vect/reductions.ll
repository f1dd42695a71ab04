; A sum loses `nsw`, since a lane may overflow where the whole does not. A minimum starts in every lane.

define i32 @f(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 5, %entry ], [ %sum.next, %loop ]
  %low = phi i32 [ 9, %entry ], [ %low.next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %sum.next = add nsw i32 %sum, %x
  %is.less = icmp slt i32 %x, %low
  %low.next = select i1 %is.less, i32 %x, i32 %low
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  %both = xor i32 %sum.next, %low.next
  ret i32 %both
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}

; ---- expected ----
; 6:1: done[vect]: vectorized this loop for SSE2: 2 iterations at a time
;
; define i32 @f(ptr %b, i64 %n) {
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
;   %sum.vec = phi <2 x i32> [ %sum.next.vec, %loop.vector ], [ zeroinitializer, %entry ]
;   %low.vec = phi <2 x i32> [ %low.next.vec, %loop.vector ], [ <i32 9, i32 9>, %entry ]
;   %x.at.vec = getelementptr i32, ptr %b, i64 %vector.index
;   %x.vec = load <2 x i32>, ptr %x.at.vec, align 4
;   %sum.next.vec = add <2 x i32> %sum.vec, %x.vec
;   %is.less.vec = icmp slt <2 x i32> %x.vec, %low.vec
;   %low.next.vec = select <2 x i1> %is.less.vec, <2 x i32> %x.vec, <2 x i32> %low.vec
;   %vector.index.next = add nuw i64 %vector.index, 2
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %loop.vector, label %loop.vector.done, !llvm.loop !2
;
; loop.vector.done:
;   %sum.lanes = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %sum.next.vec)
;   %sum.end = add i32 5, %sum.lanes
;   %low.end = call i32 @llvm.vector.reduce.smin.v2i32(<2 x i32> %low.next.vec)
;   %vector.all = icmp eq i64 %vector.end, %trips
;   br i1 %vector.all, label %done, label %loop.vector.rest
;
; loop.vector.rest:
;   %i.rest = phi i64 [ 0, %entry ], [ %vector.end, %loop.vector.done ]
;   %sum.rest = phi i32 [ 5, %entry ], [ %sum.end, %loop.vector.done ]
;   %low.rest = phi i32 [ 9, %entry ], [ %low.end, %loop.vector.done ]
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ %i.rest, %loop.vector.rest ]
;   %sum = phi i32 [ %sum.next, %loop ], [ %sum.rest, %loop.vector.rest ]
;   %low = phi i32 [ %low.next, %loop ], [ %low.rest, %loop.vector.rest ]
;   %x.at = getelementptr inbounds i32, ptr %b, i64 %i
;   %x = load i32, ptr %x.at
;   %sum.next = add nsw i32 %sum, %x
;   %is.less = icmp slt i32 %x, %low
;   %low.next = select i1 %is.less, i32 %x, i32 %low
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done, !llvm.loop !3
; done:
;   %sum.next.out = phi i32 [ %sum.next, %loop ], [ %sum.end, %loop.vector.done ]
;   %low.next.out = phi i32 [ %low.next, %loop ], [ %low.end, %loop.vector.done ]
;   %both = xor i32 %sum.next.out, %low.next.out
;   ret i32 %both
; }
; declare i32 @llvm.vector.reduce.add.v2i32(<2 x i32>)
; declare i32 @llvm.vector.reduce.smin.v2i32(<2 x i32>)
; !2 = distinct !{!2, !4, !5}
; !3 = distinct !{!3, !4, !5}
; !4 = !{!"llvm.loop.isvectorized", i32 1}
; !5 = !{!"llvm.loop.unroll.runtime.disable"}
