; A phi lists a block once for each edge from it.
define i32 @f(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 0, label %first
    i32 1, label %first
    i32 2, label %second
    i32 3, label %third
  ]
first:
  br label %join
second:
  br label %first
third:
  br label %join
other:
  call void @show(i32 -1)
  br label %join
join:
  %r = phi i32 [ 10, %first ], [ 30, %third ], [ 40, %other ]
  ret i32 %r
}

define i32 @constant(i1 %c) {
entry:
  br i1 %c, label %choose, label %join
choose:
  call void @show(i32 -2)
  switch i32 2, label %join [
    i32 1, label %join
    i32 2, label %join
  ]
join:
  %r = phi i32 [ 5, %entry ], [ 6, %choose ], [ 6, %choose ], [ 6, %choose ]
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @f(i32 0)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i32 1)
  call void @show(i32 %r1)
  %r2 = call i32 @f(i32 2)
  call void @show(i32 %r2)
  %r3 = call i32 @f(i32 3)
  call void @show(i32 %r3)
  %r4 = call i32 @f(i32 4)
  call void @show(i32 %r4)
  %r5 = call i32 @constant(i1 false)
  call void @show(i32 %r5)
  %r6 = call i32 @constant(i1 true)
  call void @show(i32 %r6)
  ret i32 0
}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

; ---- expected ----
; 13:3: done[jump]: led the edge to `%first`, which only jumps, on to `%join`
; 4:3: done[jump]: led the edge to `%first`, which only jumps, on to `%join`
; 4:3: done[jump]: led the edge to `%first`, which only jumps, on to `%join`
; 4:3: done[jump]: led the edge to `%second`, which only jumps, on to `%join`
; 10:1: done[jump]: removed `%first`, which nothing reaches
; 12:1: done[jump]: removed `%second`, which nothing reaches
; 29:3: done[jump]: made this a jump to `%join`: its condition is constant
;
; define i32 @f(i32 %x) {
; entry:
;   switch i32 %x, label %other [
;     i32 0, label %join
;     i32 1, label %join
;     i32 2, label %join
;     i32 3, label %third
;   ]
; third:
;   br label %join
; other:
;   call void @show(i32 -1)
;   br label %join
; join:
;   %r = phi i32 [ 30, %third ], [ 40, %other ], [ 10, %entry ], [ 10, %entry ], [ 10, %entry ]
;   ret i32 %r
; }
;
; define i32 @constant(i1 %c) {
; entry:
;   br i1 %c, label %choose, label %join
; choose:
;   call void @show(i32 -2)
;   br label %join
; join:
;   %r = phi i32 [ 5, %entry ], [ 6, %choose ]
;   ret i32 %r
; }
