; The first branch decides nothing. The second chooses a phi's value, and the loop may be endless.

define i32 @f(i32 %x, i1 %c) {
entry:
  br i1 %c, label %idle, label %choice
idle:
  %unused = add i32 %x, 1
  br label %choice
choice:
  br i1 %c, label %arm, label %loop
arm:
  br label %loop
loop:
  %r = phi i32 [ 1, %choice ], [ 2, %arm ], [ %r, %loop ]
  %again = icmp eq i32 %x, 0
  br i1 %again, label %loop, label %done
done:
  ret i32 %r
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i32 1, i1 true)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i32 1, i1 false)
  call void @show(i32 %r1)
  ret i32 0
}

; ---- expected ----
; 7:3: done[cddce]: removed `%unused`, which nothing needs
; 5:3: done[cddce]: made this a jump to `%choice`: nothing depends on its choice
; 6:1: done[cddce]: removed `%idle`, which nothing reaches
;
; define i32 @f(i32 %x, i1 %c) {
; entry:
;   br label %choice
; choice:
;   br i1 %c, label %arm, label %loop
; arm:
;   br label %loop
; loop:
;   %r = phi i32 [ 1, %choice ], [ 2, %arm ], [ %r, %loop ]
;   %again = icmp eq i32 %x, 0
;   br i1 %again, label %loop, label %done
; done:
;   ret i32 %r
; }
