; Only one way decides the branch. The `select` on a poison condition, whose result is then unused, stays a `select`.

define i32 @f(i1 %c, i32 %n) {
entry:
  %bit = shl i32 1, %n
  %odd = trunc i32 %bit to i1
  br i1 %c, label %arm, label %join
arm:
  call void @show(i32 1)
  br label %join
join:
  %skips = phi i1 [ true, %arm ], [ %odd, %entry ]
  %maybe = select i1 %odd, i32 2, i32 3
  %sum = add i32 %n, 1
  br i1 %skips, label %done, label %use
use:
  call void @show(i32 %maybe)
  br label %done
done:
  ret i32 %sum
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i1 true, i32 99)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i1 false, i32 0)
  call void @show(i32 %r1)
  %r2 = call i32 @f(i1 false, i32 1)
  call void @show(i32 %r2)
  ret i32 0
}

; ---- expected ----
; 10:3: done[dom]: led this edge on to `%done`
;
; define i32 @f(i1 %c, i32 %n) {
; entry:
;   %bit = shl i32 1, %n
;   %odd = trunc i32 %bit to i1
;   br i1 %c, label %arm, label %join
; arm:
;   call void @show(i32 1)
;   br label %join.thread
;
; join.thread:
;   %sum.thread = add i32 %n, 1
;   br label %done
; join:
;   %skips = phi i1 [ %odd, %entry ]
;   %maybe = select i1 %odd, i32 2, i32 3
;   %sum = add i32 %n, 1
;   br i1 %skips, label %done, label %use
; use:
;   call void @show(i32 %maybe)
;   br label %done
; done:
;   %sum.joined = phi i32 [ %sum.thread, %join.thread ], [ %sum, %join ], [ %sum, %use ]
;   ret i32 %sum.joined
; }
