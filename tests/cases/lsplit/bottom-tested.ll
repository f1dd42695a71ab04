; The loop runs once although its bound is 0, and the second part adds no iteration. `%sum` is no counter and must
; resume; it and `%gain` are used after the loop, which a `break` also leaves.
define void @f(i8 noundef %end, i8 noundef %border) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %sum = phi i8 [ 1, %entry ], [ %sum.next, %latch ]
  %early = icmp ult i8 %i, %border
  br i1 %early, label %low, label %join
low:
  ; This comment is not lost.
  %triple = mul i8 %sum, 3
  br label %join
join:
  %gain = phi i8 [ %triple, %low ], [ %i, %head ]
  %sum.next = add i8 %sum, %gain
  %full = icmp ugt i8 %sum.next, 60
  br i1 %full, label %break, label %latch
break:
  call void @show(i8 66, i8 %i)
  br label %done
latch:
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, %end
  br i1 %more, label %head, label %done
done:
  call void @show(i8 71, i8 %gain)
  call void @show(i8 83, i8 %sum.next)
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
  call void @f(i8 0, i8 0)
  call void @f(i8 0, i8 5)
  call void @f(i8 1, i8 1)
  call void @f(i8 2, i8 2)
  call void @f(i8 5, i8 2)
  call void @f(i8 9, i8 9)
  call void @f(i8 99, i8 1)
  ret i32 0
}

; ---- expected ----
; 9:3: done[lsplit]: split the loop in two where `%i` reaches `%border`
;
; define void @f(i8 noundef %end, i8 noundef %border) {
; entry:
;   %part1.due = icmp ult i8 0, %border
;   %more.distance = sub i8 %end, 1
;   %part1.stays = icmp ult i8 1, %end
;   %more.reach = select i1 %part1.stays, i8 %more.distance, i8 0
;   %early.reach = add i8 %border, -1
;   %part1.count.pick = icmp ult i8 %early.reach, %more.reach
;   %part1.count = select i1 %part1.count.pick, i8 %early.reach, i8 %more.reach
;   br i1 %part1.due, label %head.part1, label %head.resume, !prof !0
;
; head.part1:
;   %i.part1 = phi i8 [ 0, %entry ], [ %i.next.part1, %latch.part1 ]
;   %sum.part1 = phi i8 [ 1, %entry ], [ %sum.next.part1, %latch.part1 ]
;   %part1.left = phi i8 [ %part1.count, %entry ], [ %part1.left.next, %latch.part1 ]
;   ; This comment is not lost.
;   %triple.part1 = mul i8 %sum.part1, 3
;   %sum.next.part1 = add i8 %sum.part1, %triple.part1
;   %full.part1 = icmp ugt i8 %sum.next.part1, 60
;   br i1 %full.part1, label %break, label %latch.part1
;
; latch.part1:
;   %i.next.part1 = add i8 %i.part1, 1
;   %part1.left.next = add i8 %part1.left, -1
;   %part1.more = icmp ne i8 %part1.left, 0
;   br i1 %part1.more, label %head.part1, label %head.part1.done, !prof !1
;
; head.part1.done:
;   %more.part1 = icmp ult i8 %i.next.part1, %end
;   br i1 %more.part1, label %head.resume, label %done, !prof !2
;
; head.resume:
;   %i.resume = phi i8 [ 0, %entry ], [ %i.next.part1, %head.part1.done ]
;   %sum.resume = phi i8 [ 1, %entry ], [ %sum.next.part1, %head.part1.done ]
;   br label %head
; head:
;   %i = phi i8 [ %i.next, %latch ], [ %i.resume, %head.resume ]
;   %sum = phi i8 [ %sum.next, %latch ], [ %sum.resume, %head.resume ]
;   %sum.next = add i8 %sum, %i
;   %full = icmp ugt i8 %sum.next, 60
;   br i1 %full, label %break, label %latch
; break:
;   %i.out = phi i8 [ %i, %head ], [ %i.part1, %head.part1 ]
;   %gain.out = phi i8 [ %i, %head ], [ %triple.part1, %head.part1 ]
;   %sum.next.out = phi i8 [ %sum.next, %head ], [ %sum.next.part1, %head.part1 ]
;   call void @show(i8 66, i8 %i.out)
;   br label %done
; latch:
;   %i.next = add i8 %i, 1
;   %more = icmp ult i8 %i.next, %end
;   br i1 %more, label %head, label %done
; done:
;   %gain.out.1 = phi i8 [ %gain.out, %break ], [ %i, %latch ], [ %triple.part1, %head.part1.done ]
;   %sum.next.out.1 = phi i8 [ %sum.next.out, %break ], [ %sum.next, %latch ], [ %sum.next.part1, %head.part1.done ]
;   call void @show(i8 71, i8 %gain.out.1)
;   call void @show(i8 83, i8 %sum.next.out.1)
;   ret void
; }
; !0 = !{!"branch_weights", i32 3, i32 1}
; !1 = !{!"branch_weights", i32 31, i32 1}
; !2 = !{!"branch_weights", i32 1, i32 1}
