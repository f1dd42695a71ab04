; The new phi has an entry for each of the latch's edges.
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %to, ptr noalias %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %q = getelementptr inbounds i32, ptr %from, i64 %next
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  %out = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %sum, ptr %out
  switch i32 %sum, label %done [ i32 1, label %loop
                                 i32 2, label %loop ]
done:
  ret void
}

; ---- expected ----
; 11:3: done[pcom]: this now takes the value from 1 iteration before
;
; define void @f(ptr noalias %to, ptr noalias %from) {
; entry:
;   %y.start1 = load i32, ptr %from, align 4
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ]
;   %y.back1 = phi i32 [ %y.start1, %entry ], [ %y, %loop ], [ %y, %loop ]
;   %next = add nuw nsw i64 %i, 1
;   %q = getelementptr inbounds i32, ptr %from, i64 %next
;   %y = load i32, ptr %q
;   %sum = add i32 %y.back1, %y
;   %out = getelementptr inbounds i32, ptr %to, i64 %i
;   store i32 %sum, ptr %out
;   switch i32 %sum, label %done [ i32 1, label %loop
;                                  i32 2, label %loop ]
; done:
;   ret void
; }
