; Each function loads after a write that may or may not reach the location. Only those named `apart` lose the load.

@g = global [2 x i32] zeroinitializer
@kept = global ptr null

define i32 @parameters(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @apart.noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @overlap(ptr %p) {
  store i32 1, ptr %p
  %last = getelementptr i8, ptr %p, i64 3
  store i8 2, ptr %last
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @apart.neighbours(ptr %p, i64 %i) {
  %here = getelementptr i32, ptr %p, i64 %i
  %j = add i64 %i, 1
  %next = getelementptr i32, ptr %p, i64 %j
  store i32 1, ptr %here
  store i32 2, ptr %next
  %r = load i32, ptr %here
  ret i32 %r
}

define void @poke() {
  %p = load ptr, ptr @kept
  store i32 2, ptr %p
  ret void
}

define i32 @escaped() {
  %slot = alloca i32
  store ptr %slot, ptr @kept
  store i32 1, ptr %slot
  call void @poke()
  %r = load i32, ptr %slot
  ret i32 %r
}

define i32 @apart.hidden() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @show(i32 0)
  %r = load i32, ptr %slot
  ret i32 %r
}

define i32 @selected(i1 %c, ptr %q) {
  %slot = alloca i32
  %either = select i1 %c, ptr %slot, ptr %q
  store i32 1, ptr %slot
  store i32 2, ptr %either
  %r = load i32, ptr %slot
  ret i32 %r
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @parameters(ptr @g, ptr @g)
  call void @show(i32 %r0)
  %r1 = call i32 @apart.noalias(ptr @g, ptr @kept)
  call void @show(i32 %r1)
  %r2 = call i32 @overlap(ptr @g)
  call void @show(i32 %r2)
  %r3 = call i32 @apart.neighbours(ptr @g, i64 0)
  call void @show(i32 %r3)
  %r4 = call i32 @escaped()
  call void @show(i32 %r4)
  %r5 = call i32 @apart.hidden()
  call void @show(i32 %r5)
  %r6 = call i32 @selected(i1 true, ptr @g)
  call void @show(i32 %r6)
  ret i32 0
}

; ---- expected ----
; 16:3: done[fre]: replaced this load by `1`, which was stored there
; 34:3: done[fre]: replaced this load by `1`, which was stored there
; 57:3: done[fre]: replaced this load by `1`, which was stored there
;
; define i32 @apart.noalias(ptr noalias %p, ptr %q) {
;   store i32 1, ptr %p
;   store i32 2, ptr %q
;   ret i32 1
; }
;
; define i32 @apart.neighbours(ptr %p, i64 %i) {
;   %here = getelementptr i32, ptr %p, i64 %i
;   %j = add i64 %i, 1
;   %next = getelementptr i32, ptr %p, i64 %j
;   store i32 1, ptr %here
;   store i32 2, ptr %next
;   ret i32 1
; }
;
; define i32 @apart.hidden() {
;   %slot = alloca i32
;   store i32 1, ptr %slot
;   call void @show(i32 0)
;   ret i32 1
; }
