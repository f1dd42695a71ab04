; %entry reaches %join directly and through an empty block, and the phi takes another value on each.
define i32 @differ(i1 %c) {
entry:
  br i1 %c, label %empty, label %join
empty:
  br label %join
join:
  %r = phi i32 [ 1, %empty ], [ 2, %entry ]
  ret i32 %r
}

define i32 @agree(i1 %c) {
entry:
  br i1 %c, label %empty, label %join
empty:
  ; This comment outlives its block.
  br label %join
join:
  %r = phi i32 [ 3, %empty ], [ 3, %entry ]
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @differ(i1 true)
  call void @show(i32 %r0)
  %r1 = call i32 @differ(i1 false)
  call void @show(i32 %r1)
  %r2 = call i32 @agree(i1 true)
  call void @show(i32 %r2)
  %r3 = call i32 @agree(i1 false)
  call void @show(i32 %r3)
  ret i32 0
}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

; ---- expected ----
; 14:3: done[jump]: led the edge to `%empty`, which only jumps, on to `%join`
; 14:3: done[jump]: made this a jump to `%join`: it has no other target
; 15:1: done[jump]: removed `%empty`, which nothing reaches
; 18:1: done[jump]: merged `%join` into `%entry`
;
; define i32 @agree(i1 %c) {
; entry:
;   ; This comment outlives its block.
;   ret i32 3
; }
