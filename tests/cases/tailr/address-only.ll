; `@note` reaches no memory through what it keeps, but it can tell whether two calls had the same slot.

declare void @note(ptr captures(address))

define void @down(i32 %n) {
  %slot = alloca i8
  call void @note(ptr %slot)
  %last = icmp eq i32 %n, 0
  br i1 %last, label %done, label %more
more:
  %less = sub i32 %n, 1
  call void @down(i32 %less)
  ret void
done:
  ret void
}

; ---- expected ----
; 12:3: missed[tailr]: this stays a call: each call may need stack slots of its own
; unchanged
