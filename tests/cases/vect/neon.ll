; The triple chooses the vectors, and a constant count that they divide leaves no old loop.

target triple = "aarch64-unknown-linux-gnu"

define void @f(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 32
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 8:1: done[vect]: vectorized this loop for NEON: 16 iterations at a time
;
; define void @f(ptr noalias %a, ptr noalias %b) {
; entry:
;   br label %loop.vector
;
; loop.vector:
;   %vector.index = phi i64 [ 0, %entry ], [ %vector.index.next, %loop.vector ]
;   %x.at.vec = getelementptr i32, ptr %b, i64 %vector.index
;   %x.vec = load <16 x i32>, ptr %x.at.vec, align 4
;   %y.vec = add <16 x i32> %x.vec, <i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1>
;   %a.i.vec = getelementptr i32, ptr %a, i64 %vector.index
;   store <16 x i32> %y.vec, ptr %a.i.vec, align 4
;   %vector.index.next = add nuw i64 %vector.index, 16
;   %vector.more = icmp ne i64 %vector.index.next, 32
;   br i1 %vector.more, label %loop.vector, label %done, !llvm.loop !0
; done:
;   ret void
; }
; !0 = distinct !{!0, !1, !2}
; !1 = !{!"llvm.loop.isvectorized", i32 1}
; !2 = !{!"llvm.loop.unroll.runtime.disable"}
