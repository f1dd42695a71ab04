; An `inalloca` slot must be the top of the stack at its call, so it cannot move to the caller's entry.
declare void @receive(ptr inalloca(i32))

define internal void @send(i32 %value) {
  %slot = alloca inalloca i32
  store i32 %value, ptr %slot
  call void @receive(ptr inalloca(i32) %slot)
  ret void
}

define void @twice() {
  call void @send(i32 1)
  call void @send(i32 2)
  ret void
}

; ---- expected ----
; 12:3: missed[inline]: did not inline `@send`: it builds a call's arguments on the stack
; 13:3: missed[inline]: did not inline `@send`: it builds a call's arguments on the stack
; unchanged
