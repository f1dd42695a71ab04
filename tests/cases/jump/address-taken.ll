; An empty block whose address is taken stays, and its `blockaddress` follows its new number.
@targets = constant [2 x ptr] [ptr blockaddress(@f, %4), ptr blockaddress(@f, %5)]

define i32 @f(i32 %index) {
  br label %1
1:
  %2 = getelementptr ptr, ptr @targets, i32 %index
  %3 = load ptr, ptr %2
  indirectbr ptr %3, [label %4, label %5]
4:
  br label %6
5:
  call void @show(i32 -1)
  br label %6
6:
  %7 = phi i32 [ 1, %4 ], [ 2, %5 ]
  ret i32 %7
}

@label = constant ptr blockaddress(@unreached, %named)

define void @unreached() {
entry:
  ret void
named:
  br label %after
after:
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i32 0)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i32 1)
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
; 6:1: done[jump]: merged `%1` into `%0`
; @targets = constant [2 x ptr] [ptr blockaddress(@f, %3), ptr blockaddress(@f, %4)]
;
; define i32 @f(i32 %index) {
;   %1 = getelementptr ptr, ptr @targets, i32 %index
;   %2 = load ptr, ptr %1
;   indirectbr ptr %2, [label %3, label %4]
; 3:
;   br label %5
; 4:
;   call void @show(i32 -1)
;   br label %5
; 5:
;   %6 = phi i32 [ 1, %3 ], [ 2, %4 ]
;   ret i32 %6
; }
