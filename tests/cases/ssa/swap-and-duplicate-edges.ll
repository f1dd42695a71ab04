; The slots exchange values each time round, and the loop has two edges back from one block.
define i32 @swap(i32 %n) {
entry:
  %a = alloca i32
  %b = alloca [4 x i8], align 4
  store i32 1, ptr %a
  store i32 2, ptr %b
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %less, %loop ], [ %less, %loop ], [ 0, %orphan ]
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  store i32 %y, ptr %a
  store i32 %x, ptr %b
  %less = sub i32 %left, 1
  switch i32 %less, label %loop [
    i32 0, label %done
    i32 1, label %loop
  ]
orphan:
  %z = load i32, ptr %a
  store i32 %z, ptr %b
  br label %loop
done:
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @swap(i32 1)
  call void @show(i32 %r0)
  %r1 = call i32 @swap(i32 2)
  call void @show(i32 %r1)
  %r2 = call i32 @swap(i32 3)
  call void @show(i32 %r2)
  ret i32 0
}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

; ---- expected ----
; 4:3: done[ssa]: promoted `%a`
; 5:3: done[ssa]: promoted `%b`
;
; define i32 @swap(i32 %n) {
; entry:
;   br label %loop
; loop:
;   %a = phi i32 [ 1, %entry ], [ %b, %loop ], [ %b, %loop ], [ undef, %orphan ]
;   %b = phi i32 [ 2, %entry ], [ %a, %loop ], [ %a, %loop ], [ undef, %orphan ]
;   %left = phi i32 [ %n, %entry ], [ %less, %loop ], [ %less, %loop ], [ 0, %orphan ]
;   %less = sub i32 %left, 1
;   switch i32 %less, label %loop [
;     i32 0, label %done
;     i32 1, label %loop
;   ]
; orphan:
;   br label %loop
; done:
;   ret i32 %b
; }
