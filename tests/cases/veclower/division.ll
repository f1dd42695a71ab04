; No processor here divides integers in lanes. A constant divisor is for the back end.

define <2 x i32> @f(<2 x i32> %x, <2 x i32> %y) {
  %q = sdiv <2 x i32> %x, %y
  %third = udiv <2 x i32> %q, <i32 3, i32 3>
  ret <2 x i32> %third
}

; ---- expected ----
; 4:3: done[veclower]: wrote this for each of its lanes: SSE2 has no `sdiv` for them
;
; define <2 x i32> @f(<2 x i32> %x, <2 x i32> %y) {
;   %q.left = extractelement <2 x i32> %x, i64 0
;   %q.right = extractelement <2 x i32> %y, i64 0
;   %q.lane = sdiv i32 %q.left, %q.right
;   %q.vec = insertelement <2 x i32> poison, i32 %q.lane, i64 0
;   %q.left.1 = extractelement <2 x i32> %x, i64 1
;   %q.right.1 = extractelement <2 x i32> %y, i64 1
;   %q.lane.1 = sdiv i32 %q.left.1, %q.right.1
;   %q.vec.1 = insertelement <2 x i32> %q.vec, i32 %q.lane.1, i64 1
;   %third = udiv <2 x i32> %q.vec.1, <i32 3, i32 3>
;   ret <2 x i32> %third
; }
