; C computes an average in `int`. Sixteen bits are enough.

define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load i8, ptr %x.at
  %y.at = getelementptr inbounds i8, ptr %b, i64 %i
  %y = load i8, ptr %y.at
  %x.wide = zext i8 %x to i32
  %y.wide = zext i8 %y to i32
  %sum = add i32 %x.wide, %y.wide
  %half = lshr i32 %sum, 1
  %mean = trunc i32 %half to i8
  store i8 %mean, ptr %x.at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}

; ---- expected ----
; 6:1: done[vect]: vectorized this loop for SSE2: 4 iterations at a time
;
; define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp ult i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %vector.end = and i64 %trips, -4
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %loop.vector, label %loop.vector.rest
;
; loop.vector:
;   %vector.index = phi i64 [ %vector.index.next, %loop.vector ], [ 0, %entry ]
;   %x.at.vec = getelementptr i8, ptr %a, i64 %vector.index
;   %x.vec = load <4 x i8>, ptr %x.at.vec, align 1
;   %y.at.vec = getelementptr i8, ptr %b, i64 %vector.index
;   %y.vec = load <4 x i8>, ptr %y.at.vec, align 1
;   %x.vec.1 = zext <4 x i8> %x.vec to <4 x i16>
;   %y.vec.1 = zext <4 x i8> %y.vec to <4 x i16>
;   %sum.vec = add <4 x i16> %x.vec.1, %y.vec.1
;   %half.vec = lshr <4 x i16> %sum.vec, <i16 1, i16 1, i16 1, i16 1>
;   %half.vec.1 = trunc <4 x i16> %half.vec to <4 x i8>
;   store <4 x i8> %half.vec.1, ptr %x.at.vec, align 1
;   %vector.index.next = add nuw i64 %vector.index, 4
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %loop.vector, label %loop.vector.done, !llvm.loop !2
;
; loop.vector.done:
;   %vector.all = icmp eq i64 %vector.end, %trips
;   br i1 %vector.all, label %done, label %loop.vector.rest
;
; loop.vector.rest:
;   %i.rest = phi i64 [ 0, %entry ], [ %vector.end, %loop.vector.done ]
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ %i.rest, %loop.vector.rest ]
;   %x.at = getelementptr inbounds i8, ptr %a, i64 %i
;   %x = load i8, ptr %x.at
;   %y.at = getelementptr inbounds i8, ptr %b, i64 %i
;   %y = load i8, ptr %y.at
;   %x.wide = zext i8 %x to i32
;   %y.wide = zext i8 %y to i32
;   %sum = add i32 %x.wide, %y.wide
;   %half = lshr i32 %sum, 1
;   %mean = trunc i32 %half to i8
;   store i8 %mean, ptr %x.at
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
