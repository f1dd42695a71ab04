; What another target can do is not known.

target triple = "riscv64-unknown-linux-gnu"

define <2 x i32> @f(<2 x i32> %x, <2 x i32> %y) {
  %q = sdiv <2 x i32> %x, %y
  ret <2 x i32> %q
}

; ---- expected ----
; unchanged
