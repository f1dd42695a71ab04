; New attributes go before the brace, and not into a comment.
define i32 @negated(i32 %x) ; any number
; still the header
cold {
  %minus = sub i32 0, %x
  ret i32 %minus
}

define i32 @same(i32 %x) ; any number
{
  ret i32 %x
}

; ---- expected ----
; 5:3: done[pure-const]: found that it is `nounwind willreturn readnone`
; 11:3: done[pure-const]: found that it is `nounwind willreturn readnone`
;
; define i32 @negated(i32 %x) ; any number
; ; still the header
; nounwind willreturn readnone cold {
;   %minus = sub i32 0, %x
;   ret i32 %minus
; }
;
; define i32 @same(i32 %x) nounwind willreturn readnone ; any number
; {
;   ret i32 %x
; }
