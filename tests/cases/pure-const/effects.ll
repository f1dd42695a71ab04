@count = global i32 0
@table = constant [2 x i32] [i32 1, i32 2]

declare void @exit(i32) nounwind noreturn memory(readwrite)

; It calls a function that is further down, and so goes second.
define i32 @reads_global() {
  %value = call i32 @reads_argument(ptr @count)
  ret i32 %value
}

define i32 @reads_argument(ptr %p) {
  %value = load i32, ptr %p
  ret i32 %value
}

define i32 @own_slot() #0 {
  %slot = alloca i32
  %first = load i32, ptr @table
  store i32 %first, ptr %slot
  %value = call i32 @reads_argument(ptr %slot)
  ret i32 %value
}

; The recursion hands on a pointer that is no argument.
define void @clears(ptr %p, i1 %again) {
entry:
  store i32 0, ptr %p
  br i1 %again, label %recurse, label %done
recurse:
  call void @clears(ptr @count, i1 false)
  br label %done
done:
  ret void
}

define void @fails() {
  call void @exit(i32 1)
  unreachable
}

define i32 @watches(ptr %p) {
  %value = load volatile i32, ptr %p
  ret i32 %value
}

define linkonce_odr void @copy() {
  ret void
}

attributes #0 = { noinline memory(read) }

; ---- expected ----
; 13:3: done[pure-const]: found that it is `nounwind willreturn memory(argmem: read)`
; 27:1: done[pure-const]: found that it is `nounwind memory(write, inaccessiblemem: none)`
; 38:3: done[pure-const]: found that it is `nounwind noreturn memory(readwrite, argmem: none)`
; 43:3: done[pure-const]: found that it is `nounwind`
; 48:3: missed[pure-const]: it is `linkonce_odr`, so the linker may choose another body
; 8:3: done[pure-const]: found that it is `nounwind willreturn memory(read, argmem: none, inaccessiblemem: none)`
; 18:3: done[pure-const]: found that it is `nounwind willreturn memory(none)`
;
; define i32 @reads_global() nounwind willreturn memory(read, argmem: none, inaccessiblemem: none) {
;   %value = call i32 @reads_argument(ptr @count)
;   ret i32 %value
; }
;
; define i32 @reads_argument(ptr %p) nounwind willreturn memory(argmem: read) {
;   %value = load i32, ptr %p
;   ret i32 %value
; }
;
; define i32 @own_slot() nounwind willreturn memory(none) noinline {
;   %slot = alloca i32
;   %first = load i32, ptr @table
;   store i32 %first, ptr %slot
;   %value = call i32 @reads_argument(ptr %slot)
;   ret i32 %value
; }
;
; define void @clears(ptr %p, i1 %again) nounwind memory(write, inaccessiblemem: none) {
; entry:
;   store i32 0, ptr %p
;   br i1 %again, label %recurse, label %done
; recurse:
;   call void @clears(ptr @count, i1 false)
;   br label %done
; done:
;   ret void
; }
;
; define void @fails() nounwind noreturn memory(readwrite, argmem: none) {
;   call void @exit(i32 1)
;   unreachable
; }
;
; define i32 @watches(ptr %p) nounwind {
;   %value = load volatile i32, ptr %p
;   ret i32 %value
; }
