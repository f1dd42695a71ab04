; The invariant terms come together, and the sum loses its `nsw`: `%a + %b` alone overflows.

define i32 @f(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ -9, %entry ], [ %next, %loop ]
  %first = add nsw i32 %i, %a
  %sum = add nsw i32 %first, %b
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, -7
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i32 2147483647, i32 5)
  call void @show(i32 %r0)
  ret i32 0
}

; ---- expected ----
; 9:3: done[reassoc]: reassociated this: what the loop does not change is now together
;
; define i32 @f(i32 %a, i32 %b) {
; entry:
;   br label %loop
; loop:
;   %i = phi i32 [ -9, %entry ], [ %next, %loop ]
;   %sum.part = add i32 %a, %b
;   %sum = add i32 %sum.part, %i
;   %next = add i32 %i, 1
;   %more = icmp slt i32 %next, -7
;   br i1 %more, label %loop, label %done
; done:
;   ret i32 %sum
; }
