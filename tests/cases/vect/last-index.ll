; The last index that passes a test is the greatest. The test is frozen, since a later one may hide that it was poison.

define i64 @f(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %found = phi i64 [ -1, %entry ], [ %found.next, %loop ]
  %x.at = getelementptr inbounds i64, ptr %b, i64 %i
  %x = load i64, ptr %x.at
  %is.set = icmp ne i64 %x, 0
  %found.next = select i1 %is.set, i64 %i, i64 %found
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i64 %found.next
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 2}
