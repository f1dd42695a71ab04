; Numbers must rise through the text, so moved blocks and their values get new ones.
define i32 @f(i32 %0) {
  %2 = icmp slt i32 %0, 0
  br i1 %2, label %5, label %3

3:                                                ; preds = %5, %1
  %4 = phi i32 [ %0, %1 ], [ %6, %5 ]
  ret i32 %4

5:                                                ; preds = %1
  %6 = sub i32 0, %0
  br label %3
}

define i32 @main() {
  %r0 = call i32 @f(i32 5)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i32 -5)
  call void @show(i32 %r1)
  ret i32 0
}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

; ---- expected ----
; 3:3: done[layout]: gave 2 of 3 blocks a new place
;
; define i32 @f(i32 %0) {
;   %2 = icmp slt i32 %0, 0
;   br i1 %2, label %3, label %5
;
; 3:                                                ; preds = %1
;   %4 = sub i32 0, %0
;   br label %5
;
; 5:                                                ; preds = %3, %1
;   %6 = phi i32 [ %0, %1 ], [ %4, %3 ]
;   ret i32 %6
; }
