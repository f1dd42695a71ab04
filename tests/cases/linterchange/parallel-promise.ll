; The inner loop's promise that its iterations are independent does not hold for the loop that takes its place.
; ARGS: --passes linterchange,vect

@a = global [64 x [64 x i32]] zeroinitializer
define void @f() noinline {
e:
  br label %o
o:
  %i = phi i64 [ 0, %e ], [ %i1, %ol ]
  br label %in
in:
  %j = phi i64 [ 0, %o ], [ %j1, %in ]
  %p = getelementptr inbounds [64 x i32], ptr @a, i64 %j, i64 %i
  %v = load i32, ptr %p, !llvm.access.group !1
  %w = add i32 %v, 1
  %q = getelementptr inbounds i32, ptr %p, i64 1
  store i32 %w, ptr %q, !llvm.access.group !1
  %j1 = add nuw nsw i64 %j, 1
  %c = icmp ult i64 %j1, 64
  br i1 %c, label %in, label %ol, !llvm.loop !0
ol:
  %i1 = add nuw nsw i64 %i, 1
  %d = icmp ult i64 %i1, 48
  br i1 %d, label %o, label %x
x:
  ret void
}
define i32 @main() {
  call void @f()
  %r = load i32, ptr getelementptr (i32, ptr @a, i64 48)
  ret i32 %r
}
!0 = distinct !{!0, !2}
!1 = distinct !{}
!2 = !{!"llvm.loop.parallel_accesses", !1}
