; The guard is constant in the inner loop, so it is the outer one that is split.
define void @f(i8 noundef %border) {
entry:
  br label %outer
outer:
  %i = phi i8 [ 0, %entry ], [ %i.next, %outer.latch ]
  br label %inner
inner:
  %j = phi i8 [ 0, %outer ], [ %j.next, %latch ]
  %early = icmp slt i8 %i, %border
  br i1 %early, label %low, label %high
low:
  call void @show(i8 76, i8 %j)
  br label %latch
high:
  call void @show(i8 72, i8 %j)
  br label %latch
latch:
  %j.next = add nsw i8 %j, 1
  %inner.more = icmp slt i8 %j.next, 3
  br i1 %inner.more, label %inner, label %outer.latch
outer.latch:
  %i.next = add nsw i8 %i, 1
  %outer.more = icmp slt i8 %i.next, 4
  br i1 %outer.more, label %outer, label %done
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
  call void @f(i8 2)
  call void @f(i8 9)
  ret i32 0
}

; ---- expected ----
; 10:3: missed[lsplit]: loop not split: `%early` is the same in every iteration
; 10:3: done[lsplit]: split the loop in two where `%i` reaches `%border`
;
; define void @f(i8 noundef %border) {
; entry:
;   %part1.due = icmp slt i8 0, %border
;   %early.reach = add i8 %border, -1
;   %part1.count.pick = icmp ult i8 %early.reach, 3
;   %part1.count = select i1 %part1.count.pick, i8 %early.reach, i8 3
;   br i1 %part1.due, label %outer.part1, label %outer.resume, !prof !0
;
; outer.part1:
;   %i.part1 = phi i8 [ 0, %entry ], [ %i.next.part1, %outer.latch.part1 ]
;   %part1.left = phi i8 [ %part1.count, %entry ], [ %part1.left.next, %outer.latch.part1 ]
;   br label %inner.part1
;
; inner.part1:
;   %j.part1 = phi i8 [ 0, %outer.part1 ], [ %j.next.part1, %inner.part1 ]
;   call void @show(i8 76, i8 %j.part1)
;   %j.next.part1 = add nsw i8 %j.part1, 1
;   %inner.more.part1 = icmp slt i8 %j.next.part1, 3
;   br i1 %inner.more.part1, label %inner.part1, label %outer.latch.part1
;
; outer.latch.part1:
;   %i.next.part1 = add nsw i8 %i.part1, 1
;   %part1.left.next = add i8 %part1.left, -1
;   %part1.more = icmp ne i8 %part1.left, 0
;   br i1 %part1.more, label %outer.part1, label %outer.part1.done, !prof !1
;
; outer.part1.done:
;   %outer.more.part1 = icmp slt i8 %i.next.part1, 4
;   br i1 %outer.more.part1, label %outer.resume, label %done, !prof !2
;
; outer.resume:
;   %i.resume = phi i8 [ 0, %entry ], [ %i.next.part1, %outer.part1.done ]
;   br label %outer
; outer:
;   %i = phi i8 [ %i.next, %outer.latch ], [ %i.resume, %outer.resume ]
;   br label %inner
; inner:
;   %j = phi i8 [ 0, %outer ], [ %j.next, %inner ]
;   call void @show(i8 72, i8 %j)
;   %j.next = add nsw i8 %j, 1
;   %inner.more = icmp slt i8 %j.next, 3
;   br i1 %inner.more, label %inner, label %outer.latch
; outer.latch:
;   %i.next = add nsw i8 %i, 1
;   %outer.more = icmp slt i8 %i.next, 4
;   br i1 %outer.more, label %outer, label %done
; done:
;   ret void
; }
; !0 = !{!"branch_weights", i32 3, i32 1}
; !1 = !{!"branch_weights", i32 31, i32 1}
; !2 = !{!"branch_weights", i32 1, i32 1}
