; Neighbouring accesses share a prefetch. A loop that ends before memory would answer gets none.

define void @long(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = add nsw i64 %i, -2
  %x.at = getelementptr inbounds i32, ptr %a, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @short(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = add nsw i64 %i, -2
  %x.at = getelementptr inbounds i32, ptr %a, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 20
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 10:3: done[aprefetch]: this is now prefetched 45 iterations ahead
; 24:1: missed[aprefetch]: nothing prefetched: the loop ends before memory would answer
;
; define void @long(ptr %a, i64 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %j = add nsw i64 %i, -2
;   %x.at = getelementptr inbounds i32, ptr %a, i64 %j
;   %x = load i32, ptr %x.at
;   %y = add i32 %x, 1
;   %a.i = getelementptr inbounds i32, ptr %a, i64 %i
;   store i32 %y, ptr %a.i
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   %x.at.ahead = getelementptr i8, ptr %x.at, i64 180
;   call void @llvm.prefetch.p0(ptr %x.at.ahead, i32 1, i32 3, i32 1)
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
; declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
