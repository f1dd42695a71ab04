; With a step of 2 the counter may never equal the bound, so only the first loop goes.

define void @f(i8 %n) {
entry:
  br label %ones
ones:
  %i = phi i8 [ 0, %entry ], [ %i.next, %ones ]
  %i.next = add i8 %i, 1
  %i.more = icmp ne i8 %i.next, %n
  br i1 %i.more, label %ones, label %twos
twos:
  %j = phi i8 [ 0, %ones ], [ %j.next, %twos ]
  %j.next = add i8 %j, 2
  %j.more = icmp ne i8 %j.next, %n
  br i1 %j.more, label %twos, label %done
done:
  ret void
}

; ---- expected ----
; 11:1: missed[ivcanon]: this loop does nothing, but it may be endless
; 6:1: done[ivcanon]: removed this loop, which does nothing
; 6:1: done[ivcanon]: removed `%ones`, which nothing reaches
;
; define void @f(i8 %n) {
; entry:
;   br label %twos
; twos:
;   %j = phi i8 [ %j.next, %twos ], [ 0, %entry ]
;   %j.next = add i8 %j, 2
;   %j.more = icmp ne i8 %j.next, %n
;   br i1 %j.more, label %twos, label %done
; done:
;   ret void
; }
