; The start is NaN and no step runs, so the steps' `nnan` says nothing of the result.

@a = global [64 x float] zeroinitializer
define float @f(float %s) {
e:
  br label %h
h:
  %i = phi i64 [ 0, %e ], [ %i1, %h ]
  %m = phi float [ %s, %e ], [ %m2, %h ]
  %p = getelementptr inbounds float, ptr @a, i64 %i
  %v = load float, ptr %p
  %g = fcmp ogt float %v, 1.0
  %m1 = call nnan float @llvm.minnum.f32(float %m, float %v)
  %m2 = select i1 %g, float %m1, float %m
  %i1 = add nsw i64 %i, 1
  %c = icmp slt i64 %i1, 64
  br i1 %c, label %h, label %x
x:
  ret float %m2
}
define i32 @main() {
  %r = call float @f(float 0x7FF8000000000000)
  %u = fcmp uno float %r, 0.0
  br i1 %u, label %a, label %b
a:
  ret i32 1
b:
  ret i32 2
}

; ---- expected ----
; 7:1: done[vect]: vectorized this loop for SSE2: 16 iterations at a time
;
; define float @f(float %s) {
; e:
;   %s.lane = insertelement <16 x float> poison, float %s, i64 0
;   %s.splat = shufflevector <16 x float> %s.lane, <16 x float> poison, <16 x i32> zeroinitializer
;   br label %h.vector
;
; h.vector:
;   %vector.index = phi i64 [ 0, %e ], [ %vector.index.next, %h.vector ]
;   %m.vec = phi <16 x float> [ %s.splat, %e ], [ %m2.vec, %h.vector ]
;   %p.vec = getelementptr float, ptr @a, i64 %vector.index
;   %v.vec = load <16 x float>, ptr %p.vec, align 4
;   %g.vec = fcmp ogt <16 x float> %v.vec, <float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00, float 1.000000e+00>
;   %m1.vec = call nnan <16 x float> @llvm.minnum.v16f32(<16 x float> %m.vec, <16 x float> %v.vec)
;   %m2.vec = select <16 x i1> %g.vec, <16 x float> %m1.vec, <16 x float> %m.vec
;   %vector.index.next = add nuw i64 %vector.index, 16
;   %vector.more = icmp ne i64 %vector.index.next, 64
;   br i1 %vector.more, label %h.vector, label %h.vector.done, !llvm.loop !0
;
; h.vector.done:
;   %m.end = call float @llvm.vector.reduce.fmin.v16f32(<16 x float> %m2.vec)
;   br label %x
; x:
;   ret float %m.end
; }
; declare <16 x float> @llvm.minnum.v16f32(<16 x float>, <16 x float>)
; declare float @llvm.vector.reduce.fmin.v16f32(<16 x float>)
; !0 = distinct !{!0, !1, !2}
; !1 = !{!"llvm.loop.isvectorized", i32 1}
; !2 = !{!"llvm.loop.unroll.runtime.disable"}
