; `notail` asks for a frame for each call.

define void @down(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %exit, label %again
again:
  %less = sub i32 %n, 1
  notail call void @down(i32 %less)
  ret void
exit:
  ret void
}

; ---- expected ----
; 9:3: missed[tailr]: this stays a call: more work follows it, it always runs, is `notail`, or may get a stack address
; unchanged
