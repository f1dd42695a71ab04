; A `freeze` chooses once for each iteration of the outer loop, so it cannot move into the inner one.

@a = global [64 x [64 x i32]] zeroinitializer
define void @f() noinline {
e:
  br label %o
o:
  %i = phi i64 [ 0, %e ], [ %i1, %ol ]
  %fr = freeze i32 poison
  br label %in
in:
  %j = phi i64 [ 0, %o ], [ %j1, %in ]
  %p = getelementptr inbounds [64 x i32], ptr @a, i64 %j, i64 %i
  %v = load i32, ptr %p
  %w = add i32 %v, %fr
  %q = getelementptr inbounds i32, ptr %p, i64 1
  store i32 %w, ptr %q
  %j1 = add nuw nsw i64 %j, 1
  %c = icmp ult i64 %j1, 64
  br i1 %c, label %in, label %ol
ol:
  %i1 = add nuw nsw i64 %i, 1
  %d = icmp ult i64 %i1, 48
  br i1 %d, label %o, label %x
x:
  ret void
}

; ---- expected ----
; 9:3: missed[linterchange]: loops stay as they are: this would choose anew in each iteration of the other loop
; unchanged
