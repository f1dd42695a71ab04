; A fill and a copy leave the loop. A copy within one array is a move, unless it reads what it has written.

define void @fill_and_copy(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %x, ptr %a.i
  store i32 -1, ptr %x.at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @down(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = add nsw i64 %i, 1
  %x.at = getelementptr inbounds i16, ptr %a, i64 %j
  %x = load i16, ptr %x.at
  %a.i = getelementptr inbounds i16, ptr %a, i64 %i
  store i16 %x, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @smears(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = add nsw i64 %i, -1
  %x.at = getelementptr inbounds i16, ptr %a, i64 %j
  %x = load i16, ptr %x.at
  %a.i = getelementptr inbounds i16, ptr %a, i64 %i
  store i16 %x, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 11:3: done[ldist]: made these stores one `memcpy`
; 12:3: done[ldist]: made these stores one `memset`
; 29:3: done[ldist]: made these stores one `memmove`
;
; define void @fill_and_copy(ptr noalias %a, ptr noalias %b, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp ult i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %bytes = mul i64 %trips, 4
;   call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 %bytes, i1 false)
;   call void @llvm.memset.p0.i64(ptr %b, i8 -1, i64 %bytes, i1 false)
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
;
; define void @down(ptr %a, i64 %n) {
; entry:
;   %count = add i64 %n, -1
;   %count.any = icmp ult i64 1, %n
;   %count.1 = select i1 %count.any, i64 %count, i64 0
;   %trips = add i64 %count.1, 1
;   %bytes = mul i64 %trips, 2
;   %x.at.start = getelementptr i8, ptr %a, i64 2
;   call void @llvm.memmove.p0.p0.i64(ptr %a, ptr %x.at.start, i64 %bytes, i1 false)
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
; declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
; declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
; declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
