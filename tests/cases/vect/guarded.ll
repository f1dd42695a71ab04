; A guarded store needs a mask, which SSE2 lacks, and a guarded division a divisor that is safe in every lane.

define void @plain(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %is.set = icmp ne i32 %x, 0
  br i1 %is.set, label %then, label %latch
then:
  %q = udiv i32 100, %x
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %q, ptr %a.i
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @masked(ptr noalias %a, ptr noalias %b, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %is.set = icmp ne i32 %x, 0
  br i1 %is.set, label %then, label %latch
then:
  %q = udiv i32 100, %x
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %q, ptr %a.i
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}

; ---- expected ----
; 13:3: missed[vect]: loop not vectorized: this is its slowest part with SSE2; 4 iterations cost 36 as they are, and 67 in lanes
; 28:1: done[vect]: vectorized this loop for AVX2: 2 iterations at a time
;
; define void @masked(ptr noalias %a, ptr noalias %b, i64 %n) "target-cpu"="x86-64-v3" {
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
;   %a.frozen = freeze ptr %a
;   br label %loop.vector
;
; loop.vector:
;   %vector.index = phi i64 [ 0, %loop.vector.setup ], [ %vector.index.next, %loop.vector ]
;   %x.at.vec = getelementptr i32, ptr %b, i64 %vector.index
;   %x.vec = load <2 x i32>, ptr %x.at.vec, align 4
;   %is.set.vec = icmp ne <2 x i32> %x.vec, zeroinitializer
;   %q.vec = select <2 x i1> %is.set.vec, <2 x i32> %x.vec, <2 x i32> <i32 1, i32 1>
;   %q.vec.1 = udiv <2 x i32> <i32 100, i32 100>, %q.vec
;   %a.i.vec = getelementptr i32, ptr %a.frozen, i64 %vector.index
;   call void @llvm.masked.store.v2i32.p0(<2 x i32> %q.vec.1, ptr %a.i.vec, i32 1, <2 x i1> %is.set.vec)
;   %vector.index.next = add nuw i64 %vector.index, 2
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
;   %i = phi i64 [ %next, %latch ], [ %i.rest, %loop.vector.rest ]
;   %x.at = getelementptr inbounds i32, ptr %b, i64 %i
;   %x = load i32, ptr %x.at
;   %is.set = icmp ne i32 %x, 0
;   br i1 %is.set, label %then, label %latch
; then:
;   %q = udiv i32 100, %x
;   %a.i = getelementptr inbounds i32, ptr %a, i64 %i
;   store i32 %q, ptr %a.i
;   br label %latch
; latch:
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done, !llvm.loop !3
; done:
;   ret void
; }
; declare void @llvm.masked.store.v2i32.p0(<2 x i32>, ptr, i32, <2 x i1>)
; !2 = distinct !{!2, !4, !5}
; !3 = distinct !{!3, !4, !5}
; !4 = !{!"llvm.loop.isvectorized", i32 1}
; !5 = !{!"llvm.loop.unroll.runtime.disable"}
