define i32 @shared_target(i32 %x) {
entry:
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %join, label %second
second:
  %is5 = icmp eq i32 %x, 5
  br i1 %is5, label %five, label %third
third:
  %not9 = icmp ne i32 %x, 9
  br i1 %not9, label %other, label %join
five:
  ret i32 50
other:
  ret i32 %x
join:
  %r = phi i32 [ 10, %entry ], [ 10, %third ]
  ret i32 %r
}

define i32 @told_apart(i32 %x) {
entry:
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %join, label %second
second:
  %is5 = icmp eq i32 %x, 5
  br i1 %is5, label %five, label %third
third:
  %not9 = icmp ne i32 %x, 9
  br i1 %not9, label %other, label %join
five:
  ret i32 50
other:
  ret i32 %x
join:
  %r = phi i32 [ 10, %entry ], [ 90, %third ]
  ret i32 %r
}

define i32 @repeated(i32 %x) {
entry:
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %join, label %second
second:
  %is5 = icmp eq i32 %x, 5
  br i1 %is5, label %five, label %third
third:
  %not9 = icmp ne i32 %x, 5
  br i1 %not9, label %other, label %join
five:
  ret i32 50
other:
  ret i32 %x
join:
  %r = phi i32 [ 10, %entry ], [ 10, %third ]
  ret i32 %r
}

; ---- expected ----
; 3:3: done[iftoswitch]: made these 3 tests of `%x` a `switch`
; 28:3: missed[iftoswitch]: this test stays apart: a phi tells its way from that of an earlier one
;
; define i32 @shared_target(i32 %x) {
; entry:
;   switch i32 %x, label %other [
;     i32 1, label %join
;     i32 5, label %five
;     i32 9, label %join
;   ]
; five:
;   ret i32 50
; other:
;   ret i32 %x
; join:
;   %r = phi i32 [ 10, %entry ], [ 10, %entry ]
;   ret i32 %r
; }
