; Another thread may write a caller's memory between two barriers. It cannot reach a slot or a `byval` copy.

define i32 @fence(ptr noalias %p) {
  store i32 1, ptr %p
  fence seq_cst
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @acquire(ptr noalias %p, ptr %lock) {
  store i32 1, ptr %p
  %held = load atomic i32, ptr %lock acquire, align 4
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @own(ptr byval(i32) %copy) {
  %slot = alloca i32
  store i32 1, ptr %slot
  store i32 2, ptr %copy
  fence seq_cst
  %one = load i32, ptr %slot
  %two = load i32, ptr %copy
  %r = add i32 %one, %two
  ret i32 %r
}

; ---- expected ----
; 22:3: done[fre]: replaced this load by `1`, which was stored there
; 23:3: done[fre]: replaced this load by `2`, which was stored there
;
; define i32 @own(ptr byval(i32) %copy) {
;   %slot = alloca i32
;   store i32 1, ptr %slot
;   store i32 2, ptr %copy
;   fence seq_cst
;   %r = add i32 1, 2
;   ret i32 %r
; }
