; The increment stays one instruction, and the load of the element before is not carried round.

define void @f(ptr noalias %a, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %here = getelementptr i32, ptr %a, i64 %i
  %old = load i32, ptr %here
  br i1 %c, label %arm, label %latch
arm:
  %ahead = add i64 %i, 1
  call void @use(i64 %ahead)
  br label %latch
latch:
  %next = add i64 %i, 1
  %there = getelementptr i32, ptr %a, i64 %next
  store i32 %old, ptr %there
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @use(i64)

; ---- expected ----
; unchanged
