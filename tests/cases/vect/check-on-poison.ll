; With no iteration the pointers may be poison, so the check is of frozen ones.

define void @f(ptr %a, ptr %b, i64 %n) {
e:
  %b1 = getelementptr inbounds i32, ptr %b, i64 1
  br label %h
h:
  %i = phi i64 [ 0, %e ], [ %i1, %l ]
  %c = icmp slt i64 %i, %n
  br i1 %c, label %l, label %x
l:
  %p = getelementptr inbounds i32, ptr %b, i64 %i
  %v = load i32, ptr %p
  %w = add i32 %v, 1
  %q = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %w, ptr %q
  %i1 = add nsw i64 %i, 1
  br label %h
x:
  ret void
}
define i32 @main() {
  %b = getelementptr inbounds i32, ptr null, i64 1
  call void @f(ptr null, ptr %b, i64 0)
  ret i32 0
}
