; With `%n` 0 the loop never tests `%odd`, which may be poison, so the test before the loop is of a frozen value.

define i32 @f(i32 %n, i32 %by) {
entry:
  %bit = shl i32 1, %by
  %odd = trunc i32 %bit to i1
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  br i1 %odd, label %yes, label %no
yes:
  call void @show(i32 %i)
  br label %latch
no:
  call void @show(i32 -1)
  br label %latch
latch:
  %next = add i32 %i, 1
  br label %test, !llvm.loop !0
done:
  ret i32 %i
}

!0 = distinct !{!0}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i32 0, i32 99)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i32 2, i32 0)
  call void @show(i32 %r1)
  %r2 = call i32 @f(i32 2, i32 1)
  call void @show(i32 %r2)
  ret i32 0
}

; ---- expected ----
; 13:3: done[unswitch]: moved this test before the loop, which now has a copy for each outcome
;
; define i32 @f(i32 %n, i32 %by) {
; entry:
;   %bit = shl i32 1, %by
;   %odd = trunc i32 %bit to i1
;   %odd.frozen = freeze i1 %odd
;   br i1 %odd.frozen, label %test, label %test.else
; test:
;   %i = phi i32 [ 0, %entry ], [ %next, %body ]
;   %more = icmp slt i32 %i, %n
;   br i1 %more, label %body, label %done
; body:
;   call void @show(i32 %i)
;   %next = add i32 %i, 1
;   br label %test, !llvm.loop !0
;
; test.else:
;   %i.else = phi i32 [ %next.else, %body.else ], [ 0, %entry ]
;   %more.else = icmp slt i32 %i.else, %n
;   br i1 %more.else, label %body.else, label %done
;
; body.else:
;   call void @show(i32 -1)
;   %next.else = add i32 %i.else, 1
;   br label %test.else, !llvm.loop !1
; done:
;   %i.out = phi i32 [ %i, %test ], [ %i.else, %test.else ]
;   ret i32 %i.out
; }
; !1 = distinct !{!1}
