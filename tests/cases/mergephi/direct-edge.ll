; `%entry` reaches `%outer` both directly and through `%inner`, with different values.

define i32 @f(i32 %x) {
entry:
  switch i32 %x, label %outer [ i32 1, label %inner
                                i32 2, label %arm ]
arm:
  br label %inner
inner:
  %a = phi i32 [ 10, %entry ], [ 20, %arm ]
  br label %outer
outer:
  %r = phi i32 [ %a, %inner ], [ 30, %entry ]
  ret i32 %r
}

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
  %r2 = call i32 @f(i32 3)
  call void @show(i32 %r2)
  ret i32 0
}

; ---- expected ----
; 9:1: missed[mergephi]: these phis stay: an edge cannot move, or a phi tells it from a direct one
; unchanged
