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

; ---- expected ----
; 6:1: done[vect]: vectorized this loop for SSE2: 8 iterations at a time
;
; define void @f(ptr noalias %a, ptr addrspace(1) noalias %b, i64 %n) {
; e:
;   %count = add i64 %n, -1
;   %count.any = icmp slt i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %vector.end = and i64 %trips, -8
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %h.vector, label %h.vector.rest
;
; h.vector:
;   %vector.index = phi i64 [ %vector.index.next, %h.vector ], [ 0, %e ]
;   %i.vec = phi <8 x i64> [ %i.vec.next, %h.vector ], [ <i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7>, %e ]
;   %i.vec.next = add <8 x i64> %i.vec, <i64 8, i64 8, i64 8, i64 8, i64 8, i64 8, i64 8, i64 8>
;   %p.index = extractelement <8 x i64> %i.vec, i64 0
;   %p.lane = getelementptr inbounds float, ptr addrspace(1) %b, i64 %p.index
;   %v.lane = load float, ptr addrspace(1) %p.lane, align 4
;   %v.vec = insertelement <8 x float> poison, float %v.lane, i64 0
;   %p.index.1 = extractelement <8 x i64> %i.vec, i64 1
;   %p.lane.1 = getelementptr inbounds float, ptr addrspace(1) %b, i64 %p.index.1
;   %v.lane.1 = load float, ptr addrspace(1) %p.lane.1, align 4
;   %v.vec.1 = insertelement <8 x float> %v.vec, float %v.lane.1, i64 1
;   %p.index.2 = extractelement <8 x i64> %i.vec, i64 2
;   %p.lane.2 = getelementptr inbounds float, ptr addrspace(1) %b, i64 %p.index.2
;   %v.lane.2 = load float, ptr addrspace(1) %p.lane.2, align 4
;   %v.vec.2 = insertelement <8 x float> %v.vec.1, float %v.lane.2, i64 2
;   %p.index.3 = extractelement <8 x i64> %i.vec, i64 3
;   %p.lane.3 = getelementptr inbounds float, ptr addrspace(1) %b, i64 %p.index.3
;   %v.lane.3 = load float, ptr addrspace(1) %p.lane.3, align 4
;   %v.vec.3 = insertelement <8 x float> %v.vec.2, float %v.lane.3, i64 3
;   %p.index.4 = extractelement <8 x i64> %i.vec, i64 4
;   %p.lane.4 = getelementptr inbounds float, ptr addrspace(1) %b, i64 %p.index.4
;   %v.lane.4 = load float, ptr addrspace(1) %p.lane.4, align 4
;   %v.vec.4 = insertelement <8 x float> %v.vec.3, float %v.lane.4, i64 4
;   %p.index.5 = extractelement <8 x i64> %i.vec, i64 5
;   %p.lane.5 = getelementptr inbounds float, ptr addrspace(1) %b, i64 %p.index.5
;   %v.lane.5 = load float, ptr addrspace(1) %p.lane.5, align 4
;   %v.vec.5 = insertelement <8 x float> %v.vec.4, float %v.lane.5, i64 5
;   %p.index.6 = extractelement <8 x i64> %i.vec, i64 6
;   %p.lane.6 = getelementptr inbounds float, ptr addrspace(1) %b, i64 %p.index.6
;   %v.lane.6 = load float, ptr addrspace(1) %p.lane.6, align 4
;   %v.vec.6 = insertelement <8 x float> %v.vec.5, float %v.lane.6, i64 6
;   %p.index.7 = extractelement <8 x i64> %i.vec, i64 7
;   %p.lane.7 = getelementptr inbounds float, ptr addrspace(1) %b, i64 %p.index.7
;   %v.lane.7 = load float, ptr addrspace(1) %p.lane.7, align 4
;   %v.vec.7 = insertelement <8 x float> %v.vec.6, float %v.lane.7, i64 7
;   %w.vec = fdiv <8 x float> <float 3.000000e+00, float 3.000000e+00, float 3.000000e+00, float 3.000000e+00, float 3.000000e+00, float 3.000000e+00, float 3.000000e+00, float 3.000000e+00>, %v.vec.7
;   %w2.vec = fdiv <8 x float> %w.vec, %v.vec.7
;   %q.vec = getelementptr float, ptr %a, i64 %vector.index
;   store <8 x float> %w2.vec, ptr %q.vec, align 4
;   %vector.index.next = add nuw i64 %vector.index, 8
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %h.vector, label %h.vector.done, !llvm.loop !0
;
; h.vector.done:
;   %vector.all = icmp eq i64 %vector.end, %trips
;   br i1 %vector.all, label %x, label %h.vector.rest
;
; h.vector.rest:
;   %i.rest = phi i64 [ 0, %e ], [ %vector.end, %h.vector.done ]
;   br label %h
; h:
;   %i = phi i64 [ %i1, %h ], [ %i.rest, %h.vector.rest ]
;   %p = getelementptr inbounds float, ptr addrspace(1) %b, i64 %i
;   %v = load float, ptr addrspace(1) %p
;   %w = fdiv float 3.0, %v
;   %w2 = fdiv float %w, %v
;   %q = getelementptr inbounds float, ptr %a, i64 %i
;   store float %w2, ptr %q
;   %i1 = add nsw i64 %i, 1
;   %c = icmp slt i64 %i1, %n
;   br i1 %c, label %h, label %x, !llvm.loop !1
; x:
;   ret void
; }
; !0 = distinct !{!0, !2, !3}
; !1 = distinct !{!1, !2, !3}
; !2 = !{!"llvm.loop.isvectorized", i32 1}
; !3 = !{!"llvm.loop.unroll.runtime.disable"}
