; A pointer counts in bytes. The border need not be aligned.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

@items = constant [4 x i32] [i32 10, i32 20, i32 30, i32 40]

define void @f(ptr noundef %begin, ptr noundef %middle, ptr noundef %end) {
entry:
  br label %head
head:
  %p = phi ptr [ %begin, %entry ], [ %p.next, %latch ]
  %more = icmp ne ptr %p, %end
  br i1 %more, label %body, label %done
body:
  %item = load i32, ptr %p
  %early = icmp ult ptr %p, %middle
  br i1 %early, label %low, label %high
low:
  call void @show(i8 76, i32 %item)
  br label %latch
high:
  call void @show(i8 72, i32 %item)
  br label %latch
latch:
  %p.next = getelementptr inbounds i32, ptr %p, i64 1
  br label %head
done:
  ret void
}

@format = constant [7 x i8] c"%c %d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i8 %arm, i32 %value) {
  %letter = zext i8 %arm to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %letter, i32 %value)
  ret void
}

define i32 @main() {
  call void @f(ptr @items, ptr getelementptr (i8, ptr @items, i64 8), ptr getelementptr (i8, ptr @items, i64 16))
  call void @f(ptr @items, ptr getelementptr (i8, ptr @items, i64 5), ptr getelementptr (i8, ptr @items, i64 16))
  call void @f(ptr @items, ptr getelementptr (i8, ptr @items, i64 0), ptr getelementptr (i8, ptr @items, i64 16))
  call void @f(ptr @items, ptr getelementptr (i8, ptr @items, i64 16), ptr getelementptr (i8, ptr @items, i64 8))
  call void @f(ptr @items, ptr getelementptr (i8, ptr @items, i64 4), ptr getelementptr (i8, ptr @items, i64 0))
  ret i32 0
}

; ---- expected ----
; 15:3: done[lsplit]: split the loop in two where `%p` reaches `%middle`
;
; define void @f(ptr noundef %begin, ptr noundef %middle, ptr noundef %end) {
; entry:
;   %begin.address = ptrtoint ptr %begin to i64
;   %middle.address = ptrtoint ptr %middle to i64
;   %part1.due = icmp ult i64 %begin.address, %middle.address
;   %end.address = ptrtoint ptr %end to i64
;   %part1.stays = icmp ne i64 %begin.address, %end.address
;   %part1.runs = and i1 %part1.stays, %part1.due
;   %more.distance = sub i64 %end.address, %begin.address
;   %more.span = add i64 %more.distance, -1
;   %more.reach = udiv i64 %more.span, 4
;   %more.rest = urem i64 %more.distance, 4
;   %more.meets = icmp eq i64 %more.rest, 0
;   %more.reach.1 = select i1 %more.meets, i64 %more.reach, i64 4611686018427387903
;   %early.distance = sub i64 %middle.address, %begin.address
;   %early.span = add i64 %early.distance, -1
;   %early.reach = udiv i64 %early.span, 4
;   %part1.count.pick = icmp ult i64 %early.reach, %more.reach.1
;   %part1.count = select i1 %part1.count.pick, i64 %early.reach, i64 %more.reach.1
;   br i1 %part1.runs, label %head.part1, label %head.resume, !prof !0
;
; head.part1:
;   %p.part1 = phi ptr [ %begin, %entry ], [ %p.next.part1, %head.part1 ]
;   %part1.left = phi i64 [ %part1.count, %entry ], [ %part1.left.next, %head.part1 ]
;   %item.part1 = load i32, ptr %p.part1
;   call void @show(i8 76, i32 %item.part1)
;   %p.next.part1 = getelementptr inbounds i32, ptr %p.part1, i64 1
;   %part1.left.next = add i64 %part1.left, -1
;   %part1.more = icmp ne i64 %part1.left, 0
;   br i1 %part1.more, label %head.part1, label %head.resume, !prof !1
;
; head.resume:
;   %p.resume = phi ptr [ %begin, %entry ], [ %p.next.part1, %head.part1 ]
;   br label %head
; head:
;   %p = phi ptr [ %p.next, %body ], [ %p.resume, %head.resume ]
;   %more = icmp ne ptr %p, %end
;   br i1 %more, label %body, label %done
; body:
;   %item = load i32, ptr %p
;   call void @show(i8 72, i32 %item)
;   %p.next = getelementptr inbounds i32, ptr %p, i64 1
;   br label %head
; done:
;   ret void
; }
; !0 = !{!"branch_weights", i32 3, i32 1}
; !1 = !{!"branch_weights", i32 31, i32 1}
