; `%ahead` starts beyond the type and comes back into it. The guard is not reached until then, so its `nsw` does not
; say that the first value can be computed.
define void @f(i8 noundef %start, i8 noundef %border) {
entry:
  br label %head
head:
  %i = phi i8 [ %start, %entry ], [ %i.next, %latch ]
  %ahead = add nsw i8 %i, 5
  %half = ashr i8 %i, 1
  %fits = icmp slt i8 %half, 61
  br i1 %fits, label %body, label %latch
body:
  %early = icmp sgt i8 %ahead, %border
  br i1 %early, label %low, label %high
low:
  call void @show(i8 76, i8 %i)
  br label %latch
high:
  call void @show(i8 72, i8 %i)
  br label %latch
latch:
  %i.next = add nsw i8 %i, -1
  %more = icmp sgt i8 %i.next, 110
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
  call void @f(i8 127, i8 120)
  call void @f(i8 118, i8 120)
  ret i32 0
}

; ---- expected ----
; 13:3: done[lsplit]: split the loop in two where `%ahead` reaches `%border`, with a check at run time because `%ahead` may wrap
;
; define void @f(i8 noundef %start, i8 noundef %border) {
; entry:
;   br label %head.round
;
; head.round:
;   %i.round = phi i8 [ %start, %entry ], [ %i.next.part1, %head.part1.done ], [ %i.next, %head.part2.done ]
;   %ahead.first = add i8 %i.round, 5
;   %ahead.first.frozen = freeze i8 %ahead.first
;   %part1.due = icmp sgt i8 %ahead.first.frozen, %border
;   %i.next.first = add i8 %i.round, -1
;   %i.next.first.frozen = freeze i8 %i.next.first
;   %more.distance = sub i8 %i.next.first.frozen, 110
;   %round.stays = icmp sgt i8 %i.next.first.frozen, 110
;   %more.reach = select i1 %round.stays, i8 %more.distance, i8 0
;   br i1 %part1.due, label %head.part1.start, label %head.part2.start, !prof !0
;
; head.part1.start:
;   %early.distance = sub i8 %ahead.first.frozen, %border
;   %early.reach = add i8 %early.distance, -1
;   %part1.count.pick = icmp ult i8 %early.reach, %more.reach
;   %part1.count = select i1 %part1.count.pick, i8 %early.reach, i8 %more.reach
;   br label %head.part1
;
; head.part1:
;   %i.part1 = phi i8 [ %i.round, %head.part1.start ], [ %i.next.part1, %latch.part1 ]
;   %part1.left = phi i8 [ %part1.count, %head.part1.start ], [ %part1.left.next, %latch.part1 ]
;   %half.part1 = ashr i8 %i.part1, 1
;   %fits.part1 = icmp slt i8 %half.part1, 61
;   br i1 %fits.part1, label %body.part1, label %latch.part1
;
; body.part1:
;   call void @show(i8 76, i8 %i.part1)
;   br label %latch.part1
;
; latch.part1:
;   %i.next.part1 = add nsw i8 %i.part1, -1
;   %part1.left.next = add i8 %part1.left, -1
;   %part1.more = icmp ne i8 %part1.left, 0
;   br i1 %part1.more, label %head.part1, label %head.part1.done, !prof !1
;
; head.part1.done:
;   %more.part1 = icmp sgt i8 %i.next.part1, 110
;   br i1 %more.part1, label %head.round, label %done, !prof !0
;
; head.part2.start:
;   %ahead.room = sub i8 %ahead.first.frozen, -128
;   %part2.count.pick = icmp ult i8 %ahead.room, %more.reach
;   %part2.count = select i1 %part2.count.pick, i8 %ahead.room, i8 %more.reach
;   br label %head
; head:
;   %i = phi i8 [ %i.round, %head.part2.start ], [ %i.next, %latch ]
;   %part2.left = phi i8 [ %part2.count, %head.part2.start ], [ %part2.left.next, %latch ]
;   %half = ashr i8 %i, 1
;   %fits = icmp slt i8 %half, 61
;   br i1 %fits, label %body, label %latch
; body:
;   call void @show(i8 72, i8 %i)
;   br label %latch
; latch:
;   %i.next = add nsw i8 %i, -1
;   %part2.left.next = add i8 %part2.left, -1
;   %part2.more = icmp ne i8 %part2.left, 0
;   br i1 %part2.more, label %head, label %head.part2.done, !prof !1
;
; head.part2.done:
;   %more = icmp sgt i8 %i.next, 110
;   br i1 %more, label %head.round, label %done, !prof !0
; done:
;   ret void
; }
; !0 = !{!"branch_weights", i32 1, i32 1}
; !1 = !{!"branch_weights", i32 31, i32 1}
