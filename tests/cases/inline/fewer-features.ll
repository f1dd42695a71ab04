; With `+soft-float` or without SSE, the call of `@take` would pass its argument in another register.

declare void @take(double)

define void @passes() {
  call void @take(double 1.0)
  ret void
}

define void @soft() "target-features"="+cx8,+soft-float" {
  call void @passes()
  ret void
}

define void @without() "target-features"="-sse,-sse2" {
  call void @passes()
  ret void
}

; ---- expected ----
; 11:3: missed[inline]: did not inline `@passes`: the attribute `"target-features"="+cx8,+soft-float"` keeps the two functions apart
; 16:3: missed[inline]: did not inline `@passes`: the attribute `"target-features"="-sse,-sse2"` keeps the two functions apart
; unchanged
