; The first iteration may end before the load, so nothing may be loaded ahead of the loop.

define void @f(ptr %a, i1 %stop, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %stop, label %done, label %latch
latch:
  %j = add nsw i64 %i, -2
  %x.at = getelementptr inbounds i32, ptr %a, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 12:3: missed[pcom]: loads stay: the loop may end before its first iteration has come to this load
; unchanged
