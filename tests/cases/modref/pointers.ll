declare void @recent(ptr captures(none))

define void @leaf(ptr %p) {
  %x = load i32, ptr %p
  ret void
}

define void @handed_on(ptr %p, ptr %q) {
  call void @leaf(ptr %p)
  call void @recent(ptr %q)
  ret void
}

define void @compared(ptr %p) {
  %none = icmp eq ptr %p, null
  ret void
}

define void @kept(ptr %p, ptr %list) {
  %inner = getelementptr i8, ptr %p, i64 4
  store ptr %inner, ptr %list
  ret void
}

define void @watched(ptr %p) {
  %x = load volatile i32, ptr %p
  ret void
}

define linkonce_odr void @replaceable(ptr %p) {
  ret void
}

; ---- expected ----
; 3:23: done[modref]: found that `%p` is `captures(none)` `readonly`
; 14:27: done[modref]: found that `%p` is `captures(address)` `readonly`
; 21:3: missed[modref]: this may keep a copy of `%p`
; 19:31: done[modref]: found that `%list` is `captures(none)`
; 26:3: missed[modref]: this may keep a copy of `%p`
; 31:3: missed[modref]: another body may run in place of this one
; 8:28: done[modref]: found that `%p` is `captures(none)` `readonly`
; 8:36: done[modref]: found that `%q` is `captures(none)`
;
; define void @leaf(ptr captures(none) readonly %p) {
;   %x = load i32, ptr %p
;   ret void
; }
;
; define void @handed_on(ptr captures(none) readonly %p, ptr captures(none) %q) {
;   call void @leaf(ptr %p)
;   call void @recent(ptr %q)
;   ret void
; }
;
; define void @compared(ptr captures(address) readonly %p) {
;   %none = icmp eq ptr %p, null
;   ret void
; }
;
; define void @kept(ptr %p, ptr captures(none) %list) {
;   %inner = getelementptr i8, ptr %p, i64 4
;   store ptr %inner, ptr %list
;   ret void
; }
