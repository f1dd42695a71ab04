; The linker may pick another module's `@shared`, which may do more than this one. No twin may come to call it.
define linkonce_odr i32 @shared(i32 %x) {
  %masked = and i32 %x, 7
  ret i32 %masked
}

define linkonce_odr i32 @also_shared(i32 %x) {
  %masked = and i32 %x, 7
  ret i32 %masked
}

define i32 @both(i32 %x) {
  %a = call i32 @shared(i32 %x)
  %b = call i32 @also_shared(i32 %a)
  ret i32 %b
}

; ---- expected ----
; unchanged
