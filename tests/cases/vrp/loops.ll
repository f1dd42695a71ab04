define void @to_a_constant(ptr %p, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %fact = icmp ult i8 %i, 10
  store volatile i1 %fact, ptr %p
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, 10
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @to_a_bound(ptr %p, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %fact = icmp sge i8 %i, 0
  store volatile i1 %fact, ptr %p
  %next = add i8 %i, 1
  %more = icmp slt i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @downwards(ptr %p, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 8, %entry ], [ %next, %loop ]
  %fact = icmp sle i8 %i, 8
  store volatile i1 %fact, ptr %p
  %next = add i8 %i, -1
  %more = icmp sgt i8 %next, 1
  br i1 %more, label %loop, label %done
done:
  ret void
}

; It steps over the 10, and wraps.
define void @stepping_over(ptr %p, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %fact = icmp ult i8 %i, 12
  store volatile i1 %fact, ptr %p
  %next = add i8 %i, 3
  %more = icmp ne i8 %next, 10
  br i1 %more, label %loop, label %done
done:
  ret void
}

; From 126 it wraps to -128.
define void @wrapping(ptr %p, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %fact = icmp sge i8 %i, 0
  store volatile i1 %fact, ptr %p
  %next = add i8 %i, 2
  %more = icmp slt i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i1 @promised(i8 range(i8 -3, 5) %x) {
  %r = icmp slt i8 %x, 5
  ret i1 %r
}

; ---- expected ----
; 6:3: done[vrp]: this is always `true` here
; 8:3: done[vrp]: made this `add nuw`, which the ranges of its operands allow
; 20:3: done[vrp]: this is always `true` here
; 22:3: done[vrp]: made this `add nuw`, which the ranges of its operands allow
; 34:3: done[vrp]: this is always `true` here
; 74:3: done[vrp]: this is always `true` here
;
; define void @to_a_constant(ptr %p, i8 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
;   store volatile i1 true, ptr %p
;   %next = add nuw i8 %i, 1
;   %more = icmp ne i8 %next, 10
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
;
; define void @to_a_bound(ptr %p, i8 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
;   store volatile i1 true, ptr %p
;   %next = add nuw i8 %i, 1
;   %more = icmp slt i8 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
;
; define void @downwards(ptr %p, i8 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i8 [ 8, %entry ], [ %next, %loop ]
;   store volatile i1 true, ptr %p
;   %next = add i8 %i, -1
;   %more = icmp sgt i8 %next, 1
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
;
; define i1 @promised(i8 range(i8 -3, 5) %x) {
;   ret i1 true
; }
