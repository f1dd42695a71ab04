; The start is NaN and no step runs, so the steps' `nnan` says nothing of the result.

@a = global [64 x float] zeroinitializer
define float @f(float %s) {
e:
  br label %h
h:
  %i = phi i64 [ 0, %e ], [ %i1, %h ]
  %m = phi float [ %s, %e ], [ %m2, %h ]
  %p = getelementptr inbounds float, ptr @a, i64 %i
  %v = load float, ptr %p
  %g = fcmp ogt float %v, 1.0
  %m1 = call nnan float @llvm.minnum.f32(float %m, float %v)
  %m2 = select i1 %g, float %m1, float %m
  %i1 = add nsw i64 %i, 1
  %c = icmp slt i64 %i1, 64
  br i1 %c, label %h, label %x
x:
  ret float %m2
}
define i32 @main() {
  %r = call float @f(float 0x7FF8000000000000)
  %u = fcmp uno float %r, 0.0
  br i1 %u, label %a, label %b
a:
  ret i32 1
b:
  ret i32 2
}
