; The loop runs once although the bound is below the start, and the distance to the bound needs all 8 bits.

define i32 @f(i8 %start, i8 %end) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %count.next, %loop ]
  %count.next = add i32 %count, 5
  %next = add nsw i8 %i, 3
  %more = icmp slt i8 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret i32 %count.next
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i8 5, i8 0)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i8 -128, i8 127)
  call void @show(i32 %r1)
  %r2 = call i32 @f(i8 0, i8 9)
  call void @show(i32 %r2)
  %r3 = call i32 @f(i8 0, i8 10)
  call void @show(i32 %r3)
  ret i32 0
}

; ---- expected ----
; 9:3: done[scev-cprop]: computed the value that this has after the loop
;
; define i32 @f(i8 %start, i8 %end) {
; entry:
;   %count.1 = sub i8 %end, %start
;   %count.2 = add i8 %count.1, -4
;   %count.3 = udiv i8 %count.2, 3
;   %count.4 = add i8 %count.3, 1
;   %count.5 = add i8 %start, 3
;   %count.any = icmp slt i8 %count.5, %end
;   %count.6 = select i1 %count.any, i8 %count.4, i8 0
;   %count.wide = zext i8 %count.6 to i32
;   %count.next.final = mul i32 %count.wide, 5
;   %count.next.final.1 = add i32 5, %count.next.final
;   br label %loop
; loop:
;   %i = phi i8 [ %start, %entry ], [ %next, %loop ]
;   %count = phi i32 [ 0, %entry ], [ %count.next, %loop ]
;   %count.next = add i32 %count, 5
;   %next = add nsw i8 %i, 3
;   %more = icmp slt i8 %next, %end
;   br i1 %more, label %loop, label %done
; done:
;   ret i32 %count.next.final.1
; }
