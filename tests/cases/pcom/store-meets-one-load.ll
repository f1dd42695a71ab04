; By their types the store is apart from the first load, but not from the second.
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %from, ptr %other, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %q = getelementptr inbounds i32, ptr %p, i64 1
  %r = getelementptr inbounds i32, ptr %p, i64 2
  %x = load i32, ptr %p, !tbaa !0
  %y = load i32, ptr %q
  %z = load i32, ptr %r
  %xy = add i32 %x, %y
  %sum = add i32 %xy, %z
  store i32 %sum, ptr %other, !tbaa !1
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"one", !4}
!3 = !{!"other", !4}
!4 = !{!"root"}

; ---- expected ----
; 11:3: missed[pcom]: loads stay: a store may change what an earlier iteration had here
; 16:3: missed[pcom]: this is the other place
; unchanged
