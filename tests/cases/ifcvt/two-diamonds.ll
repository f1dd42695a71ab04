; Stores to one address stand under two branches.

define void @f(ptr %a, i64 %n, i1 %c1, i1 %c2) {
e:
  br label %h
h:
  %i = phi i64 [ 0, %e ], [ %i1, %l ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  br i1 %c1, label %t, label %s
t:
  store i32 1, ptr %p
  br label %m
s:
  store i32 4, ptr %p
  br label %m
m:
  br i1 %c2, label %u, label %l
u:
  store i32 2, ptr %p
  br label %l
l:
  %i1 = add nsw i64 %i, 1
  %c = icmp slt i64 %i1, %n
  br i1 %c, label %h, label %x
x:
  ret void
}

; ---- expected ----
; 6:1: done[ifcvt]: turned this loop's branches into selects
;
; define void @f(ptr %a, i64 %n, i1 %c1, i1 %c2) {
; e:
;   br label %h
; h:
;   %i = phi i64 [ 0, %e ], [ %i1, %h ]
;   %p = getelementptr inbounds i32, ptr %a, i64 %i
;   %store.chosen = select i1 %c1, i32 1, i32 4
;   %store.chosen.1 = select i1 %c2, i32 2, i32 %store.chosen
;   store i32 %store.chosen.1, ptr %p
;   %i1 = add nsw i64 %i, 1
;   %c = icmp slt i64 %i1, %n
;   br i1 %c, label %h, label %x
; x:
;   ret void
; }
