; `%early` would pass a store, and `%scale` would enter the loop: it stops before it.

@g = global i32 7

define i32 @f(i32 %x, i1 %c) {
entry:
  %early = load i32, ptr @g
  store i32 %x, ptr @g
  %late = load i32, ptr @g
  %scale = mul i32 %x, 3
  br i1 %c, label %before, label %away
before:
  br label %loop
loop:
  %sum = phi i32 [ %early, %before ], [ %next, %loop ]
  %next = add i32 %sum, %scale
  %more = icmp slt i32 %next, 20
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
away:
  ret i32 %late
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i32 2, i1 true)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i32 5, i1 false)
  call void @show(i32 %r1)
  ret i32 0
}

; ---- expected ----
; 10:3: done[sink]: moved this into `%before`, above all its uses
; 9:3: done[sink]: moved this into `%away`, above all its uses
;
; define i32 @f(i32 %x, i1 %c) {
; entry:
;   %early = load i32, ptr @g
;   store i32 %x, ptr @g
;   br i1 %c, label %before, label %away
; before:
;   %scale = mul i32 %x, 3
;   br label %loop
; loop:
;   %sum = phi i32 [ %early, %before ], [ %next, %loop ]
;   %next = add i32 %sum, %scale
;   %more = icmp slt i32 %next, 20
;   br i1 %more, label %loop, label %done
; done:
;   ret i32 %next
; away:
;   %late = load i32, ptr @g
;   ret i32 %late
; }
