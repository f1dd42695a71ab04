; Each arm steps the counter, and a phi joins the two.

define void @f(ptr %a, i32 %n, i32 %border) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is.early = icmp slt i32 %i, %border
  br i1 %is.early, label %early, label %late
early:
  %early.next = add nsw i32 %i, 1
  store volatile i32 %early.next, ptr %a
  br label %latch
late:
  %late.next = add nsw i32 %i, 1
  br label %latch
latch:
  %next = phi i32 [ %early.next, %early ], [ %late.next, %late ]
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 8:3: done[lsplit]: split the loop in two where `%i` reaches `%border`
;
; define void @f(ptr %a, i32 %n, i32 %border) {
; entry:
;   %border.frozen = freeze i32 %border
;   %part1.due = icmp slt i32 0, %border.frozen
;   %n.frozen = freeze i32 %n
;   %more.distance = sub i32 %n.frozen, 1
;   %part1.stays = icmp slt i32 1, %n.frozen
;   %more.reach = select i1 %part1.stays, i32 %more.distance, i32 0
;   %is.early.reach = add i32 %border.frozen, -1
;   %part1.count.pick = icmp ult i32 %is.early.reach, %more.reach
;   %part1.count = select i1 %part1.count.pick, i32 %is.early.reach, i32 %more.reach
;   br i1 %part1.due, label %loop.part1, label %loop.resume, !prof !0
;
; loop.part1:
;   %i.part1 = phi i32 [ 0, %entry ], [ %early.next.part1, %loop.part1 ]
;   %part1.left = phi i32 [ %part1.count, %entry ], [ %part1.left.next, %loop.part1 ]
;   %early.next.part1 = add nsw i32 %i.part1, 1
;   store volatile i32 %early.next.part1, ptr %a
;   %part1.left.next = add i32 %part1.left, -1
;   %part1.more = icmp ne i32 %part1.left, 0
;   br i1 %part1.more, label %loop.part1, label %loop.part1.done, !prof !1
;
; loop.part1.done:
;   %more.part1 = icmp slt i32 %early.next.part1, %n
;   br i1 %more.part1, label %loop.resume, label %done, !prof !2
;
; loop.resume:
;   %i.resume = phi i32 [ 0, %entry ], [ %early.next.part1, %loop.part1.done ]
;   br label %loop
; loop:
;   %i = phi i32 [ %late.next, %loop ], [ %i.resume, %loop.resume ]
;   %late.next = add nsw i32 %i, 1
;   %more = icmp slt i32 %late.next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
; !0 = !{!"branch_weights", i32 3, i32 1}
; !1 = !{!"branch_weights", i32 31, i32 1}
; !2 = !{!"branch_weights", i32 1, i32 1}
