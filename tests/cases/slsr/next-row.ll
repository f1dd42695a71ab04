; The second product is the first plus the stride, unless that may be `undef`. The first loses its flag.

define i8 @f(i8 %i, i8 noundef %s) {
  %first = mul nsw i8 %i, %s
  %j = add nsw i8 %i, 1
  %second = mul nsw i8 %j, %s
  %both = xor i8 %first, %second
  ret i8 %both
}

define i8 @may_be_undef(i8 %i, i8 %s) {
  %first = mul nsw i8 %i, %s
  %j = add nsw i8 %i, 1
  %second = mul nsw i8 %j, %s
  %both = xor i8 %first, %second
  ret i8 %both
}

; ---- expected ----
; 6:3: done[slsr]: computed this from `%first`, with no multiplication
;
; define i8 @f(i8 %i, i8 noundef %s) {
;   %first = mul i8 %i, %s
;   %second = add i8 %first, %s
;   %both = xor i8 %first, %second
;   ret i8 %both
; }
