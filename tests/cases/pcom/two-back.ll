; The load takes what was stored two iterations before, unless another store may come between.

define void @f(ptr %a, i64 %n) {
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

define void @disturbed(ptr %a, ptr %b, i64 %n) {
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
  store i32 0, ptr %b
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 10:3: done[pcom]: this now takes the value from 2 iterations before
; 28:3: missed[pcom]: loads stay: a store may change what an earlier iteration had here
; 32:3: missed[pcom]: this is the other place
;
; define void @f(ptr %a, i64 %n) {
; entry:
;   %y.address1 = getelementptr i8, ptr %a, i64 -4
;   %y.start1 = load i32, ptr %y.address1, align 4
;   %y.address2 = getelementptr i8, ptr %a, i64 -8
;   %y.start2 = load i32, ptr %y.address2, align 4
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %y.back1 = phi i32 [ %y.start1, %entry ], [ %y, %loop ]
;   %y.back2 = phi i32 [ %y.start2, %entry ], [ %y.back1, %loop ]
;   %y = add i32 %y.back2, 1
;   %a.i = getelementptr inbounds i32, ptr %a, i64 %i
;   store i32 %y, ptr %a.i
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
