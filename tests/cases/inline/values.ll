; One block, several returns, a slot, and a `tail` call that now sees the caller's slot.
declare i32 @puts(ptr)

define internal i32 @twice(i32 %x) {
  %sum = add nsw i32 %x, %x
  ret i32 %sum
}

define i32 @clamp(i32 %x) {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot
  %low = icmp slt i32 %x, 0
  br i1 %low, label %zero, label %same
zero:
  ret i32 0
same:
  %kept = load i32, ptr %slot
  ret i32 %kept
}

define void @say(ptr %text) {
  %length = tail call i32 @puts(ptr %text)
  ret void
}

define i32 @main() {
entry:
  %text = alloca i16
  store i16 65, ptr %text
  call void @say(ptr %text)
  ; This comment stays.
  %a = call i32 @twice(i32 21)
  %b = call i32 @clamp(i32 %a)
  %c = call i32 @clamp(i32 -5)
  %result = add i32 %b, %c
  ret i32 %result
}

; ---- expected ----
; 31:3: done[inline]: inlined `@say`, at a cost of 0
; 33:3: done[inline]: inlined `@twice`, at a cost of -6
; 34:3: done[inline]: inlined `@clamp`, at a cost of -4
; 35:3: done[inline]: inlined `@clamp`, at a cost of -6
;
; define i32 @main() {
; entry:
;   %slot = alloca i32
;   %slot.1 = alloca i32
;   %text = alloca i16
;   store i16 65, ptr %text
;   %length = call i32 @puts(ptr %text)
;   ; This comment stays.
;   %sum = add nsw i32 21, 21
;   br label %clamp.entry
;
; clamp.entry:
;   store i32 %sum, ptr %slot
;   %low = icmp slt i32 %sum, 0
;   br i1 %low, label %clamp.zero, label %clamp.same
;
; clamp.zero:
;   br label %clamp.exit
;
; clamp.same:
;   %kept = load i32, ptr %slot
;   br label %clamp.exit
;
; clamp.exit:
;   %b = phi i32 [ %kept, %clamp.same ], [ 0, %clamp.zero ]
;   br label %clamp.entry.1
;
; clamp.entry.1:
;   store i32 -5, ptr %slot.1
;   %low.1 = icmp slt i32 -5, 0
;   br i1 %low.1, label %clamp.zero.1, label %clamp.same.1
;
; clamp.zero.1:
;   br label %clamp.exit.1
;
; clamp.same.1:
;   %kept.1 = load i32, ptr %slot.1
;   br label %clamp.exit.1
;
; clamp.exit.1:
;   %c = phi i32 [ %kept.1, %clamp.same.1 ], [ 0, %clamp.zero.1 ]
;   %result = add i32 %b, %c
;   ret i32 %result
; }
