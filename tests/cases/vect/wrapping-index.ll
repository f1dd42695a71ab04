; An index of eight bits is followed only if it cannot wrap before the loop ends.

define void @f(ptr noalias %a, ptr noalias %b, i8 %start, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = phi i8 [ %start, %entry ], [ %j.next, %loop ]
  %j.wide = zext i8 %j to i64
  %j.next = add i8 %j, 1
  %x.at = getelementptr inbounds i32, ptr %b, i64 %j.wide
  %x = load i32, ptr %x.at
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}

; ---- expected ----
; 6:1: done[vect]: vectorized this loop for SSE2: 2 iterations at a time, if `%j` does not wrap
;
; define void @f(ptr noalias %a, ptr noalias %b, i8 %start, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp ult i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %enough = icmp uge i64 %trips, 2
;   br i1 %enough, label %loop.vector.check, label %loop
;
; loop.vector.check:
;   %count.2 = add i64 %n, -1
;   %count.any.1 = icmp ult i64 1, %n
;   %count.3 = select i1 %count.any.1, i64 %count.2, i64 0
;   %start.frozen = freeze i8 %start
;   %start.frozen.wide = zext i8 %start.frozen to i64
;   %j.room = sub i64 255, %start.frozen.wide
;   %j.fits = icmp ule i64 %j.room, 255
;   %j.fits.1 = icmp ule i64 %count.3, %j.room
;   %j.fits.2 = and i1 %j.fits, %j.fits.1
;   br i1 %j.fits.2, label %loop.vector.safe, label %loop
;
; loop.vector.safe:
;   %vector.end = and i64 %trips, -2
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %loop.vector.setup, label %loop.vector.rest
;
; loop.vector.setup:
;   %start.wide = zext i8 %start to i64
;   %x.at.base = mul i64 %start.wide, 4
;   %x.at.base.1 = getelementptr i8, ptr %b, i64 %x.at.base
;   br label %loop.vector
;
; loop.vector:
;   %vector.index = phi i64 [ 0, %loop.vector.setup ], [ %vector.index.next, %loop.vector ]
;   %x.at.vec = getelementptr i32, ptr %x.at.base.1, i64 %vector.index
;   %x.vec = load <2 x i32>, ptr %x.at.vec, align 4
;   %a.i.vec = getelementptr i32, ptr %a, i64 %vector.index
;   store <2 x i32> %x.vec, ptr %a.i.vec, align 4
;   %vector.index.next = add nuw i64 %vector.index, 2
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %loop.vector, label %loop.vector.done, !llvm.loop !2
;
; loop.vector.done:
;   %vector.end.low = trunc i64 %vector.end to i8
;   %j.end = add i8 %start, %vector.end.low
;   %vector.all = icmp eq i64 %vector.end, %trips
;   br i1 %vector.all, label %done, label %loop.vector.rest
;
; loop.vector.rest:
;   %i.rest = phi i64 [ 0, %loop.vector.safe ], [ %vector.end, %loop.vector.done ]
;   %j.rest = phi i8 [ %start, %loop.vector.safe ], [ %j.end, %loop.vector.done ]
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ 0, %entry ], [ 0, %loop.vector.check ], [ %i.rest, %loop.vector.rest ]
;   %j = phi i8 [ %j.next, %loop ], [ %start, %entry ], [ %start, %loop.vector.check ], [ %j.rest, %loop.vector.rest ]
;   %j.wide = zext i8 %j to i64
;   %j.next = add i8 %j, 1
;   %x.at = getelementptr inbounds i32, ptr %b, i64 %j.wide
;   %x = load i32, ptr %x.at
;   %a.i = getelementptr inbounds i32, ptr %a, i64 %i
;   store i32 %x, ptr %a.i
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
