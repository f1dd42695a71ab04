; Only the counter that cannot wrap is widened.

define i32 @f(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ -2, %entry ], [ %i.next, %loop ]
  %j = phi i8 [ 126, %entry ], [ %j.next, %loop ]
  %ahead = add nsw i8 %i, %n
  %i.index = sext i8 %ahead to i64
  %j.index = sext i8 %j to i64
  %product = mul i64 %i.index, %j.index
  %r = trunc i64 %product to i32
  call void @show(i32 %r)
  %i.next = add nsw i8 %i, 1
  %j.next = add i8 %j, 1
  %more = icmp slt i8 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %last = sext i8 %i to i32
  ret i32 %last
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i8 3)
  call void @show(i32 %r0)
  ret i32 0
}

; ---- expected ----
; 7:3: done[ivcanon]: widened this counter to `i64`
;
; define i32 @f(i8 %n) {
; entry:
;   %n.wide = sext i8 %n to i64
;   br label %loop
; loop:
;   %i.wide = phi i64 [ -2, %entry ], [ %i.next.wide, %loop ]
;   %j = phi i8 [ 126, %entry ], [ %j.next, %loop ]
;   %i = trunc i64 %i.wide to i8
;   %ahead.wide = add nsw i64 %i.wide, %n.wide
;   %j.index = sext i8 %j to i64
;   %product = mul i64 %ahead.wide, %j.index
;   %r = trunc i64 %product to i32
;   call void @show(i32 %r)
;   %i.next.wide = add nsw i64 %i.wide, 1
;   %j.next = add i8 %j, 1
;   %more = icmp slt i64 %i.next.wide, %n.wide
;   br i1 %more, label %loop, label %done
; done:
;   %last = sext i8 %i to i32
;   ret i32 %last
; }
