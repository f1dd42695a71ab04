declare void @escape(ptr)
declare i32 @setjmp(ptr) returns_twice

define void @f(ptr %out) {
  %passed = alloca i32
  %stored = alloca i32
  %watched = alloca i32
  %shared = alloca i32
  %punned = alloca i32
  call void @escape(ptr %passed)
  store ptr %stored, ptr %out
  store volatile i32 1, ptr %watched
  store atomic i32 1, ptr %shared seq_cst, align 4
  store i32 1, ptr %punned
  %low = load i8, ptr %punned
  ret void
}

define i32 @jumps_back(ptr %buffer) {
entry:
  %state = alloca i32
  store i32 1, ptr %state
  %again = call i32 @setjmp(ptr %buffer)
  %seen = load i32, ptr %state
  store i32 2, ptr %state
  call void @escape(ptr %buffer)
  ret i32 %seen
}

; ---- expected ----
; 5:3: missed[ssa]: `%passed` stays in memory: its address is used by `call`
; 6:3: missed[ssa]: `%stored` stays in memory: its address is stored
; 7:3: missed[ssa]: `%watched` stays in memory: it has a `volatile` access
; 8:3: missed[ssa]: `%shared` stays in memory: it has an atomic access
; 9:3: missed[ssa]: `%punned` stays in memory: it is accessed both as `i32` and as `i8`
; 21:3: missed[ssa]: `%state` stays in memory: it may be read after a `returns_twice` call returns again
; unchanged
