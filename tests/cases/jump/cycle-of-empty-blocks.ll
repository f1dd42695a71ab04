; Forwarding ends, and the endless loop survives, though it has two ways in.
define i32 @f(i32 %x) {
entry:
  switch i32 %x, label %done [
    i32 1, label %a
    i32 2, label %b
  ]
a:
  br label %b
b:
  br label %c
c:
  br label %a
done:
  ret i32 7
}

define i32 @main() {
  %r0 = call i32 @f(i32 0)
  call void @show(i32 %r0)
  ret i32 0
}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

; ---- expected ----
; 12:1: done[jump]: merged `%c` into `%b`
; 4:3: done[jump]: led the edge to `%b`, which only jumps, on to `%a`
; 10:1: done[jump]: removed `%b`, which nothing reaches
;
; define i32 @f(i32 %x) {
; entry:
;   switch i32 %x, label %done [
;     i32 1, label %a
;     i32 2, label %a
;   ]
; a:
;   br label %a
; done:
;   ret i32 7
; }
