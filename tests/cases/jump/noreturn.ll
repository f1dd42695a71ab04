declare void @exit(i32) noreturn

define i32 @f(i1 %stop) {
entry:
  br i1 %stop, label %leave, label %join
leave:
  call void @exit(i32 3)
  %never = add i32 1, 2
  br label %join
join:
  %r = phi i32 [ %never, %leave ], [ 4, %entry ]
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @f(i1 false)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i1 true)
  call void @show(i32 %r1)
  ret i32 0
}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

; ---- expected ----
; 7:3: done[jump]: ended the block after this `noreturn` call
;
; define i32 @f(i1 %stop) {
; entry:
;   br i1 %stop, label %leave, label %join
; leave:
;   call void @exit(i32 3)
;   unreachable
; join:
;   %r = phi i32 [ 4, %entry ]
;   ret i32 %r
; }
