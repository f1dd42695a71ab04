; proved
define half @src(half %x) {
  %negated = fneg half %x
  %r = call half @llvm.minimum.f16(half %x, half %negated)
  ret half %r
}
define half @tgt(half %x) {
  %size = call half @llvm.fabs.f16(half %x)
  %r = fneg half %size
  ret half %r
}
