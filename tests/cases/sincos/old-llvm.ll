declare double @llvm.sin.f64(double)
declare double @llvm.cos.f64(double)

define double @f(double %x) {
  %s = call double @llvm.sin.f64(double %x)
  %c = call double @llvm.cos.f64(double %x)
  %r = fsub double %s, %c
  ret double %r
}

; ---- expected ----
; 5:3: missed[sincos]: the sine and the cosine stay apart: an LLVM that reads this file has no `llvm.sincos`
; unchanged
