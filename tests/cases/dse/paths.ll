; A store goes only if every path writes it again.

@g = global i32 0
@cells = global [4 x i32] zeroinitializer

define i32 @both.arms(i1 %c) {
entry:
  store i32 1, ptr @g
  br i1 %c, label %yes, label %no
yes:
  store i32 2, ptr @g
  br label %join
no:
  store i32 3, ptr @g
  br label %join
join:
  %r = load i32, ptr @g
  ret i32 %r
}

define i32 @one.arm(i1 %c) {
entry:
  store i32 4, ptr @g
  br i1 %c, label %yes, label %join
yes:
  store i32 5, ptr @g
  br label %join
join:
  %r = load i32, ptr @g
  ret i32 %r
}

define i32 @partly() {
  store i32 -1, ptr @g
  store i8 0, ptr @g
  %r = load i32, ptr @g
  ret i32 %r
}

define i32 @moving.address() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %j, %loop ]
  %cell = getelementptr i32, ptr @cells, i64 %i
  store i32 6, ptr %cell
  %j = add i64 %i, 1
  %more = icmp ult i64 %j, 4
  br i1 %more, label %loop, label %done
done:
  store i32 7, ptr %cell
  %r = load i32, ptr @cells
  ret i32 %r
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @both.arms(i1 true)
  call void @show(i32 %r0)
  %r1 = call i32 @one.arm(i1 false)
  call void @show(i32 %r1)
  %r2 = call i32 @partly()
  call void @show(i32 %r2)
  %r3 = call i32 @moving.address()
  call void @show(i32 %r3)
  ret i32 0
}

; ---- expected ----
; 8:3: done[dse]: removed this write: its bytes are written again or end before they are read
;
; define i32 @both.arms(i1 %c) {
; entry:
;   br i1 %c, label %yes, label %no
; yes:
;   store i32 2, ptr @g
;   br label %join
; no:
;   store i32 3, ptr @g
;   br label %join
; join:
;   %r = load i32, ptr @g
;   ret i32 %r
; }
