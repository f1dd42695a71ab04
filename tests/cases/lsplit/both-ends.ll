; A stencil's `i == 0 || i == last`: two guards, which leave a middle loop with no test but its count.
define void @f(i8 noundef %end) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %more = icmp slt i8 %i, %end
  br i1 %more, label %body, label %done
body:
  %is.first = icmp eq i8 %i, 0
  %last = add nsw i8 %end, -1
  %is.last = icmp eq i8 %i, %last
  %early = or i1 %is.first, %is.last
  br i1 %early, label %low, label %high
low:
  call void @show(i8 76, i8 %i)
  br label %latch
high:
  call void @show(i8 72, i8 %i)
  br label %latch
latch:
  %i.next = add nsw i8 %i, 1
  br label %head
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
  call void @f(i8 0)
  call void @f(i8 1)
  call void @f(i8 2)
  call void @f(i8 6)
  ret i32 0
}

; ---- expected ----
; 10:3: done[lsplit]: split the loop in three where `%i` reaches `0`
; 12:3: done[lsplit]: split the loop in three where `%i` reaches `%last`
;
; define void @f(i8 noundef %end) {
; entry:
;   %part2.stays = icmp slt i8 0, %end
;   br i1 %part2.stays, label %head.part2, label %head.resume, !prof !0
;
; head.part2:
;   call void @show(i8 76, i8 0)
;   br label %head.resume
;
; head.resume:
;   %i.resume = phi i8 [ 0, %entry ], [ 1, %head.part2 ]
;   %i.resume.frozen = freeze i8 %i.resume
;   %last.first = add i8 %end, -1
;   %part1.due = icmp ne i8 %i.resume.frozen, %last.first
;   %part1.stays = icmp slt i8 %i.resume.frozen, %end
;   %part1.runs = and i1 %part1.stays, %part1.due
;   %more.distance = sub i8 %end, %i.resume.frozen
;   %more.reach = add i8 %more.distance, -1
;   %is.last.distance = sub i8 %last.first, %i.resume.frozen
;   %is.last.reach = add i8 %is.last.distance, -1
;   %part1.count.pick = icmp ult i8 %is.last.reach, %more.reach
;   %part1.count = select i1 %part1.count.pick, i8 %is.last.reach, i8 %more.reach
;   br i1 %part1.runs, label %head.part1, label %head.resume.1, !prof !0
;
; head.part1:
;   %i.part1 = phi i8 [ %i.resume, %head.resume ], [ %i.next.part1, %head.part1 ]
;   %part1.left = phi i8 [ %part1.count, %head.resume ], [ %part1.left.next, %head.part1 ]
;   call void @show(i8 72, i8 %i.part1)
;   %i.next.part1 = add nsw i8 %i.part1, 1
;   %part1.left.next = add i8 %part1.left, -1
;   %part1.more = icmp ne i8 %part1.left, 0
;   br i1 %part1.more, label %head.part1, label %head.resume.1, !prof !1
;
; head.resume.1:
;   %i.resume.1 = phi i8 [ %i.resume, %head.resume ], [ %i.next.part1, %head.part1 ]
;   %i.resume.frozen.1 = freeze i8 %i.resume.1
;   %last.first.1 = add i8 %end, -1
;   %part2.due = icmp eq i8 %i.resume.frozen.1, %last.first.1
;   %part2.stays.1 = icmp slt i8 %i.resume.frozen.1, %end
;   %part2.runs = and i1 %part2.stays.1, %part2.due
;   br i1 %part2.runs, label %head.part2.1, label %head.resume.2, !prof !0
;
; head.part2.1:
;   call void @show(i8 76, i8 %i.resume.1)
;   %i.next.part2 = add nsw i8 %i.resume.1, 1
;   br label %head.resume.2
;
; head.resume.2:
;   %i.resume.2 = phi i8 [ %i.resume.1, %head.resume.1 ], [ %i.next.part2, %head.part2.1 ]
;   br label %head
; head:
;   %i = phi i8 [ %i.next, %body ], [ %i.resume.2, %head.resume.2 ]
;   %more = icmp slt i8 %i, %end
;   br i1 %more, label %body, label %done
; body:
;   call void @show(i8 72, i8 %i)
;   %i.next = add nsw i8 %i, 1
;   br label %head
; done:
;   ret void
; }
; !0 = !{!"branch_weights", i32 3, i32 1}
; !1 = !{!"branch_weights", i32 31, i32 1}
