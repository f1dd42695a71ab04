; Signed zeros, NaNs and fast-math flags.

; refuted: the source returns 0.0, and the target -0.0
define float @src_plus_zero(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @tgt_plus_zero(float %x) {
  ret float %x
}

; proved
define float @src_plus_zero_nsz(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @tgt_plus_zero_nsz(float %x) {
  ret float %x
}

; proved
define half @src_times_one(half %x) {
  %r = fmul half %x, 1.0
  ret half %r
}
define half @tgt_times_one(half %x) {
  ret half %x
}

; refuted: NaN
define half @src_loses_payload(half %x) {
  ret half %x
}
define half @tgt_loses_payload(half %x) {
  %r = fmul half %x, 1.0
  ret half %r
}

; proved
define half @src_halves(half noundef %x) {
  %r = fdiv half %x, 2.0
  ret half %r
}
define half @tgt_halves(half noundef %x) {
  %r = fmul half %x, 0.5
  ret half %r
}

; proved
define double @src_commutes(double %x, double %y) {
  %r = fmul double %x, %y
  ret double %r
}
define double @tgt_commutes(double %x, double %y) {
  %r = fmul double %y, %x
  ret double %r
}

; refuted: the source returns false
define i1 @src_equals_itself(double %x) {
  %r = fcmp oeq double %x, %x
  ret i1 %r
}
define i1 @tgt_equals_itself(double %x) {
  ret i1 true
}

; unknown: `reassoc` in the target
define float @src_new_reassoc(float %x) {
  %r = fadd float %x, 1.0
  ret float %r
}
define float @tgt_new_reassoc(float %x) {
  %r = fadd reassoc float %x, 1.0
  ret float %r
}

; unknown: what `@llvm.sin.f32` computes
define float @src_sine() {
  %r = call float @llvm.sin.f32(float 0.0)
  ret float %r
}
define float @tgt_sine() {
  ret float 0.0
}
