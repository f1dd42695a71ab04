; The counter rises from 0 or, after a restart, from -5, so read as unsigned it can be anything.

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %rise ], [ -5, %restart ]
  %high = icmp ugt i8 %i, -3
  br i1 %high, label %done, label %restart
restart:
  %ends = icmp eq i8 %i, 2
  br i1 %ends, label %loop, label %rise
rise:
  %next = add nsw i8 %i, 1
  br label %loop
done:
  ret i32 7
}

; ---- expected ----
; unchanged
