; In `strictfp` code, what a library function gives depends on the rounding mode.

declare double @rint(double)
declare i32 @fesetround(i32)

define double @strict(double %x) strictfp {
  %a = call double @rint(double %x) strictfp
  %set = call i32 @fesetround(i32 2048) strictfp
  %b = call double @rint(double %x) strictfp
  ret double %b
}

define double @plain(double %x) {
  %a = call double @rint(double %x)
  %b = call double @rint(double %x)
  ret double %b
}

; ---- expected ----
; 15:3: done[fre]: replaced this by `%a`, which computes the same
;
; define double @plain(double %x) {
;   %a = call double @rint(double %x)
;   ret double %a
; }
