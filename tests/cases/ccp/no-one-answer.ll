@weak = weak constant i32 1
@variable = global i32 1
@fixed = constant i32 1

declare void @use(...)

define void @f() {
  %by.zero = udiv i32 1, 0
  %overflow = sdiv i8 -128, -1
  %nan = fdiv double 0.0, 0.0
  %any = freeze <2 x i32> <i32 1, i32 undef>
  %byte.order = bitcast <2 x i16> <i16 1, i16 2> to i32
  %replaceable = load i32, ptr @weak
  %writable = load i32, ptr @variable
  %watched = load volatile i32, ptr @fixed
  ret void
}

define float @flushes() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %tiny = fmul float 0x3810000000000000, 0.5
  ret float %tiny
}

; ---- expected ----
; unchanged
