; A `noundef` condition needs no `freeze`, and a `select` on it is decided too.

define void @f(i1 noundef %c, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x = select i1 %c, i8 1, i8 2
  %a.i = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 %x, ptr %a.i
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
; 11:3: done[unswitch]: moved this test before the loop, which now has a copy for each outcome
;
; define void @f(i1 noundef %c, ptr %a, i64 %n) {
; entry:
;   br i1 %c, label %loop, label %loop.else
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %a.i = getelementptr inbounds i8, ptr %a, i64 %i
;   store i8 1, ptr %a.i
;   call void @g()
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done
;
; loop.else:
;   %i.else = phi i64 [ %next.else, %loop.else ], [ 0, %entry ]
;   %a.i.else = getelementptr inbounds i8, ptr %a, i64 %i.else
;   store i8 2, ptr %a.i.else
;   %next.else = add nuw i64 %i.else, 1
;   %more.else = icmp ult i64 %next.else, %n
;   br i1 %more.else, label %loop.else, label %done
; done:
;   ret void
; }
