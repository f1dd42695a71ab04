; A step need not be a constant. A counter that may step over its bound has no count.

define i8 @any_step(i8 noundef %by, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %j = phi i8 [ 3, %entry ], [ %j.next, %loop ]
  %j.next = add i8 %j, %by
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %j.next
}

define i8 @steps_over(i8 noundef %by, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %j = phi i8 [ 3, %entry ], [ %j.next, %loop ]
  %j.next = add i8 %j, %by
  %next = add i8 %i, 2
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %j.next
}

; ---- expected ----
; 9:3: done[scev-cprop]: computed the value that this has after the loop
; 20:1: missed[scev-cprop]: final values not computed: its counter may step over its bound
;
; define i8 @any_step(i8 noundef %by, i8 %n) {
; entry:
;   %count = add i8 %n, -1
;   %count.any = icmp ult i8 1, %n
;   %count.1 = select i1 %count.any, i8 %count, i8 0
;   %j.next.final = add i8 %by, 3
;   %j.next.final.1 = mul i8 %count.1, %by
;   %j.next.final.2 = add i8 %j.next.final, %j.next.final.1
;   br label %loop
; loop:
;   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
;   %j = phi i8 [ 3, %entry ], [ %j.next, %loop ]
;   %j.next = add i8 %j, %by
;   %next = add i8 %i, 1
;   %more = icmp ult i8 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret i8 %j.next.final.2
; }
