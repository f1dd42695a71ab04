; Each lane's address keeps its address space.

define void @f(ptr noalias %a, ptr addrspace(1) noalias %b, i64 %n) {
e:
  br label %h
h:
  %i = phi i64 [ 0, %e ], [ %i1, %h ]
  %p = getelementptr inbounds float, ptr addrspace(1) %b, i64 %i
  %v = load float, ptr addrspace(1) %p
  %w = fdiv float 3.0, %v
  %w2 = fdiv float %w, %v
  %q = getelementptr inbounds float, ptr %a, i64 %i
  store float %w2, ptr %q
  %i1 = add nsw i64 %i, 1
  %c = icmp slt i64 %i1, %n
  br i1 %c, label %h, label %x
x:
  ret void
}
