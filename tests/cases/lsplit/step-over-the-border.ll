; With a step of 7 the counter need not meet the border, nor an `==` guard.
define void @below(i8 noundef %start, i8 noundef %end, i8 noundef %border) {
entry:
  br label %head
head:
  %i = phi i8 [ %start, %entry ], [ %i.next, %latch ]
  %more = icmp slt i8 %i, %end
  br i1 %more, label %body, label %done
body:
  %early = icmp slt i8 %i, %border
  br i1 %early, label %low, label %high
low:
  call void @show(i8 76, i8 %i)
  br label %latch
high:
  call void @show(i8 72, i8 %i)
  br label %latch
latch:
  %i.next = add nsw i8 %i, 7
  br label %head
done:
  ret void
}

define void @equal(i8 noundef %start, i8 noundef %end, i8 noundef %border) {
entry:
  br label %head
head:
  %i = phi i8 [ %start, %entry ], [ %i.next, %latch ]
  %more = icmp slt i8 %i, %end
  br i1 %more, label %body, label %done
body:
  %early = icmp eq i8 %i, %border
  br i1 %early, label %low, label %high
low:
  call void @show(i8 76, i8 %i)
  br label %latch
high:
  call void @show(i8 72, i8 %i)
  br label %latch
latch:
  %i.next = add nsw i8 %i, 7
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
  call void @below(i8 0, i8 40, i8 13)
  call void @below(i8 0, i8 40, i8 14)
  call void @below(i8 0, i8 40, i8 15)
  call void @below(i8 0, i8 40, i8 0)
  call void @below(i8 0, i8 40, i8 35)
  call void @below(i8 0, i8 40, i8 42)
  call void @below(i8 0, i8 40, i8 -7)
  call void @below(i8 -128, i8 120, i8 117)
  call void @equal(i8 0, i8 40, i8 13)
  call void @equal(i8 0, i8 40, i8 14)
  call void @equal(i8 0, i8 40, i8 15)
  call void @equal(i8 0, i8 40, i8 0)
  call void @equal(i8 0, i8 40, i8 35)
  call void @equal(i8 0, i8 40, i8 42)
  call void @equal(i8 0, i8 40, i8 -7)
  call void @equal(i8 -128, i8 120, i8 117)
  ret i32 0
}

; ---- expected ----
; 10:3: done[lsplit]: split the loop in two where `%i` reaches `%border`
; 33:3: done[lsplit]: split the loop in three where `%i` reaches `%border`
;
; define void @below(i8 noundef %start, i8 noundef %end, i8 noundef %border) {
; entry:
;   %part1.due = icmp slt i8 %start, %border
;   %part1.stays = icmp slt i8 %start, %end
;   %part1.runs = and i1 %part1.stays, %part1.due
;   %more.distance = sub i8 %end, %start
;   %more.span = add i8 %more.distance, -1
;   %more.reach = udiv i8 %more.span, 7
;   %early.distance = sub i8 %border, %start
;   %early.span = add i8 %early.distance, -1
;   %early.reach = udiv i8 %early.span, 7
;   %part1.count.pick = icmp ult i8 %early.reach, %more.reach
;   %part1.count = select i1 %part1.count.pick, i8 %early.reach, i8 %more.reach
;   br i1 %part1.runs, label %head.part1, label %head.resume, !prof !0
;
; head.part1:
;   %i.part1 = phi i8 [ %start, %entry ], [ %i.next.part1, %head.part1 ]
;   %part1.left = phi i8 [ %part1.count, %entry ], [ %part1.left.next, %head.part1 ]
;   call void @show(i8 76, i8 %i.part1)
;   %i.next.part1 = add nsw i8 %i.part1, 7
;   %part1.left.next = add i8 %part1.left, -1
;   %part1.more = icmp ne i8 %part1.left, 0
;   br i1 %part1.more, label %head.part1, label %head.resume, !prof !1
;
; head.resume:
;   %i.resume = phi i8 [ %start, %entry ], [ %i.next.part1, %head.part1 ]
;   br label %head
; head:
;   %i = phi i8 [ %i.next, %body ], [ %i.resume, %head.resume ]
;   %more = icmp slt i8 %i, %end
;   br i1 %more, label %body, label %done
; body:
;   call void @show(i8 72, i8 %i)
;   %i.next = add nsw i8 %i, 7
;   br label %head
; done:
;   ret void
; }
;
; define void @equal(i8 noundef %start, i8 noundef %end, i8 noundef %border) {
; entry:
;   %part1.due = icmp ne i8 %start, %border
;   %part1.stays = icmp slt i8 %start, %end
;   %part1.runs = and i1 %part1.stays, %part1.due
;   %more.distance = sub i8 %end, %start
;   %more.span = add i8 %more.distance, -1
;   %more.reach = udiv i8 %more.span, 7
;   %early.distance = sub i8 %border, %start
;   %early.span = add i8 %early.distance, -1
;   %early.reach = udiv i8 %early.span, 7
;   %part1.count.pick = icmp ult i8 %early.reach, %more.reach
;   %part1.count = select i1 %part1.count.pick, i8 %early.reach, i8 %more.reach
;   br i1 %part1.runs, label %head.part1, label %head.resume, !prof !0
;
; head.part1:
;   %i.part1 = phi i8 [ %start, %entry ], [ %i.next.part1, %head.part1 ]
;   %part1.left = phi i8 [ %part1.count, %entry ], [ %part1.left.next, %head.part1 ]
;   call void @show(i8 72, i8 %i.part1)
;   %i.next.part1 = add nsw i8 %i.part1, 7
;   %part1.left.next = add i8 %part1.left, -1
;   %part1.more = icmp ne i8 %part1.left, 0
;   br i1 %part1.more, label %head.part1, label %head.resume, !prof !1
;
; head.resume:
;   %i.resume = phi i8 [ %start, %entry ], [ %i.next.part1, %head.part1 ]
;   %i.resume.frozen = freeze i8 %i.resume
;   %part2.due = icmp eq i8 %i.resume.frozen, %border
;   %part2.stays = icmp slt i8 %i.resume.frozen, %end
;   %part2.runs = and i1 %part2.stays, %part2.due
;   br i1 %part2.runs, label %head.part2, label %head.resume.1, !prof !0
;
; head.part2:
;   call void @show(i8 76, i8 %i.resume)
;   %i.next.part2 = add nsw i8 %i.resume, 7
;   br label %head.resume.1
;
; head.resume.1:
;   %i.resume.1 = phi i8 [ %i.resume, %head.resume ], [ %i.next.part2, %head.part2 ]
;   br label %head
; head:
;   %i = phi i8 [ %i.next, %body ], [ %i.resume.1, %head.resume.1 ]
;   %more = icmp slt i8 %i, %end
;   br i1 %more, label %body, label %done
; body:
;   call void @show(i8 72, i8 %i)
;   %i.next = add nsw i8 %i, 7
;   br label %head
; done:
;   ret void
; }
; !0 = !{!"branch_weights", i32 3, i32 1}
; !1 = !{!"branch_weights", i32 31, i32 1}
