; not proved
define ptr @src(ptr captures(ret: address, provenance) %p) {
  ret ptr %p
}
define ptr @tgt(ptr captures(none) %p) {
  ret ptr %p
}
; not proved
define i1 @src2(ptr %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt2(ptr captures(none) %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}
