; The new counter has an entry for each of the latch's edges.
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %from, i64 %stride) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %index = mul i64 %i, %stride
  %p = getelementptr i32, ptr %from, i64 %index
  %x = load i32, ptr %p
  switch i32 %x, label %done [ i32 1, label %loop
                               i32 2, label %loop ]
done:
  ret void
}

; ---- expected ----
; 10:3: done[ivopts]: this is now a counter, and takes no multiplication
;
; define void @f(ptr %from, i64 %stride) {
; entry:
;   %p.step = mul i64 %stride, 4
;   %p.step.frozen = freeze i64 %p.step
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ]
;   %p.counter = phi ptr [ %from, %entry ], [ %p.next, %loop ], [ %p.next, %loop ]
;   %next = add nuw nsw i64 %i, 1
;   %x = load i32, ptr %p.counter
;   %p.next = getelementptr i8, ptr %p.counter, i64 %p.step.frozen
;   switch i32 %x, label %done [ i32 1, label %loop
;                                i32 2, label %loop ]
; done:
;   ret void
; }
