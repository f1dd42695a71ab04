; A volatile load may change what it reads, and nothing else.

@register = external global i32
@other = external global i32

define i32 @poll() {
  store i32 1, ptr @register
  store i32 2, ptr @other
  %cleared = load volatile i32, ptr @register
  %now = load i32, ptr @register
  %same = load i32, ptr @other
  %sum = add i32 %now, %same
  ret i32 %sum
}

; ---- expected ----
; 11:3: done[fre]: replaced this load by `2`, which was stored there
;
; define i32 @poll() {
;   store i32 1, ptr @register
;   store i32 2, ptr @other
;   %cleared = load volatile i32, ptr @register
;   %now = load i32, ptr @register
;   %sum = add i32 %now, 2
;   ret i32 %sum
; }
