; The terms of a sum of floats are gathered in lanes only under `reassoc`.

define float @free(ptr %a, ptr %b) {
  %x0.at = getelementptr inbounds float, ptr %a, i64 0
  %x0 = load float, ptr %x0.at
  %y0.at = getelementptr inbounds float, ptr %b, i64 0
  %y0 = load float, ptr %y0.at
  %p0 = fmul float %x0, %y0
  %x1.at = getelementptr inbounds float, ptr %a, i64 1
  %x1 = load float, ptr %x1.at
  %y1.at = getelementptr inbounds float, ptr %b, i64 1
  %y1 = load float, ptr %y1.at
  %p1 = fmul float %x1, %y1
  %x2.at = getelementptr inbounds float, ptr %a, i64 2
  %x2 = load float, ptr %x2.at
  %y2.at = getelementptr inbounds float, ptr %b, i64 2
  %y2 = load float, ptr %y2.at
  %p2 = fmul float %x2, %y2
  %x3.at = getelementptr inbounds float, ptr %a, i64 3
  %x3 = load float, ptr %x3.at
  %y3.at = getelementptr inbounds float, ptr %b, i64 3
  %y3 = load float, ptr %y3.at
  %p3 = fmul float %x3, %y3
  %s1 = fadd reassoc float %p0, %p1
  %s2 = fadd reassoc float %s1, %p2
  %s3 = fadd reassoc float %s2, %p3
  ret float %s3
}

define float @ordered(ptr %a, ptr %b) {
  %x0.at = getelementptr inbounds float, ptr %a, i64 0
  %x0 = load float, ptr %x0.at
  %y0.at = getelementptr inbounds float, ptr %b, i64 0
  %y0 = load float, ptr %y0.at
  %p0 = fmul float %x0, %y0
  %x1.at = getelementptr inbounds float, ptr %a, i64 1
  %x1 = load float, ptr %x1.at
  %y1.at = getelementptr inbounds float, ptr %b, i64 1
  %y1 = load float, ptr %y1.at
  %p1 = fmul float %x1, %y1
  %x2.at = getelementptr inbounds float, ptr %a, i64 2
  %x2 = load float, ptr %x2.at
  %y2.at = getelementptr inbounds float, ptr %b, i64 2
  %y2 = load float, ptr %y2.at
  %p2 = fmul float %x2, %y2
  %x3.at = getelementptr inbounds float, ptr %a, i64 3
  %x3 = load float, ptr %x3.at
  %y3.at = getelementptr inbounds float, ptr %b, i64 3
  %y3 = load float, ptr %y3.at
  %p3 = fmul float %x3, %y3
  %s1 = fadd float %p0, %p1
  %s2 = fadd float %s1, %p2
  %s3 = fadd float %s2, %p3
  ret float %s3
}

; ---- expected ----
; 8:3: done[slp]: vectorized this and 3 like it, for SSE2
;
; define float @free(ptr %a, ptr %b) {
;   %x0.at = getelementptr inbounds float, ptr %a, i64 0
;   %y0.at = getelementptr inbounds float, ptr %b, i64 0
;   %x3.vec = load <4 x float>, ptr %x0.at, align 4
;   %y3.vec = load <4 x float>, ptr %y0.at, align 4
;   %p3.vec = fmul <4 x float> %x3.vec, %y3.vec
;   %p3.lanes = call reassoc float @llvm.vector.reduce.fadd.v4f32(float -0.000000e+00, <4 x float> %p3.vec)
;   ret float %p3.lanes
; }
; declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)
