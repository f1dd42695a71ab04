; Lanes cannot give `%pair`, so the old loop does the last iteration, and no more than that.
target triple = "x86_64-unknown-linux-gnu"

@a = global [40 x i32] zeroinitializer

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr @a, i64 %i
  %low = trunc i64 %i to i32
  store i32 %low, ptr %p, align 4
  %pair = insertelement <2 x i32> zeroinitializer, i32 %low, i32 1
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 32
  br i1 %more, label %loop, label %done
done:
  %last = extractelement <2 x i32> %pair, i32 1
  ret i32 %last
}
