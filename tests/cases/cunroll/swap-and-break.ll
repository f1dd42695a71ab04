; The phis exchange their values, a second exit stays in each copy, and each copy gets its own alias scope.

define i32 @f(i32 %stop, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %a = phi i32 [ 10, %entry ], [ %b, %latch ]
  %b = phi i32 [ 20, %entry ], [ %a, %latch ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i32 %a, ptr %p, !alias.scope !0
  %breaks = icmp eq i32 %i, %stop
  br i1 %breaks, label %done, label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret i32 %a
}

@g = global i32 0

declare void @llvm.experimental.noalias.scope.decl(metadata)

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i32 0, ptr @g)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i32 5, ptr @g)
  call void @show(i32 %r1)
  ret i32 0
}

; ---- expected ----
; 6:1: done[cunroll]: unrolled this loop into 2 iterations
;
; define i32 @f(i32 %stop, ptr %p) {
; entry:
;   call void @llvm.experimental.noalias.scope.decl(metadata !3)
;   store i32 10, ptr %p, !alias.scope !3
;   %breaks.1 = icmp eq i32 0, %stop
;   br i1 %breaks.1, label %done, label %latch.1
;
; latch.1:
;   call void @llvm.experimental.noalias.scope.decl(metadata !0)
;   store i32 20, ptr %p, !alias.scope !0
;   %breaks = icmp eq i32 1, %stop
;   br i1 %breaks, label %done, label %latch
; latch:
;   br label %done
; done:
;   %a.out = phi i32 [ 20, %latch.1 ], [ 20, %latch ], [ 10, %entry ]
;   ret i32 %a.out
; }
; !3 = !{!4}
; !4 = distinct !{!4, !2}
