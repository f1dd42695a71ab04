define double @fast(double %x, double %y, double %d) {
  %a = fdiv fast double %x, %d
  %b = fdiv fast double %y, %d
  %r = fadd double %a, %b
  ret double %r
}

define double @exact(double %x, double %y, double %d) {
  %a = fdiv arcp double %x, %d
  %b = fdiv double %y, %d
  %r = fadd double %a, %b
  ret double %r
}

; ---- expected ----
; 2:3: done[recip]: made this a multiplication by the reciprocal of `%d`
; 3:3: done[recip]: made this a multiplication by the reciprocal of `%d`
; 10:3: missed[recip]: this division stays: it has no `arcp`
;
; define double @fast(double %x, double %y, double %d) {
;   %a.fdiv = fdiv arcp double 1.000000e+00, %d
;   %a = fmul reassoc nsz arcp contract afn double %x, %a.fdiv
;   %b = fmul reassoc nsz arcp contract afn double %y, %a.fdiv
;   %r = fadd double %a, %b
;   ret double %r
; }
