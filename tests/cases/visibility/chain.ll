target triple = "x86_64-unknown-linux-gnu"

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

; Once the load of `@pointer` is folded, nothing else holds the address of `@target`.
@target = internal global i32 7
@pointer = internal global ptr @target
@pair = internal global [2 x i32] [i32 1, i32 2]
@flag = internal global i32 0
@log = internal global i32 0

define i32 @main() {
  %at = load ptr, ptr @pointer
  %seven = load i32, ptr %at
  store i32 0, ptr @flag
  store i32 %seven, ptr @log
  store i32 5, ptr @pair
  %five = load i32, ptr @pair
  %two = load i32, ptr getelementptr (i8, ptr @pair, i64 4)
  %zero = load i32, ptr @flag
  %a = add i32 %seven, %five
  %b = add i32 %two, %zero
  %sum = mul i32 %a, %b
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}

; ---- expected ----
; 8:1: done[visibility]: made `@pointer` a constant: nothing writes it
; 14:3: done[visibility]: this loads `@target`: nothing changes these bytes
; 20:3: done[visibility]: this loads `2`: nothing changes these bytes
; 21:3: done[visibility]: this loads `0`: nothing changes these bytes
; 16:3: done[visibility]: removed this write: these bytes always have this value
; 17:3: done[visibility]: removed this write: nothing reads these bytes
; 23:3: done[visibility]: `%b` is always `2`
; 7:1: done[visibility]: made `@target` a constant: nothing writes it
; 15:3: done[visibility]: this loads `7`: nothing changes these bytes
; @target = internal constant i32 7
; @pointer = internal constant ptr @target
;
; define i32 @main() {
;   store i32 5, ptr @pair
;   %five = load i32, ptr @pair
;   %a = add i32 7, %five
;   %sum = mul i32 %a, 2
;   call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
;   ret i32 0
; }
