; A handler returns from the interrupt, so another one cannot call it.

define void @timer() "interrupt"="machine" {
  store volatile i8 1, ptr inttoptr (i32 64 to ptr)
  store volatile i8 2, ptr inttoptr (i32 64 to ptr)
  store volatile i8 3, ptr inttoptr (i32 64 to ptr)
  ret void
}

define void @serial() "interrupt"="machine" {
  store volatile i8 1, ptr inttoptr (i32 64 to ptr)
  store volatile i8 2, ptr inttoptr (i32 64 to ptr)
  store volatile i8 3, ptr inttoptr (i32 64 to ptr)
  ret void
}

; ---- expected ----
; unchanged
