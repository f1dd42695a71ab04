; A callee that is given no pointer may still reach a parameter's memory, through a copy of its address.

@held = global ptr null

declare void @poke()
declare i32 @peek() memory(read)

define void @writes(ptr %p) {
  store ptr %p, ptr @held
  call void @poke()
  ret void
}

define i32 @reads(ptr %p) {
  store ptr %p, ptr @held
  %v = call i32 @peek()
  ret i32 %v
}

; ---- expected ----
; 15:3: done[pure-const]: found that it is `memory(readwrite, argmem: read, inaccessiblemem: read)`
;
; define i32 @reads(ptr %p) memory(readwrite, argmem: read, inaccessiblemem: read) {
;   store ptr %p, ptr @held
;   %v = call i32 @peek()
;   ret i32 %v
; }
