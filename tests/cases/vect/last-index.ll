; The last index that passes a test is the greatest. The test is frozen, since a later one may hide that it was poison.

define i64 @f(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %found = phi i64 [ -1, %entry ], [ %found.next, %loop ]
  %x.at = getelementptr inbounds i64, ptr %b, i64 %i
  %x = load i64, ptr %x.at
  %is.set = icmp ne i64 %x, 0
  %found.next = select i1 %is.set, i64 %i, i64 %found
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i64 %found.next
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}

; ---- expected ----
; 6:1: done[vect]: vectorized this loop for SSE2: 2 iterations at a time
;
; define i64 @f(ptr %b, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp slt i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %vector.end = and i64 %trips, -2
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %loop.vector, label %loop.vector.rest
;
; loop.vector:
;   %vector.index = phi i64 [ %vector.index.next, %loop.vector ], [ 0, %entry ]
;   %found.vec = phi <2 x i64> [ %found.next.vec.1, %loop.vector ], [ <i64 -9223372036854775808, i64 -9223372036854775808>, %entry ]
;   %i.vec = phi <2 x i64> [ %i.vec.next, %loop.vector ], [ <i64 0, i64 1>, %entry ]
;   %x.at.vec = getelementptr i64, ptr %b, i64 %vector.index
;   %x.vec = load <2 x i64>, ptr %x.at.vec, align 4
;   %is.set.vec = icmp ne <2 x i64> %x.vec, zeroinitializer
;   %i.vec.next = add <2 x i64> %i.vec, <i64 2, i64 2>
;   %found.next.vec = freeze <2 x i1> %is.set.vec
;   %found.next.vec.1 = select <2 x i1> %found.next.vec, <2 x i64> %i.vec, <2 x i64> %found.vec
;   %vector.index.next = add nuw i64 %vector.index, 2
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %loop.vector, label %loop.vector.done, !llvm.loop !2
;
; loop.vector.done:
;   %found.lanes = call i64 @llvm.vector.reduce.smax.v2i64(<2 x i64> %found.next.vec.1)
;   %found.any = icmp ne i64 %found.lanes, -9223372036854775808
;   %found.end = select i1 %found.any, i64 %found.lanes, i64 -1
;   %vector.all = icmp eq i64 %vector.end, %trips
;   br i1 %vector.all, label %done, label %loop.vector.rest
;
; loop.vector.rest:
;   %i.rest = phi i64 [ 0, %entry ], [ %vector.end, %loop.vector.done ]
;   %found.rest = phi i64 [ -1, %entry ], [ %found.end, %loop.vector.done ]
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ %i.rest, %loop.vector.rest ]
;   %found = phi i64 [ %found.next, %loop ], [ %found.rest, %loop.vector.rest ]
;   %x.at = getelementptr inbounds i64, ptr %b, i64 %i
;   %x = load i64, ptr %x.at
;   %is.set = icmp ne i64 %x, 0
;   %found.next = select i1 %is.set, i64 %i, i64 %found
;   %next = add nsw i64 %i, 1
;   %more = icmp slt i64 %next, %n
;   br i1 %more, label %loop, label %done, !llvm.loop !3
; done:
;   %found.next.out = phi i64 [ %found.next, %loop ], [ %found.end, %loop.vector.done ]
;   ret i64 %found.next.out
; }
; declare i64 @llvm.vector.reduce.smax.v2i64(<2 x i64>)
; !2 = distinct !{!2, !4, !5}
; !3 = distinct !{!3, !4, !5}
; !4 = !{!"llvm.loop.isvectorized", i32 1}
; !5 = !{!"llvm.loop.unroll.runtime.disable"}
