; Both are computed in every lane, and a shuffle picks.

define void @f(ptr noalias %a, ptr noalias %b, float %c) {
  %x0.at = getelementptr inbounds float, ptr %b, i64 0
  %x0 = load float, ptr %x0.at
  %y0 = fadd float %x0, %c
  %a0 = getelementptr inbounds float, ptr %a, i64 0
  store float %y0, ptr %a0
  %x1.at = getelementptr inbounds float, ptr %b, i64 1
  %x1 = load float, ptr %x1.at
  %y1 = fsub float %x1, %c
  %a1 = getelementptr inbounds float, ptr %a, i64 1
  store float %y1, ptr %a1
  %x2.at = getelementptr inbounds float, ptr %b, i64 2
  %x2 = load float, ptr %x2.at
  %y2 = fadd float %x2, %c
  %a2 = getelementptr inbounds float, ptr %a, i64 2
  store float %y2, ptr %a2
  %x3.at = getelementptr inbounds float, ptr %b, i64 3
  %x3 = load float, ptr %x3.at
  %y3 = fsub float %x3, %c
  %a3 = getelementptr inbounds float, ptr %a, i64 3
  store float %y3, ptr %a3
  ret void
}

; ---- expected ----
; 8:3: done[slp]: vectorized this and 3 like it, for SSE2
;
; define void @f(ptr noalias %a, ptr noalias %b, float %c) {
;   %x0.at = getelementptr inbounds float, ptr %b, i64 0
;   %a0 = getelementptr inbounds float, ptr %a, i64 0
;   %x3.vec = load <4 x float>, ptr %x0.at, align 4
;   %c.lane = insertelement <4 x float> poison, float %c, i64 0
;   %c.splat = shufflevector <4 x float> %c.lane, <4 x float> poison, <4 x i32> zeroinitializer
;   %y3.vec = fadd <4 x float> %x3.vec, %c.splat
;   %c.lane.1 = insertelement <4 x float> poison, float %c, i64 0
;   %c.splat.1 = shufflevector <4 x float> %c.lane.1, <4 x float> poison, <4 x i32> zeroinitializer
;   %y3.vec.1 = fsub <4 x float> %x3.vec, %c.splat.1
;   %y3.vec.2 = shufflevector <4 x float> %y3.vec, <4 x float> %y3.vec.1, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
;   store <4 x float> %y3.vec.2, ptr %a0, align 4
;   ret void
; }
