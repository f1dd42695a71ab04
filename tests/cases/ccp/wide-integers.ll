define i32 @f() {
  %high = shl i256 3, 200
  %quotient = udiv i256 -1, %high
  %narrow = trunc i256 %quotient to i32
  %odd = ashr i7 -64, 3
  %extended = zext i7 %odd to i32
  %sum = add i32 %narrow, %extended
  ret i32 %sum
}

; ---- expected ----
; 2:3: done[ccp]: `%high` is always `4820814132776970826625886277023487807566608981348378505904128`
; 3:3: done[ccp]: `%quotient` is always `24019198012642645`
; 4:3: done[ccp]: `%narrow` is always `1431655765`
; 5:3: done[ccp]: `%odd` is always `-8`
; 6:3: done[ccp]: `%extended` is always `120`
; 7:3: done[ccp]: `%sum` is always `1431655885`
;
; define i32 @f() {
;   ret i32 1431655885
; }
