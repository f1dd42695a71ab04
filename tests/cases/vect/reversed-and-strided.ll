; One array is read backwards and one at every second element. The gap at the end leaves the last iteration to the old
; loop.

define void @f(ptr noalias %a, ptr noalias %b, ptr noalias %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %back = sub nsw i64 0, %i
  %twice = shl nsw i64 %i, 1
  %x.at = getelementptr inbounds i32, ptr %b, i64 %back
  %x = load i32, ptr %x.at
  %y.at = getelementptr inbounds i32, ptr %c, i64 %twice
  %y = load i32, ptr %y.at
  %z = sub i32 %x, %y
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %z, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}

; ---- expected ----
; 7:1: done[vect]: vectorized this loop for SSE2: 2 iterations at a time
;
; define void @f(ptr noalias %a, ptr noalias %b, ptr noalias %c, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp ult i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %vector.end = and i64 %count.1, -2
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %loop.vector.setup, label %loop.vector.rest
;
; loop.vector.setup:
;   %x.at.base = getelementptr i8, ptr %b, i64 -4
;   br label %loop.vector
;
; loop.vector:
;   %vector.index = phi i64 [ 0, %loop.vector.setup ], [ %vector.index.next, %loop.vector ]
;   %offset = mul i64 %vector.index, -1
;   %x.at.vec = getelementptr i32, ptr %x.at.base, i64 %offset
;   %x.vec = load <2 x i32>, ptr %x.at.vec, align 4
;   %x.reversed = shufflevector <2 x i32> %x.vec, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
;   %offset.1 = mul i64 %vector.index, 2
;   %y.at.vec = getelementptr i32, ptr %c, i64 %offset.1
;   %y.wide = load <4 x i32>, ptr %y.at.vec, align 4
;   %y.vec = shufflevector <4 x i32> %y.wide, <4 x i32> poison, <2 x i32> <i32 0, i32 2>
;   %z.vec = sub <2 x i32> %x.reversed, %y.vec
;   %a.i.vec = getelementptr i32, ptr %a, i64 %vector.index
;   store <2 x i32> %z.vec, ptr %a.i.vec, align 4
;   %vector.index.next = add nuw i64 %vector.index, 2
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %loop.vector, label %loop.vector.rest, !llvm.loop !2
;
; loop.vector.rest:
;   %i.rest = phi i64 [ 0, %entry ], [ %vector.end, %loop.vector ]
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ %i.rest, %loop.vector.rest ]
;   %back = sub nsw i64 0, %i
;   %twice = shl nsw i64 %i, 1
;   %x.at = getelementptr inbounds i32, ptr %b, i64 %back
;   %x = load i32, ptr %x.at
;   %y.at = getelementptr inbounds i32, ptr %c, i64 %twice
;   %y = load i32, ptr %y.at
;   %z = sub i32 %x, %y
;   %a.i = getelementptr inbounds i32, ptr %a, i64 %i
;   store i32 %z, ptr %a.i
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
