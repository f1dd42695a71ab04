; Both arms store to one address, so one store takes a chosen value.

define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %is.low = icmp slt i32 %x, 0
  br i1 %is.low, label %low, label %high
low:
  %minus = sub i32 0, %x
  %left = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %minus, ptr %left
  br label %latch
high:
  %twice = shl i32 %x, 1
  %right = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %twice, ptr %right
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 6:1: done[ifcvt]: turned this loop's branches into selects
;
; define void @f(ptr noalias %a, ptr noalias %b, i64 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %x.at = getelementptr inbounds i32, ptr %b, i64 %i
;   %x = load i32, ptr %x.at
;   %is.low = icmp slt i32 %x, 0
;   %twice = shl i32 %x, 1
;   %right = getelementptr inbounds i32, ptr %a, i64 %i
;   %minus = sub i32 0, %x
;   %left = getelementptr inbounds i32, ptr %a, i64 %i
;   %store.chosen = select i1 %is.low, i32 %minus, i32 %twice
;   %store.chosen.1 = select i1 %is.low, ptr %left, ptr %right
;   store i32 %store.chosen, ptr %store.chosen.1
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
