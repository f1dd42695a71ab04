; One access takes long steps in either order, so the nest is tiled. It must not be if the arrays may overlap.

define void @apart(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %outer.latch ]
  %j.more = icmp slt i64 %j, 1000
  br i1 %j.more, label %inner, label %done
inner:
  %i = phi i64 [ 0, %outer ], [ %i.next, %body ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %body, label %outer.latch
body:
  %from = getelementptr inbounds [1000 x i32], ptr %b, i64 %j, i64 %i
  %to = getelementptr inbounds [1000 x i32], ptr %a, i64 %i, i64 %j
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

define void @may_alias(ptr %a, ptr %b, i64 %n) {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %outer.latch ]
  %j.more = icmp slt i64 %j, 1000
  br i1 %j.more, label %inner, label %done
inner:
  %i = phi i64 [ 0, %outer ], [ %i.next, %body ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %body, label %outer.latch
body:
  %from = getelementptr inbounds [1000 x i32], ptr %b, i64 %j, i64 %i
  %to = getelementptr inbounds [1000 x i32], ptr %a, i64 %i, i64 %j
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
; 6:1: done[linterchange]: tiled the loops: `%i` now takes 64 steps at a time
; 42:3: missed[linterchange]: loops stay as they are: this and another access may touch the same memory in an order that would change
; 43:3: missed[linterchange]: this is the other place
;
; define void @apart(ptr noalias %a, ptr noalias %b, i64 %n) {
; entry:
;   %n.frozen = freeze i64 %n
;   br label %outer.tile
;
; outer.tile:
;   %i.from = phi i64 [ 0, %entry ], [ %i.to.1, %outer.tile.next ]
;   %i.any = icmp slt i64 %i.from, %n.frozen
;   %i.left = sub i64 %n.frozen, %i.from
;   %i.long = icmp ugt i64 %i.left, 64
;   %i.more = and i1 %i.any, %i.long
;   %i.to = add i64 %i.from, 64
;   %i.to.1 = select i1 %i.more, i64 %i.to, i64 %n.frozen
;   br label %outer
; outer:
;   %j = phi i64 [ 0, %outer.tile ], [ %j.next, %outer.latch ]
;   %j.more = icmp slt i64 %j, 1000
;   br i1 %j.more, label %inner, label %outer.tile.next
;
; outer.tile.next:
;   br i1 %i.more, label %outer.tile, label %done
; inner:
;   %i = phi i64 [ %i.from, %outer ], [ %i.next, %body ]
;   %i.more.tile = icmp slt i64 %i, %i.to.1
;   br i1 %i.more.tile, label %body, label %outer.latch
; body:
;   %from = getelementptr inbounds [1000 x i32], ptr %b, i64 %j, i64 %i
;   %to = getelementptr inbounds [1000 x i32], ptr %a, i64 %i, i64 %j
;   %x = load i32, ptr %from
;   store i32 %x, ptr %to
;   %i.next = add nsw i64 %i, 1
;   br label %inner, !llvm.loop !0
; outer.latch:
;   %j.next = add nsw i64 %j, 1
;   br label %outer
; done:
;   ret void
; }
; !0 = distinct !{!0, !1}
; !1 = !{!"irlsp.loop.tiled"}
