; The loops swap if each cell comes from the one above. If it comes from the one above and to the right, they must not.

define void @above(ptr %a, i64 %n) {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %outer.latch ]
  %j.more = icmp slt i64 %j, 64
  br i1 %j.more, label %inner, label %done
inner:
  %i = phi i64 [ 0, %outer ], [ %i.next, %body ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %body, label %outer.latch
body:
  %below = add nsw i64 %i, 1
  %beside = add nsw i64 %j, 0
  %from = getelementptr inbounds [80 x i32], ptr %a, i64 %i, i64 %j
  %to = getelementptr inbounds [80 x i32], ptr %a, i64 %below, i64 %beside
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  %i.next = add nsw i64 %i, 1
  br label %inner
outer.latch:
  %j.next = add nsw i64 %j, 1
  br label %outer
done:
  ret void
}

define void @above_right(ptr %a, i64 %n) {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %outer.latch ]
  %j.more = icmp slt i64 %j, 64
  br i1 %j.more, label %inner, label %done
inner:
  %i = phi i64 [ 0, %outer ], [ %i.next, %body ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %body, label %outer.latch
body:
  %below = add nsw i64 %i, 1
  %beside = add nsw i64 %j, -1
  %from = getelementptr inbounds [80 x i32], ptr %a, i64 %i, i64 %j
  %to = getelementptr inbounds [80 x i32], ptr %a, i64 %below, i64 %beside
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  %i.next = add nsw i64 %i, 1
  br label %inner
outer.latch:
  %j.next = add nsw i64 %j, 1
  br label %outer
done:
  ret void
}

; ---- expected ----
; 6:1: done[linterchange]: interchanged the loops: `%j` now changes fastest
; 46:3: missed[linterchange]: loops stay as they are: this and another access may touch the same memory in an order that would change
; 47:3: missed[linterchange]: this is the other place
;
; define void @above(ptr %a, i64 %n) {
; entry:
;   %n.frozen = freeze i64 %n
;   br label %outer
; outer:
;   %i = phi i64 [ 0, %entry ], [ %i.next, %outer.latch ]
;   %i.more = icmp slt i64 %i, %n.frozen
;   br i1 %i.more, label %inner, label %done
; inner:
;   %j = phi i64 [ 0, %outer ], [ %j.next, %body ]
;   %j.more = icmp slt i64 %j, 64
;   br i1 %j.more, label %body, label %outer.latch
; body:
;   %below = add nsw i64 %i, 1
;   %beside = add nsw i64 %j, 0
;   %from = getelementptr inbounds [80 x i32], ptr %a, i64 %i, i64 %j
;   %to = getelementptr inbounds [80 x i32], ptr %a, i64 %below, i64 %beside
;   %x = load i32, ptr %from
;   store i32 %x, ptr %to
;   %j.next = add nsw i64 %j, 1
;   br label %inner
; outer.latch:
;   %i.next = add nsw i64 %i, 1
;   br label %outer
; done:
;   ret void
; }
