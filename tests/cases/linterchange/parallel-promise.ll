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

; ---- expected ----
; 8:1: done[linterchange]: interchanged the loops: `%i` now changes fastest
; 17:3: missed[vect]: loop not vectorized: the load from `%p` and the store to `%q` touch the same memory one iteration apart
; 14:3: missed[vect]: this is the other place
;
; define void @f() noinline {
; e:
;   br label %o
; o:
;   %j = phi i64 [ 0, %e ], [ %j1, %ol ]
;   br label %in
; in:
;   %i = phi i64 [ 0, %o ], [ %i1, %in ]
;   %p = getelementptr inbounds [64 x i32], ptr @a, i64 %j, i64 %i
;   %v = load i32, ptr %p, !llvm.access.group !1
;   %w = add i32 %v, 1
;   %q = getelementptr inbounds i32, ptr %p, i64 1
;   store i32 %w, ptr %q, !llvm.access.group !1
;   %i1 = add nuw nsw i64 %i, 1
;   %d = icmp ult i64 %i1, 48
;   br i1 %d, label %in, label %ol
; ol:
;   %j1 = add nuw nsw i64 %j, 1
;   %c = icmp ult i64 %j1, 64
;   br i1 %c, label %o, label %x, !llvm.loop !3
; x:
;   ret void
; }
; !3 = distinct !{!3}
