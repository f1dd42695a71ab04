; A call that must not be copied, and a function that must not grow, keep the branch in the loop.

define void @convergent(i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  call void @g() convergent
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @small(i1 %c, i64 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  call void @g()
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @g()

; ---- expected ----
; 8:3: missed[unswitch]: loop not unswitched: its call of `@g` is `convergent`
; 25:3: missed[unswitch]: loop not unswitched: the function is `optsize`
; unchanged
