; A `musttail` call must be followed by its `ret`.
define void @tail(i32 %status) {
  musttail call void @exit(i32 %status)
  ret void
}

declare void @exit(i32) noreturn

; ---- expected ----
; unchanged
