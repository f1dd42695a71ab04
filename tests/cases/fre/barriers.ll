; Nothing here is redundant.

declare ptr @fresh() memory(none)
declare i32 @lanes() convergent memory(none)
declare i32 @setjmp(ptr) returns_twice
declare void @use(...)

define void @f(ptr %p, ptr %buffer) {
  %slot = alloca i32
  %watched = load volatile i32, ptr %p
  %watched.again = load volatile i32, ptr %p
  %before = load i32, ptr %p
  fence acquire
  %after = load i32, ptr %p
  %one = call noalias ptr @fresh()
  %other = call noalias ptr @fresh()
  %some = call i32 @lanes()
  %others = call i32 @lanes()
  store i32 1, ptr %slot
  call i32 @setjmp(ptr %buffer)
  %resumed = load i32, ptr %slot
  store i32 2, ptr %slot
  call void (...) @use(i32 %resumed)
  ret void
}

; Field 1 is at 4 or at 8, and the module does not say which.
define i64 @assumed.layout(ptr %p) {
  %field = getelementptr { i32, i64 }, ptr %p, i32 0, i32 1
  %bytes = getelementptr i8, ptr %p, i64 8
  store i64 1, ptr %field
  %r = load i64, ptr %bytes
  ret i64 %r
}

; ---- expected ----
; unchanged
