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

; ---- expected ----
; 7:1: done[vect]: vectorized this loop for SSE2: 16 iterations at a time, then 4, if 1 check finds no overlap (`noalias` on `%a` would spare that)
;
; define void @f(ptr %a, ptr %b, i64 %n) {
; e:
;   %b1 = getelementptr inbounds i32, ptr %b, i64 1
;   %count.any = icmp slt i64 0, %n
;   %count = select i1 %count.any, i64 %n, i64 0
;   %enough = icmp uge i64 %count, 4
;   br i1 %enough, label %h.vector.check, label %h
;
; h.vector.check:
;   %a.frozen = freeze ptr %a
;   %a.frozen.address = ptrtoint ptr %a.frozen to i64
;   %b.frozen = freeze ptr %b
;   %b.frozen.address = ptrtoint ptr %b.frozen to i64
;   %distance = sub i64 %a.frozen.address, %b.frozen.address
;   %distance.1 = add i64 %distance, -1
;   %apart = icmp ugt i64 %distance.1, 62
;   br i1 %apart, label %h.vector.safe, label %h
;
; h.vector.safe:
;   %vector.end = and i64 %count, -16
;   %vector.any = icmp ne i64 %vector.end, 0
;   br i1 %vector.any, label %h.vector, label %h.vector.rest
;
; h.vector:
;   %vector.index = phi i64 [ %vector.index.next, %h.vector ], [ 0, %h.vector.safe ]
;   %p.vec = getelementptr i32, ptr %b, i64 %vector.index
;   %v.vec = load <16 x i32>, ptr %p.vec, align 4
;   %w.vec = add <16 x i32> %v.vec, <i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1>
;   %q.vec = getelementptr i32, ptr %a, i64 %vector.index
;   store <16 x i32> %w.vec, ptr %q.vec, align 4
;   %vector.index.next = add nuw i64 %vector.index, 16
;   %vector.more = icmp ne i64 %vector.index.next, %vector.end
;   br i1 %vector.more, label %h.vector, label %h.vector.rest, !llvm.loop !0
;
; h.vector.rest:
;   %vector.count = phi i64 [ 0, %h.vector.safe ], [ %vector.end, %h.vector ]
;   %i.rest = phi i64 [ 0, %h.vector.safe ], [ %vector.end, %h.vector ]
;   %tail.end = and i64 %count, -4
;   %tail.any = icmp ne i64 %tail.end, %vector.count
;   br i1 %tail.any, label %h.tail, label %h.tail.rest
;
; h.tail:
;   %tail.index = phi i64 [ %tail.index.next, %h.tail ], [ %vector.count, %h.vector.rest ]
;   %p.vec.1 = getelementptr i32, ptr %b, i64 %tail.index
;   %v.vec.1 = load <4 x i32>, ptr %p.vec.1, align 4
;   %w.vec.1 = add <4 x i32> %v.vec.1, <i32 1, i32 1, i32 1, i32 1>
;   %q.vec.1 = getelementptr i32, ptr %a, i64 %tail.index
;   store <4 x i32> %w.vec.1, ptr %q.vec.1, align 4
;   %tail.index.next = add nuw i64 %tail.index, 4
;   %tail.more = icmp ne i64 %tail.index.next, %tail.end
;   br i1 %tail.more, label %h.tail, label %h.tail.rest, !llvm.loop !1
;
; h.tail.rest:
;   %i.rest.1 = phi i64 [ %i.rest, %h.vector.rest ], [ %tail.end, %h.tail ]
;   br label %h
; h:
;   %i = phi i64 [ %i1, %l ], [ 0, %e ], [ 0, %h.vector.check ], [ %i.rest.1, %h.tail.rest ]
;   %c = icmp slt i64 %i, %n
;   br i1 %c, label %l, label %x
; l:
;   %p = getelementptr inbounds i32, ptr %b, i64 %i
;   %v = load i32, ptr %p
;   %w = add i32 %v, 1
;   %q = getelementptr inbounds i32, ptr %a, i64 %i
;   store i32 %w, ptr %q
;   %i1 = add nsw i64 %i, 1
;   br label %h, !llvm.loop !2
; x:
;   ret void
; }
; !0 = distinct !{!0, !3, !4}
; !1 = distinct !{!1, !3, !4}
; !2 = distinct !{!2, !3, !4}
; !3 = !{!"llvm.loop.isvectorized", i32 1}
; !4 = !{!"llvm.loop.unroll.runtime.disable"}
