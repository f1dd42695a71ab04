; Each folded branch makes the next one constant.
define i32 @f() {
entry:
  br i1 false, label %never, label %first
never:
  call void @show(i32 -1)
  br i1 true, label %never, label %first
first:
  %k = phi i32 [ 1, %never ], [ 2, %entry ]
  switch i32 %k, label %one [ i32 2, label %two ]
one:
  ret i32 10
two:
  ret i32 20
}

define i32 @main() {
  %r0 = call i32 @f()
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
; 4:3: done[jump]: made this a jump to `%first`: its condition is constant
; 5:1: done[jump]: removed `%never`, which nothing reaches
; 8:1: done[jump]: merged `%first` into `%entry`
; 10:3: done[jump]: made this a jump to `%two`: its condition is constant
; 13:1: done[jump]: merged `%two` into `%entry`
; 11:1: done[jump]: removed `%one`, which nothing reaches
;
; define i32 @f() {
; entry:
;   ret i32 20
; }
