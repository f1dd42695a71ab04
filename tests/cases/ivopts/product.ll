; The product becomes a pointer that steps by a row.

define void @f(ptr %a, i64 noundef %row, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul i64 %i, %row
  %a.i = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 0, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 9:3: done[ivopts]: this is now a counter, and takes no multiplication
;
; define void @f(ptr %a, i64 noundef %row, i64 %n) {
; entry:
;   %a.i.step = mul i64 %row, 4
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %a.i.counter = phi ptr [ %a, %entry ], [ %a.i.next, %loop ]
;   store i32 0, ptr %a.i.counter
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   %a.i.next = getelementptr i8, ptr %a.i.counter, i64 %a.i.step
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
