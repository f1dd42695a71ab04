; Counts the steps of a Collatz sequence, written as a simple front end would write it.
; Try the passes `ssa`, `jump` and `layout` on @steps: these comments stay.

@format = private constant [19 x i8] c"%ld takes %d steps\00"
@newline = private constant [1 x i8] zeroinitializer

define i32 @steps(i64 %start) {
entry:
  %n = alloca i64
  %count = alloca i32
  store i64 %start, ptr %n
  store i32 0, ptr %count
  br label %test

test:
  %current = load i64, ptr %n
  %more = icmp ne i64 %current, 1
  br i1 %more, label %body, label %done

body:
  ; Halve an even number; triple an odd one and add 1.
  %low = and i64 %current, 1
  %is.even = icmp eq i64 %low, 0
  br i1 %is.even, label %even, label %odd

even:
  %half = lshr i64 %current, 1
  store i64 %half, ptr %n
  br label %joined

odd:
  %triple = mul i64 %current, 3
  %next = add i64 %triple, 1
  store i64 %next, ptr %n
  br label %joined

joined:
  br label %step

step:
  %so.far = load i32, ptr %count
  %one.more = add nsw i32 %so.far, 1
  store i32 %one.more, ptr %count
  br label %test

done:
  %result = load i32, ptr %count
  ret i32 %result
}

define i32 @main() {
  %steps = call i32 @steps(i64 27)
  call i32 (ptr, ...) @printf(ptr @format, i64 27, i32 %steps)
  call i32 @puts(ptr @newline)
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
