; `%j` starts at 255 and wraps, so the guard turns true, and later false again. It is compared as C would, widened.
define void @f(i8 noundef %start, i32 noundef %end, i32 noundef %border) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %j = phi i8 [ %start, %entry ], [ %j.next, %latch ]
  %wide = zext i8 %j to i32
  %early = icmp slt i32 %wide, %border
  br i1 %early, label %low, label %high
low:
  call void @show(i8 76, i8 %j)
  br label %latch
high:
  call void @show(i8 72, i8 %j)
  br label %latch
latch:
  %j.next = add i8 %j, 1
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %end
  br i1 %more, label %head, label %done
done:
  ret void
}

@format = constant [7 x i8] c"%c %d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i8 %arm, i8 %value) {
  %letter = zext i8 %arm to i32
  %shown = zext i8 %value to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %letter, i32 %shown)
  ret void
}

define i32 @main() {
  call void @f(i8 255, i32 8, i32 3)
  call void @f(i8 255, i32 600, i32 3)
  call void @f(i8 250, i32 9, i32 1000)
  call void @f(i8 250, i32 9, i32 -1)
  ret i32 0
}

; ---- expected ----
; 9:3: done[lsplit]: split the loop in two where `%wide` reaches `%border`, with a check at run time because `%j` may wrap: its `add` has no `nuw`
;
; define void @f(i8 noundef %start, i32 noundef %end, i32 noundef %border) {
; entry:
;   br label %head.round
;
; head.round:
;   %i.round = phi i32 [ 0, %entry ], [ %i.next.part1, %head.part1.done ], [ %i.next, %head.part2.done ]
;   %j.round = phi i8 [ %start, %entry ], [ %j.next.part1, %head.part1.done ], [ %j.next, %head.part2.done ]
;   %j.round.frozen = freeze i8 %j.round
;   %j.round.wide = zext i8 %j.round to i32
;   %j.round.wide.frozen = freeze i32 %j.round.wide
;   %part1.due = icmp slt i32 %j.round.wide.frozen, %border
;   %i.next.first = add i32 %i.round, 1
;   %i.next.first.frozen = freeze i32 %i.next.first
;   %more.distance = sub i32 %end, %i.next.first.frozen
;   %round.stays = icmp slt i32 %i.next.first.frozen, %end
;   %more.reach = select i1 %round.stays, i32 %more.distance, i32 0
;   br i1 %part1.due, label %head.part1.start, label %head.part2.start, !prof !0
;
; head.part1.start:
;   %early.distance = sub i32 %border, %j.round.wide.frozen
;   %early.reach = add i32 %early.distance, -1
;   %j.room = sub i8 -1, %j.round.frozen
;   %j.room.wide = zext i8 %j.room to i32
;   %early.reach.pick = icmp ult i32 %early.reach, %j.room.wide
;   %early.reach.1 = select i1 %early.reach.pick, i32 %early.reach, i32 %j.room.wide
;   %part1.count.pick = icmp ult i32 %early.reach.1, %more.reach
;   %part1.count = select i1 %part1.count.pick, i32 %early.reach.1, i32 %more.reach
;   br label %head.part1
;
; head.part1:
;   %i.part1 = phi i32 [ %i.round, %head.part1.start ], [ %i.next.part1, %head.part1 ]
;   %j.part1 = phi i8 [ %j.round, %head.part1.start ], [ %j.next.part1, %head.part1 ]
;   %part1.left = phi i32 [ %part1.count, %head.part1.start ], [ %part1.left.next, %head.part1 ]
;   call void @show(i8 76, i8 %j.part1)
;   %j.next.part1 = add i8 %j.part1, 1
;   %i.next.part1 = add nsw i32 %i.part1, 1
;   %part1.left.next = add i32 %part1.left, -1
;   %part1.more = icmp ne i32 %part1.left, 0
;   br i1 %part1.more, label %head.part1, label %head.part1.done, !prof !1
;
; head.part1.done:
;   %more.part1 = icmp slt i32 %i.next.part1, %end
;   br i1 %more.part1, label %head.round, label %done, !prof !0
;
; head.part2.start:
;   %wide.room = sub i32 2147483647, %j.round.wide.frozen
;   %j.room.1 = sub i8 -1, %j.round.frozen
;   %j.room.wide.1 = zext i8 %j.room.1 to i32
;   %early.reach.pick.1 = icmp ult i32 %wide.room, %j.room.wide.1
;   %early.reach.2 = select i1 %early.reach.pick.1, i32 %wide.room, i32 %j.room.wide.1
;   %part2.count.pick = icmp ult i32 %early.reach.2, %more.reach
;   %part2.count = select i1 %part2.count.pick, i32 %early.reach.2, i32 %more.reach
;   br label %head
; head:
;   %i = phi i32 [ %i.round, %head.part2.start ], [ %i.next, %head ]
;   %j = phi i8 [ %j.round, %head.part2.start ], [ %j.next, %head ]
;   %part2.left = phi i32 [ %part2.count, %head.part2.start ], [ %part2.left.next, %head ]
;   call void @show(i8 72, i8 %j)
;   %j.next = add i8 %j, 1
;   %i.next = add nsw i32 %i, 1
;   %part2.left.next = add i32 %part2.left, -1
;   %part2.more = icmp ne i32 %part2.left, 0
;   br i1 %part2.more, label %head, label %head.part2.done, !prof !1
;
; head.part2.done:
;   %more = icmp slt i32 %i.next, %end
;   br i1 %more, label %head.round, label %done, !prof !0
; done:
;   ret void
; }
; !0 = !{!"branch_weights", i32 1, i32 1}
; !1 = !{!"branch_weights", i32 31, i32 1}
