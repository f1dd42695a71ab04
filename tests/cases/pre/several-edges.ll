define i32 @f(ptr %p, i32 %way) {
entry:
  switch i32 %way, label %join [ i32 0, label %one  i32 1, label %two  i32 2, label %three ]
one:
  store i32 1, ptr %p
  br label %join
two:
  store i32 2, ptr %p
  br label %join
three:
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

; ---- expected ----
; 13:3: done[pre]: moved this to the 2 paths that had not done it
;
; define i32 @f(ptr %p, i32 %way) {
; entry:
;   switch i32 %way, label %join.edge [ i32 0, label %one  i32 1, label %two  i32 2, label %three ]
;
; join.edge:
;   %r.pre = load i32, ptr %p
;   br label %join
; one:
;   store i32 1, ptr %p
;   br label %join
; two:
;   store i32 2, ptr %p
;   br label %join
; three:
;   %r.pre.1 = load i32, ptr %p
;   br label %join
; join:
;   %r = phi i32 [ %r.pre, %join.edge ], [ 1, %one ], [ 2, %two ], [ %r.pre.1, %three ]
;   ret i32 %r
; }
