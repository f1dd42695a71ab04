; The counter with `nsw` is never negative. The one without it wraps.

define i32 @f(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %wraps = phi i8 [ 0, %entry ], [ %wraps.next, %loop ]
  %i.next = add nsw i32 %i, 1
  %wraps.next = add i8 %wraps, 100
  %negative = icmp slt i8 %wraps, 0
  br i1 %negative, label %done, label %loop
done:
  %rest = srem i32 %i, 3
  switch i32 %rest, label %other [ i32 2, label %two
                                   i32 3, label %never ]
two:
  ret i32 20
never:
  ret i32 30
other:
  ret i32 40
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i8 0)
  call void @show(i32 %r0)
  ret i32 0
}

; ---- expected ----
; 14:3: done[vrp]: made this `urem`, which the ranges of its operands allow
; 15:3: done[vrp]: removed the cases that the value cannot have
; 19:1: done[vrp]: removed `%never`, which nothing reaches
;
; define i32 @f(i8 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
;   %wraps = phi i8 [ 0, %entry ], [ %wraps.next, %loop ]
;   %i.next = add nsw i32 %i, 1
;   %wraps.next = add i8 %wraps, 100
;   %negative = icmp slt i8 %wraps, 0
;   br i1 %negative, label %done, label %loop
; done:
;   %rest = urem i32 %i, 3
;   switch i32 %rest, label %other [
;     i32 2, label %two
;   ]
; two:
;   ret i32 20
; other:
;   ret i32 40
; }
