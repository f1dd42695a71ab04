; The scopes say that the two never meet, so there is no check.
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %to, ptr %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %p, !alias.scope !0
  %twice = shl i32 %x, 1
  %q = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %twice, ptr %q, !noalias !0
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

; ---- expected ----
; 6:1: done[vect]: vectorized this loop for SSE2: 16 iterations at a time
;
; define void @f(ptr %to, ptr %from) {
; entry:
;   br label %loop.vector
;
; loop.vector:
;   %vector.index = phi i64 [ 0, %entry ], [ %vector.index.next, %loop.vector ]
;   %p.vec = getelementptr i32, ptr %from, i64 %vector.index
;   %x.vec = load <16 x i32>, ptr %p.vec, align 4
;   %twice.vec = shl <16 x i32> %x.vec, <i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1>
;   %q.vec = getelementptr i32, ptr %to, i64 %vector.index
;   store <16 x i32> %twice.vec, ptr %q.vec, align 4
;   %vector.index.next = add nuw i64 %vector.index, 16
;   %vector.more = icmp ne i64 %vector.index.next, 64
;   br i1 %vector.more, label %loop.vector, label %done, !llvm.loop !3
; done:
;   ret void
; }
; !3 = distinct !{!3, !4, !5}
; !4 = !{!"llvm.loop.isvectorized", i32 1}
; !5 = !{!"llvm.loop.unroll.runtime.disable"}
