target triple = "x86_64-unknown-linux-gnu"

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@pair = internal global [2 x i32] zeroinitializer
@llvm.global_ctors = appending global [4 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 300, ptr @late, ptr null }, { i32, ptr, ptr } { i32 200, ptr @show, ptr null }, { i32, ptr, ptr } { i32 150, ptr @early, ptr null }, { i32, ptr, ptr } { i32 400, ptr @idle, ptr null }]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @idle, ptr null }, { i32, ptr, ptr } { i32 300, ptr @late, ptr null }]

define internal void @early() {
  store i32 1, ptr getelementptr (i8, ptr @pair, i64 4)
  ret void
}

define internal void @late() {
  store i32 2, ptr getelementptr (i8, ptr @pair, i64 4)
  ret void
}

define internal void @idle() {
  ret void
}

define internal void @show() {
  %x = load i32, ptr getelementptr (i8, ptr @pair, i64 4)
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  call void @show()
  ret i32 0
}

; ---- expected ----
; 9:22: done[cdtor]: `@early` no longer runs: its stores are initial values now
; 23:22: missed[cdtor]: `@show` still runs: it, or one before it, does more than store constants
; 14:22: missed[cdtor]: `@late` still runs: it, or one before it, does more than store constants
; 19:22: done[cdtor]: `@idle` no longer runs: it does nothing
; 19:22: done[cdtor]: `@idle` no longer runs: it does nothing
; 14:22: missed[cdtor]: `@late` still runs: it, or one before it, does more than store constants
; @pair = internal global [2 x i32] [i32 0, i32 1]
; @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 300, ptr @late, ptr null }, { i32, ptr, ptr } { i32 200, ptr @show, ptr null }]
; @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 300, ptr @late, ptr null }]
