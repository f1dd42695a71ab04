; The arrays may overlap, so a check comes first. The old loop keeps its comment, and a narrower loop takes the tail.

define void @f(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  ; one more than before
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 6:1: done[vect]: vectorized this loop for SSE2: 16 iterations at a time, then 4, if 1 check finds no overlap (`noalias` on `%a` would spare that)
;
; define void @f(ptr %a, ptr %b, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp ult i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %enough = icmp uge i64 %trips, 4
;   br i1 %enough, label %loop.vector.check, label %loop
;
; loop.vector.check:
;   %a.address = ptrtoint ptr %a to i64
;   %b.address = ptrtoint ptr %b to i64
;   %distance = sub i64 %a.address, %b.address
;   %distance.1 = add i64 %distance, -1
;   %apart = icmp ugt i64 %distance.1, 62
;   br i1 %apart, label %loop.vector.safe, label %loop
;
; loop.vector.safe:
;   %vector.end = and i64 %trips, -16
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %loop.vector, label %loop.vector.rest
;
; loop.vector:
;   %vector.index = phi i64 [ %vector.index.next, %loop.vector ], [ 0, %loop.vector.safe ]
;   %x.at.vec = getelementptr i32, ptr %b, i64 %vector.index
;   %x.vec = load <16 x i32>, ptr %x.at.vec, align 4
;   %y.vec = add <16 x i32> %x.vec, <i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1>
;   %a.i.vec = getelementptr i32, ptr %a, i64 %vector.index
;   store <16 x i32> %y.vec, ptr %a.i.vec, align 4
;   %vector.index.next = add nuw i64 %vector.index, 16
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %loop.vector, label %loop.vector.done, !llvm.loop !0
;
; loop.vector.done:
;   %vector.all = icmp eq i64 %vector.end, %trips
;   br i1 %vector.all, label %done, label %loop.vector.rest
;
; loop.vector.rest:
;   %vector.count = phi i64 [ 0, %loop.vector.safe ], [ %vector.end, %loop.vector.done ]
;   %i.rest = phi i64 [ 0, %loop.vector.safe ], [ %vector.end, %loop.vector.done ]
;   %tail.end = and i64 %trips, -4
;   %tail.any = icmp ne i64 %tail.end, %vector.count
;   br i1 %tail.any, label %loop.tail, label %loop.tail.rest
;
; loop.tail:
;   %tail.index = phi i64 [ %tail.index.next, %loop.tail ], [ %vector.count, %loop.vector.rest ]
;   %x.at.vec.1 = getelementptr i32, ptr %b, i64 %tail.index
;   %x.vec.1 = load <4 x i32>, ptr %x.at.vec.1, align 4
;   %y.vec.1 = add <4 x i32> %x.vec.1, <i32 1, i32 1, i32 1, i32 1>
;   %a.i.vec.1 = getelementptr i32, ptr %a, i64 %tail.index
;   store <4 x i32> %y.vec.1, ptr %a.i.vec.1, align 4
;   %tail.index.next = add nuw i64 %tail.index, 4
;   %tail.more = icmp ne i64 %tail.index.next, %tail.end
;   br i1 %tail.more, label %loop.tail, label %loop.tail.done, !llvm.loop !1
;
; loop.tail.done:
;   %tail.all = icmp eq i64 %tail.end, %trips
;   br i1 %tail.all, label %done, label %loop.tail.rest
;
; loop.tail.rest:
;   %i.rest.1 = phi i64 [ %i.rest, %loop.vector.rest ], [ %tail.end, %loop.tail.done ]
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ 0, %entry ], [ 0, %loop.vector.check ], [ %i.rest.1, %loop.tail.rest ]
;   ; one more than before
;   %x.at = getelementptr inbounds i32, ptr %b, i64 %i
;   %x = load i32, ptr %x.at
;   %y = add i32 %x, 1
;   %a.i = getelementptr inbounds i32, ptr %a, i64 %i
;   store i32 %y, ptr %a.i
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done, !llvm.loop !2
; done:
;   ret void
; }
; !0 = distinct !{!0, !3, !4}
; !1 = distinct !{!1, !3, !4}
; !2 = distinct !{!2, !3, !4}
; !3 = !{!"llvm.loop.isvectorized", i32 1}
; !4 = !{!"llvm.loop.unroll.runtime.disable"}
