; Rules apply lane by lane, and to floats under their flags. A `strictfp` function is left alone, and a lane is followed
; back.

define <2 x i8> @lanes(<2 x i8> %x) {
  %scaled = mul <2 x i8> %x, <i8 4, i8 4>
  %odd = mul <2 x i8> %scaled, <i8 1, i8 2>
  ret <2 x i8> %odd
}

define float @floats(float %x) {
  %half = fdiv float %x, 2.0
  %kept = fadd float %half, 0.0
  %gone = fadd nsz float %kept, 0.0
  %third = fdiv float %gone, 3.0
  ret float %third
}

define float @strict(float %x) strictfp {
  %same = fmul float %x, 1.0
  ret float %same
}

define i8 @moved(<2 x i8> %v, i8 %x) {
  %with = insertelement <2 x i8> %v, i8 %x, i32 0
  %swapped = shufflevector <2 x i8> %with, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %lane = extractelement <2 x i8> %swapped, i32 1
  ret i8 %lane
}

; ---- expected ----
; 5:3: done[forwprop]: rewrote `(mul x A)` as `(shl x C)`
; 11:3: done[forwprop]: rewrote `(fdiv x F)` as `(fmul x (fdiv 1.0 F))`
; 11:3: done[forwprop]: this is always `5.000000e-01`
; 13:3: done[forwprop]: rewrote `(fadd.nsz x 0.0)` as `x`
; 26:3: done[forwprop]: this lane was put in above
;
; define <2 x i8> @lanes(<2 x i8> %x) {
;   %scaled = shl <2 x i8> %x, <i8 2, i8 2>
;   %odd = mul <2 x i8> %scaled, <i8 1, i8 2>
;   ret <2 x i8> %odd
; }
;
; define float @floats(float %x) {
;   %half = fmul float %x, 5.000000e-01
;   %kept = fadd float %half, 0.0
;   %third = fdiv float %kept, 3.0
;   ret float %third
; }
;
; define i8 @moved(<2 x i8> %v, i8 %x) {
;   ret i8 %x
; }
