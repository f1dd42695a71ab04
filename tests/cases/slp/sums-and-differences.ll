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
