; Once %pointer is promoted, the address of %target no longer escapes.
define i32 @f() {
  %target = alloca i32
  %pointer = alloca ptr
  store i32 1, ptr %target
  store ptr %target, ptr %pointer
  %p = load ptr, ptr %pointer
  store i32 2, ptr %p
  %r = load i32, ptr %target
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @f()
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
; 3:3: done[ssa]: promoted `%target`
; 4:3: done[ssa]: promoted `%pointer`
;
; define i32 @f() {
;   ret i32 2
; }
