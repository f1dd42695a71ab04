; not proved
define float @src(float %x) {
  %r = fdiv float 1.0, %x
  ret float %r
}
define float @tgt(float %x) {
  %r = fdiv float 1.0, %x, !fpmath !{float 2.5}
  ret float %r
}
