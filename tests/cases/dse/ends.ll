; A slot ends with the function. Other memory can be seen after a return or an unwinding.

declare void @may.throw() memory(none)
declare void @read(ptr)

define void @f(ptr %p) {
  %slot = alloca i32
  %unread = alloca [9 x i32]
  store i32 1, ptr %unread
  store i32 2, ptr %slot
  call void @read(ptr %slot)
  store i32 3, ptr %slot
  store i32 4, ptr %p
  call void @may.throw()
  store volatile i32 5, ptr %p
  store i32 6, ptr %p
  ret void
}

define void @endless(ptr %p) {
entry:
  br label %loop
loop:
  store i32 1, ptr %p
  br label %loop
}

; ---- expected ----
; 9:3: done[dse]: removed this write: nothing reads its slot
; 12:3: done[dse]: removed this write: its bytes are written again or end before they are read
;
; define void @f(ptr %p) {
;   %slot = alloca i32
;   store i32 2, ptr %slot
;   call void @read(ptr %slot)
;   store i32 4, ptr %p
;   call void @may.throw()
;   store volatile i32 5, ptr %p
;   store i32 6, ptr %p
;   ret void
; }
