declare i32 @borrow(ptr nocapture)
declare i32 @work(ptr)

define i32 @lent_before(ptr %p) {
  %slot = alloca i32
  call i32 @borrow(ptr %slot)
  %r = call i32 @work(ptr %p)
  ret i32 %r
}

define i32 @escaped(ptr %p) {
  %slot = alloca i32
  store ptr %slot, ptr %p
  %r = call i32 @work(ptr %p)
  ret i32 %r
}

define i32 @given(ptr %p) {
  %slot = alloca i32
  %r = call i32 @work(ptr nocapture %slot)
  ret i32 %r
}

define i32 @disabled(ptr %p) "disable-tail-calls"="true" {
  %r = call i32 @work(ptr %p)
  ret i32 %r
}

define i32 @copied(ptr byval(i32) %p) {
  %r = call i32 @work(ptr %p)
  ret i32 %r
}

; ---- expected ----
; 7:3: done[tailc]: marked this as a tail call
; 14:3: missed[tailc]: this is no tail call: the address of a stack slot escapes
; 20:3: missed[tailc]: this is no tail call: it may be given a stack slot
; 25:3: missed[tailc]: this is no tail call: the function has "disable-tail-calls"
; 30:3: missed[tailc]: this is no tail call: the function needs its frame
;
; define i32 @lent_before(ptr %p) {
;   %slot = alloca i32
;   call i32 @borrow(ptr %slot)
;   %r = tail call i32 @work(ptr %p)
;   ret i32 %r
; }
