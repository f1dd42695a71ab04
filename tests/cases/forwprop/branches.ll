; The weights follow their edges. The instruction that uses itself is unreachable, and is left alone.

define i32 @f(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %other
                                i32 2, label %two ], !prof !0
two:
  ret i32 20
other:
  ret i32 30
never:
  %self = add i32 %self, 0
  br label %never
}

!0 = !{!"branch_weights", i32 5, i32 6, i32 7}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i32 1)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i32 2)
  call void @show(i32 %r1)
  ret i32 0
}

; ---- expected ----
; 5:3: done[forwprop]: removed the cases that lead to the default
; 5:3: done[forwprop]: made this `switch` of one case a `br`
;
; define i32 @f(i32 %x) {
; entry:
;   %x.matches = icmp eq i32 %x, 2
;   br i1 %x.matches, label %two, label %other, !prof !1
; two:
;   ret i32 20
; other:
;   ret i32 30
; never:
;   %self = add i32 %self, 0
;   br label %never
; }
; !1 = !{!"branch_weights", i32 7, i32 5}
