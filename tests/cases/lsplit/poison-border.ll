; A loop that never runs never tests its border, so the test in front of it freezes that. The border is computed in
; the loop, with a flag that does not hold outside it.
define void @f(i8 noundef %end, i8 %size) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %more = icmp slt i8 %i, %end
  br i1 %more, label %body, label %done
body:
  %border = sub nsw i8 %size, 1
  %early = icmp slt i8 %i, %border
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
  call void @f(i8 0, i8 poison)
  call void @f(i8 0, i8 -128)
  call void @f(i8 4, i8 3)
  ret i32 0
}

; ---- expected ----
; 12:3: done[lsplit]: split the loop in two where `%i` reaches `%border`
;
; define void @f(i8 noundef %end, i8 %size) {
; entry:
;   %border.first = sub i8 %size, 1
;   %border.first.frozen = freeze i8 %border.first
;   %part1.due = icmp slt i8 0, %border.first.frozen
;   %part1.stays = icmp slt i8 0, %end
;   %part1.runs = and i1 %part1.stays, %part1.due
;   %more.reach = add i8 %end, -1
;   %early.reach = add i8 %border.first.frozen, -1
;   %part1.count.pick = icmp ult i8 %early.reach, %more.reach
;   %part1.count = select i1 %part1.count.pick, i8 %early.reach, i8 %more.reach
;   br i1 %part1.runs, label %head.part1, label %head.resume, !prof !0
;
; head.part1:
;   %i.part1 = phi i8 [ 0, %entry ], [ %i.next.part1, %head.part1 ]
;   %part1.left = phi i8 [ %part1.count, %entry ], [ %part1.left.next, %head.part1 ]
;   call void @show(i8 76, i8 %i.part1)
;   %i.next.part1 = add nsw i8 %i.part1, 1
;   %part1.left.next = add i8 %part1.left, -1
;   %part1.more = icmp ne i8 %part1.left, 0
;   br i1 %part1.more, label %head.part1, label %head.resume, !prof !1
;
; head.resume:
;   %i.resume = phi i8 [ 0, %entry ], [ %i.next.part1, %head.part1 ]
;   br label %head
; head:
;   %i = phi i8 [ %i.next, %body ], [ %i.resume, %head.resume ]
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
