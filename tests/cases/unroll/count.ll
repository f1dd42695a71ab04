; The metadata asks for two copies. The old loop does the rest, and gives the result.

define i8 @f(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i8 [ 1, %entry ], [ %hash.next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %b, i64 %i
  %x = load i8, ptr %x.at
  %mixed = mul i8 %hash, 33
  %hash.next = xor i8 %mixed, %x
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i8 %hash.next
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2}

; ---- expected ----
; 6:1: done[unroll]: unrolled this loop 2 times; it stays for the iterations that are left
;
; define i8 @f(ptr %b, i64 %n) {
; entry:
;   %n.frozen = freeze i64 %n
;   %count = add i64 %n.frozen, -1
;   %count.any = icmp ult i64 1, %n.frozen
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %unrolled.end = and i64 %count.1, -2
;   %unrolled.any = icmp ne i64 %unrolled.end, 0
;   br i1 %unrolled.any, label %loop.unrolled, label %loop.unrolled.rest
;
; loop.unrolled:
;   %unrolled.index = phi i64 [ %unrolled.index.next, %loop.unrolled ], [ 0, %entry ]
;   %i.unrolled = phi i64 [ %next.2, %loop.unrolled ], [ 0, %entry ]
;   %hash.unrolled = phi i8 [ %hash.next.2, %loop.unrolled ], [ 1, %entry ]
;   %x.at.1 = getelementptr inbounds i8, ptr %b, i64 %i.unrolled
;   %x.1 = load i8, ptr %x.at.1
;   %mixed.1 = mul i8 %hash.unrolled, 33
;   %hash.next.1 = xor i8 %mixed.1, %x.1
;   %next.1 = add nuw i64 %i.unrolled, 1
;   %x.at.2 = getelementptr inbounds i8, ptr %b, i64 %next.1
;   %x.2 = load i8, ptr %x.at.2
;   %mixed.2 = mul i8 %hash.next.1, 33
;   %hash.next.2 = xor i8 %mixed.2, %x.2
;   %next.2 = add nuw i64 %next.1, 1
;   %unrolled.index.next = add nuw i64 %unrolled.index, 2
;   %unrolled.more = icmp ne i64 %unrolled.index.next, %unrolled.end
;   br i1 %unrolled.more, label %loop.unrolled, label %loop.unrolled.rest, !llvm.loop !2
;
; loop.unrolled.rest:
;   %i.rest = phi i64 [ 0, %entry ], [ %next.2, %loop.unrolled ]
;   %hash.rest = phi i8 [ 1, %entry ], [ %hash.next.2, %loop.unrolled ]
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ %i.rest, %loop.unrolled.rest ]
;   %hash = phi i8 [ %hash.next, %loop ], [ %hash.rest, %loop.unrolled.rest ]
;   %x.at = getelementptr inbounds i8, ptr %b, i64 %i
;   %x = load i8, ptr %x.at
;   %mixed = mul i8 %hash, 33
;   %hash.next = xor i8 %mixed, %x
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done, !llvm.loop !3
; done:
;   ret i8 %hash.next
; }
; !2 = distinct !{!2, !4}
; !3 = distinct !{!3, !4}
; !4 = !{!"llvm.loop.unroll.disable"}
