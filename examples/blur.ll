; A three-point blur that treats the two ends of the array specially, and so tests for them at every element.
; `irlsp opt examples/blur.ll --passes lsplit --remarks` leaves a middle loop with neither test.

define void @blur(ptr noalias %out, ptr noalias %in, i64 noundef %n) noinline {
entry:
  %last = add nsw i64 %n, -1
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %store ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %done

body:
  %here = getelementptr inbounds i32, ptr %in, i64 %i
  %middle = load i32, ptr %here
  %has.left = icmp sgt i64 %i, 0
  br i1 %has.left, label %add.left, label %right

add.left:
  %before = getelementptr inbounds i32, ptr %here, i64 -1
  %left.item = load i32, ptr %before
  %with.left = add i32 %middle, %left.item
  br label %right

right:
  %partial = phi i32 [ %middle, %body ], [ %with.left, %add.left ]
  %has.right = icmp slt i64 %i, %last
  br i1 %has.right, label %add.right, label %store

add.right:
  %after = getelementptr inbounds i32, ptr %here, i64 1
  %right.item = load i32, ptr %after
  %with.right = add i32 %partial, %right.item
  br label %store

store:
  %sum = phi i32 [ %partial, %right ], [ %with.right, %add.right ]
  %target = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %sum, ptr %target
  %i.next = add nsw i64 %i, 1
  br label %loop

done:
  ret void
}

@a = global [2048 x i32] zeroinitializer
@b = global [2048 x i32] zeroinitializer
@format = constant [4 x i8] c"%u\0A\00"

declare i32 @printf(ptr, ...)

; Blurs 2,048 numbers back and forth, 400,000 times in all, and prints one of them.
define i32 @main() {
entry:
  store i32 1, ptr @a
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %round.next, %loop ]
  call void @blur(ptr @b, ptr @a, i64 2048)
  call void @blur(ptr @a, ptr @b, i64 2048)
  %round.next = add i32 %round, 1
  %more = icmp ult i32 %round.next, 200000
  br i1 %more, label %loop, label %done

done:
  %result = load i32, ptr @a
  call i32 (ptr, ...) @printf(ptr @format, i32 %result)
  ret i32 0
}
