; Lanes cannot give `%pair`, so the old loop does the last iteration, and no more than that.
target triple = "x86_64-unknown-linux-gnu"

@a = global [40 x i32] zeroinitializer

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr @a, i64 %i
  %low = trunc i64 %i to i32
  store i32 %low, ptr %p, align 4
  %pair = insertelement <2 x i32> zeroinitializer, i32 %low, i32 1
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 32
  br i1 %more, label %loop, label %done
done:
  %last = extractelement <2 x i32> %pair, i32 1
  ret i32 %last
}

; ---- expected ----
; 9:1: done[vect]: vectorized this loop for SSE2: 16 iterations at a time
;
; define i32 @main() {
; entry:
;   br label %loop.vector
;
; loop.vector:
;   %vector.index = phi i64 [ 0, %entry ], [ %vector.index.next, %loop.vector ]
;   %low.vec = phi <16 x i32> [ <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>, %entry ], [ %low.vec.next, %loop.vector ]
;   %low.vec.next = add <16 x i32> %low.vec, <i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16>
;   %p.vec = getelementptr i32, ptr @a, i64 %vector.index
;   store <16 x i32> %low.vec, ptr %p.vec, align 4
;   %vector.index.next = add nuw i64 %vector.index, 16
;   %vector.more = icmp ne i64 %vector.index.next, 16
;   br i1 %vector.more, label %loop.vector, label %loop, !llvm.loop !0
; loop:
;   %i = phi i64 [ %next, %loop ], [ 16, %loop.vector ]
;   %p = getelementptr inbounds i32, ptr @a, i64 %i
;   %low = trunc i64 %i to i32
;   store i32 %low, ptr %p, align 4
;   %pair = insertelement <2 x i32> zeroinitializer, i32 %low, i32 1
;   %next = add nuw nsw i64 %i, 1
;   %more = icmp slt i64 %next, 32
;   br i1 %more, label %loop, label %done, !llvm.loop !1
; done:
;   %last = extractelement <2 x i32> %pair, i32 1
;   ret i32 %last
; }
; !0 = distinct !{!0, !2, !3}
; !1 = distinct !{!1, !2, !3}
; !2 = !{!"llvm.loop.isvectorized", i32 1}
; !3 = !{!"llvm.loop.unroll.runtime.disable"}
