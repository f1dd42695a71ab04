; The statements come in any order and with swapped operands. A flag that one lane lacks is dropped.

define void @f(ptr noalias %a, ptr noalias %b) {
  %x1.at = getelementptr inbounds i32, ptr %b, i64 1
  %x1 = load i32, ptr %x1.at
  %y1 = add nsw i32 %x1, 2
  %a1 = getelementptr inbounds i32, ptr %a, i64 1
  store i32 %y1, ptr %a1
  %x0.at = getelementptr inbounds i32, ptr %b, i64 0
  %x0 = load i32, ptr %x0.at
  %y0 = add nsw i32 %x0, 1
  %a0 = getelementptr inbounds i32, ptr %a, i64 0
  store i32 %y0, ptr %a0
  %x3.at = getelementptr inbounds i32, ptr %b, i64 3
  %x3 = load i32, ptr %x3.at
  %y3 = add nsw i32 %x3, 4
  %a3 = getelementptr inbounds i32, ptr %a, i64 3
  store i32 %y3, ptr %a3
  %x2.at = getelementptr inbounds i32, ptr %b, i64 2
  %x2 = load i32, ptr %x2.at
  %y2 = add i32 3, %x2
  %a2 = getelementptr inbounds i32, ptr %a, i64 2
  store i32 %y2, ptr %a2
  ret void
}

; ---- expected ----
; 13:3: done[slp]: vectorized this and 3 like it, for SSE2
;
; define void @f(ptr noalias %a, ptr noalias %b) {
;   %x0.at = getelementptr inbounds i32, ptr %b, i64 0
;   %a0 = getelementptr inbounds i32, ptr %a, i64 0
;   %x2.vec = load <4 x i32>, ptr %x0.at, align 4
;   %y2.vec = add <4 x i32> %x2.vec, <i32 1, i32 2, i32 3, i32 4>
;   store <4 x i32> %y2.vec, ptr %a0, align 4
;   ret void
; }
