define double @less(double %x, double %y, double %z) {
  %product = fmul contract double %x, %y
  %r = fsub contract double %product, %z
  ret double %r
}

define double @from(double %x, double %y, double %z) {
  %product = fmul contract double %x, %y
  %r = fsub contract double %z, %product
  ret double %r
}

define double @rounded(double %x, double %y, double %z) {
  %product = fmul double %x, %y
  %r = fadd contract double %product, %z
  ret double %r
}

define i1 @by_division(i8 %a, i8 %b) {
  %product = mul i8 %a, %b
  %back = udiv i8 %product, %a
  %fits = icmp eq i8 %back, %b
  ret i1 %fits
}

define i1 @by_widening(i8 %a, i8 %b) {
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %product = mul i16 %x, %y
  %over = icmp ugt i16 %product, 255
  ret i1 %over
}

define i1 @other_limit(i8 %a, i8 %b) {
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %product = mul i16 %x, %y
  %over = icmp ugt i16 %product, 254
  ret i1 %over
}

; ---- expected ----
; 3:3: done[widening-mul]: fused this with its product
; 9:3: done[widening-mul]: fused this with its product
; 15:3: missed[widening-mul]: this is not fused with its product: that needs `contract` on both
; 22:3: done[widening-mul]: made this a test of the multiplication's own overflow
; 30:3: done[widening-mul]: made this a test of the multiplication's own overflow
;
; define double @less(double %x, double %y, double %z) {
;   %r.fneg = fneg double %z
;   %r = call contract double @llvm.fmuladd.f64(double %x, double %y, double %r.fneg)
;   ret double %r
; }
;
; define double @from(double %x, double %y, double %z) {
;   %r.fneg = fneg double %x
;   %r = call contract double @llvm.fmuladd.f64(double %r.fneg, double %y, double %z)
;   ret double %r
; }
;
; define i1 @by_division(i8 %a, i8 %b) {
;   %fits.call = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %a, i8 %b)
;   %fits.extractvalue = extractvalue { i8, i1 } %fits.call, 1
;   %fits = xor i1 %fits.extractvalue, true
;   ret i1 %fits
; }
;
; define i1 @by_widening(i8 %a, i8 %b) {
;   %over.call = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %a, i8 %b)
;   %over = extractvalue { i8, i1 } %over.call, 1
;   ret i1 %over
; }
; declare double @llvm.fmuladd.f64(double, double, double)
; declare { i8, i1 } @llvm.umul.with.overflow.i8(i8, i8)
