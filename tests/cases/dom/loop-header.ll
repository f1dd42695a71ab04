; The entry decides the header's test, but a copy would give the loop a second way in.

define i32 @f() {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %test
done:
  ret i32 %i
}

; ---- expected ----
; unchanged
