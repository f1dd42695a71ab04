declare void @use(i32) memory(none)

define i32 @two_joins(ptr %p, i1 %a, i1 %b) {
entry:
  store i32 1, ptr %p
  br i1 %a, label %second, label %middle
second:
  store i32 2, ptr %p
  br label %middle
middle:
  br i1 %b, label %third, label %join
third:
  store i32 3, ptr %p
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @twin_counters(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %i.next = add i32 %i, 1
  %j.next = add i32 %j, 1
  %k.next = add i32 %k, 2
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %r = xor i32 %j.next, %k.next
  ret i32 %r
}

define i32 @behind_a_test(i32 %x) {
entry:
  %five = icmp eq i32 %x, 5
  br i1 %five, label %yes, label %no
yes:
  call void @use(i32 %x)
  br label %no
no:
  ret i32 %x
}

; ---- expected ----
; 16:3: done[fre]: replaced this by a phi: every path has its value
; 25:3: done[fre]: replaced this by `%i`, which has the same value each time round
; 28:3: done[fre]: replaced this by `%i.next`, which computes the same
; 42:3: done[fre]: `%x` is `5` here
;
; define i32 @two_joins(ptr %p, i1 %a, i1 %b) {
; entry:
;   store i32 1, ptr %p
;   br i1 %a, label %second, label %middle
; second:
;   store i32 2, ptr %p
;   br label %middle
; middle:
;   %r.merged = phi i32 [ 1, %entry ], [ 2, %second ]
;   br i1 %b, label %third, label %join
; third:
;   store i32 3, ptr %p
;   br label %join
; join:
;   %r = phi i32 [ %r.merged, %middle ], [ 3, %third ]
;   ret i32 %r
; }
;
; define i32 @twin_counters(i32 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
;   %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
;   %i.next = add i32 %i, 1
;   %k.next = add i32 %k, 2
;   %more = icmp ult i32 %i.next, %n
;   br i1 %more, label %loop, label %done
; done:
;   %r = xor i32 %i.next, %k.next
;   ret i32 %r
; }
;
; define i32 @behind_a_test(i32 %x) {
; entry:
;   %five = icmp eq i32 %x, 5
;   br i1 %five, label %yes, label %no
; yes:
;   call void @use(i32 5)
;   br label %no
; no:
;   ret i32 %x
; }
