@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

; The phi that decides the last branch is one block further up.
define i32 @f(i1 %a, i1 %b, i32 %x) {
entry:
  br i1 %a, label %set, label %join
set:
  br label %join
join:
  %flag = phi i32 [ 1, %set ], [ %x, %entry ]
  %twice = shl i32 %flag, 1
  br i1 %b, label %test, label %aside
test:
  %two = icmp eq i32 %twice, 2
  br i1 %two, label %yes, label %aside
yes:
  ret i32 7
aside:
  ret i32 %twice
}

define i32 @main() {
  %r0 = call i32 @f(i1 1, i1 1, i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r0)
  %r1 = call i32 @f(i1 1, i1 0, i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r1)
  %r2 = call i32 @f(i1 0, i1 1, i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r2)
  %r3 = call i32 @f(i1 0, i1 1, i32 1)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r3)
  ret i32 0
}

; ---- expected ----
; 9:3: done[dom]: led this edge on to `%yes`
;
; define i32 @f(i1 %a, i1 %b, i32 %x) {
; entry:
;   br i1 %a, label %set, label %join
; set:
;   br label %join.thread
;
; join.thread:
;   %twice.thread = shl i32 1, 1
;   br i1 %b, label %test.thread, label %aside
;
; test.thread:
;   br label %yes
; join:
;   %flag = phi i32 [ %x, %entry ]
;   %twice = shl i32 %flag, 1
;   br i1 %b, label %test, label %aside
; test:
;   %two = icmp eq i32 %twice, 2
;   br i1 %two, label %yes, label %aside
; yes:
;   ret i32 7
; aside:
;   %twice.joined = phi i32 [ %twice.thread, %join.thread ], [ %twice, %join ], [ %twice, %test ]
;   ret i32 %twice.joined
; }
