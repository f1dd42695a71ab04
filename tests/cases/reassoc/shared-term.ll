; A partial sum that something else uses is a leaf, so nothing cancels through it.

define i8 @f(i8 %x, i8 %y, ptr %p) {
  %xy = add i8 %x, %y
  store i8 %xy, ptr %p
  %more = add i8 %xy, 3
  %less = sub i8 %more, %x
  %all = add i8 %less, 4
  ret i8 %all
}

; ---- expected ----
; 8:3: done[reassoc]: reassociated this: it takes fewer instructions
;
; define i8 @f(i8 %x, i8 %y, ptr %p) {
;   %xy = add i8 %x, %y
;   store i8 %xy, ptr %p
;   %all.part = sub i8 %xy, %x
;   %all = add i8 %all.part, 7
;   ret i8 %all
; }
