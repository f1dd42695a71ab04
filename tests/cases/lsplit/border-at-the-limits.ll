; The border lies inside the range, before it, past it and at the limits of the type, where `border + 1` and
; `end - start` overflow.
define void @f(i8 noundef %start, i8 noundef %end, i8 noundef %border) {
entry:
  br label %head
head:
  %i = phi i8 [ %start, %entry ], [ %i.next, %latch ]
  %more = icmp slt i8 %i, %end
  br i1 %more, label %body, label %done
body:
  %early = icmp sle i8 %i, %border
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
  call void @f(i8 0, i8 6, i8 2)
  call void @f(i8 0, i8 3, i8 -9)
  call void @f(i8 0, i8 3, i8 9)
  call void @f(i8 120, i8 127, i8 127)
  call void @f(i8 -128, i8 -125, i8 -128)
  call void @f(i8 -128, i8 127, i8 127)
  call void @f(i8 -128, i8 127, i8 126)
  call void @f(i8 5, i8 5, i8 9)
  call void @f(i8 5, i8 -128, i8 9)
  ret i32 0
}

; ---- expected ----
; 11:3: done[lsplit]: split the loop in two where `%i` reaches `%border`
;
; define void @f(i8 noundef %start, i8 noundef %end, i8 noundef %border) {
; entry:
;   %part1.due = icmp sle i8 %start, %border
;   %part1.stays = icmp slt i8 %start, %end
;   %part1.runs = and i1 %part1.stays, %part1.due
;   %more.distance = sub i8 %end, %start
;   %more.reach = add i8 %more.distance, -1
;   %early.distance = sub i8 %border, %start
;   %part1.count.pick = icmp ult i8 %early.distance, %more.reach
;   %part1.count = select i1 %part1.count.pick, i8 %early.distance, i8 %more.reach
;   br i1 %part1.runs, label %head.part1, label %head.resume, !prof !0
;
; head.part1:
;   %i.part1 = phi i8 [ %start, %entry ], [ %i.next.part1, %head.part1 ]
;   %part1.left = phi i8 [ %part1.count, %entry ], [ %part1.left.next, %head.part1 ]
;   call void @show(i8 76, i8 %i.part1)
;   %i.next.part1 = add nsw i8 %i.part1, 1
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
;   %i.next = add nsw i8 %i, 1
;   br label %head
; done:
;   ret void
; }
; !0 = !{!"branch_weights", i32 3, i32 1}
; !1 = !{!"branch_weights", i32 31, i32 1}
