; Whoever asks for this wants a frame for each call.
define void @down(i8 %n) "disable-tail-calls"="true" {
entry:
  %last = icmp eq i8 %n, 0
  br i1 %last, label %done, label %again
again:
  %less = add i8 %n, -1
  call void @down(i8 %less)
  ret void
done:
  ret void
}

; ---- expected ----
; 8:3: missed[tailr]: this stays a call: the function has "disable-tail-calls"
; unchanged
