; An arm may not store alone, load what no other path does, or divide.

define void @stores(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %is.low = icmp slt i32 %x, 0
  br i1 %is.low, label %low, label %high
low:
  %a.i = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 0, ptr %a.i
  br label %latch
high:
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @loads(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %is.low = icmp slt i32 %x, 0
  br i1 %is.low, label %low, label %high
low:
  %y.at = getelementptr inbounds i32, ptr %a, i64 %i
  %y = load i32, ptr %y.at
  br label %latch
high:
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @divides(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x.at = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %x.at
  %is.low = icmp slt i32 %x, 0
  br i1 %is.low, label %low, label %high
low:
  %q = sdiv i32 7, %x
  br label %latch
high:
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 14:3: missed[ifcvt]: branches stay: only some iterations access this memory; `vect` can mask that
; 37:3: missed[ifcvt]: branches stay: only some iterations access this memory; `vect` can mask that
; 59:3: missed[ifcvt]: branches stay: this has an effect or may trap
; unchanged
