; A flag that does not hold makes poison, whatever the bits would be.
define { i8, i8, i8, <2 x i8> } @flags() {
  %wraps = add nsw i8 127, 1
  %fits = add nuw i8 127, 1
  %too_far = shl i32 1, 32
  %too_big = fptosi double 3.0e9 to i32
  %inexact = udiv exact i8 7, 2
  %one_lane = shl nuw <2 x i8> <i8 1, i8 128>, <i8 1, i8 1>
  %a = insertvalue { i8, i8, i8, <2 x i8> } zeroinitializer, i8 %wraps, 0
  %b = insertvalue { i8, i8, i8, <2 x i8> } %a, i8 %fits, 1
  %c = insertvalue { i8, i8, i8, <2 x i8> } %b, i8 %inexact, 2
  %d = insertvalue { i8, i8, i8, <2 x i8> } %c, <2 x i8> %one_lane, 3
  ret { i8, i8, i8, <2 x i8> } %d
}

; ---- expected ----
; 3:3: done[ccp]: `%wraps` is always `poison`, because it overflows, and is `nsw`
; 4:3: done[ccp]: `%fits` is always `-128`
; 5:3: done[ccp]: `%too_far` is always `poison`, because it shifts by its width or more
; 6:3: done[ccp]: `%too_big` is always `poison`, because the number does not fit
; 7:3: done[ccp]: `%inexact` is always `poison`, because it leaves a remainder, and is `exact`
; 8:3: done[ccp]: `%one_lane` is always `<i8 2, i8 poison>`, because it overflows, and is `nuw`
; 9:3: done[ccp]: `%a` is always `{ i8 poison, i8 0, i8 0, <2 x i8> zeroinitializer }`
; 10:3: done[ccp]: `%b` is always `{ i8 poison, i8 -128, i8 0, <2 x i8> zeroinitializer }`
; 11:3: done[ccp]: `%c` is always `{ i8 poison, i8 -128, i8 poison, <2 x i8> zeroinitializer }`
; 12:3: done[ccp]: `%d` is always `{ i8 poison, i8 -128, i8 poison, <2 x i8> <i8 2, i8 poison> }`
;
; define { i8, i8, i8, <2 x i8> } @flags() {
;   ret { i8, i8, i8, <2 x i8> } { i8 poison, i8 -128, i8 poison, <2 x i8> <i8 2, i8 poison> }
; }
