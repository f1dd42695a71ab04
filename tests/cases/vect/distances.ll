; A store that the next iteration loads leaves no lanes, and one that is loaded four later leaves four.

define void @one(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %x.at
  %y = mul i32 %x, 3
  %j = add nsw i64 %i, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @four(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %x.at
  %y = mul i32 %x, 3
  %j = add nsw i64 %i, 4
  %a.i = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 %y, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 13:3: missed[vect]: loop not vectorized: the load from `%x.at` and the store to `%a.i` touch the same memory one iteration apart
; 9:3: missed[vect]: this is the other place
; 24:1: done[vect]: vectorized this loop for SSE2: 4 iterations at a time
;
; define void @four(ptr %a, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp ult i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %vector.end = and i64 %trips, -4
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %loop.vector.setup, label %loop.vector.rest
;
; loop.vector.setup:
;   %a.i.base = getelementptr i8, ptr %a, i64 16
;   br label %loop.vector
;
; loop.vector:
;   %vector.index = phi i64 [ 0, %loop.vector.setup ], [ %vector.index.next, %loop.vector ]
;   %x.at.vec = getelementptr i32, ptr %a, i64 %vector.index
;   %x.vec = load <4 x i32>, ptr %x.at.vec, align 4
;   %y.vec = mul <4 x i32> %x.vec, <i32 3, i32 3, i32 3, i32 3>
;   %a.i.vec = getelementptr i32, ptr %a.i.base, i64 %vector.index
;   store <4 x i32> %y.vec, ptr %a.i.vec, align 4
;   %vector.index.next = add nuw i64 %vector.index, 4
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %loop.vector, label %loop.vector.done, !llvm.loop !0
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
;   %x.at = getelementptr inbounds i32, ptr %a, i64 %i
;   %x = load i32, ptr %x.at
;   %y = mul i32 %x, 3
;   %j = add nsw i64 %i, 4
;   %a.i = getelementptr inbounds i32, ptr %a, i64 %j
;   store i32 %y, ptr %a.i
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done, !llvm.loop !1
; done:
;   ret void
; }
; !0 = distinct !{!0, !2, !3}
; !1 = distinct !{!1, !2, !3}
; !2 = !{!"llvm.loop.isvectorized", i32 1}
; !3 = !{!"llvm.loop.unroll.runtime.disable"}
