; `captures` makes this a file for LLVM 21 and later.
declare void @recent(ptr captures(none))
declare double @llvm.sin.f64(double)
declare double @llvm.cos.f64(double)
declare double @llvm.pow.f64(double, double)
declare double @sin(double)
declare double @cos(double)
declare double @pow(double, double)

define double @together(double %x) {
  %s = call double @llvm.sin.f64(double %x)
  %c = call double @llvm.cos.f64(double %x)
  %r = fsub double %s, %c
  ret double %r
}

define double @with_errno(double %x) {
  %s = call double @sin(double %x)
  %c = call double @cos(double %x)
  %r = fsub double %s, %c
  ret double %r
}

define double @approximate(double noundef %x) {
  %r = call afn double @llvm.pow.f64(double %x, double -5.0)
  ret double %r
}

define double @exact(double noundef %x) {
  %r = call double @llvm.pow.f64(double %x, double 3.0)
  ret double %r
}

define double @may_overflow(double noundef %x) {
  %r = call double @pow(double %x, double 2.0)
  ret double %r
}

; ---- expected ----
; 11:3: done[sincos]: computed the sine and the cosine of this angle together
; 18:3: missed[sincos]: this call stays: it may set `errno`, or the function is `strictfp`
; 19:3: missed[sincos]: this call stays: it may set `errno`, or the function is `strictfp`
; 25:3: done[sincos]: multiplied this power out
; 30:3: missed[sincos]: this power stays a call: multiplying rounds more often, and it has no `afn`
; 35:3: missed[sincos]: this call stays: it may set `errno`, or the function is `strictfp`
;
; define double @together(double %x) {
;   %s.call = call { double, double } @llvm.sincos.f64(double %x)
;   %s = extractvalue { double, double } %s.call, 0
;   %c = extractvalue { double, double } %s.call, 1
;   %r = fsub double %s, %c
;   ret double %r
; }
;
; define double @approximate(double noundef %x) {
;   %r.fmul = fmul double %x, %x
;   %r.fmul.1 = fmul double %r.fmul, %r.fmul
;   %r.fmul.2 = fmul double %r.fmul.1, %x
;   %r = fdiv double 1.000000e+00, %r.fmul.2
;   ret double %r
; }
; declare { double, double } @llvm.sincos.f64(double)
