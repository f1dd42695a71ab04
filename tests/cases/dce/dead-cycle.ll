; %total and %added use each other, and nothing else does.
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %added, %loop ]
  %added = add i32 %total, %i
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

define i32 @main() {
  %r0 = call i32 @f(i32 3)
  call void @show(i32 %r0)
  ret i32 0
}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

; ---- expected ----
; 7:3: done[dce]: removed `%total`, which nothing needs
; 8:3: done[dce]: removed `%added`, which nothing needs
;
; define i32 @f(i32 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
;   %next = add i32 %i, 1
;   %more = icmp slt i32 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret i32 %next
; }
