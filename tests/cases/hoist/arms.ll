declare void @check()

define i32 @chain(i1 %c, ptr %p, i32 %x) {
entry:
  br i1 %c, label %first, label %second
first:
  %a = getelementptr inbounds i8, ptr %p, i64 4
  %one = load i32, ptr %a
  ret i32 %one
second:
  %b = getelementptr i8, ptr %p, i64 4
  %two = load i32, ptr %b
  %r = xor i32 %two, 1
  ret i32 %r
}

define i32 @written(i1 %c, ptr %p, i32 %x) {
entry:
  br i1 %c, label %first, label %second
first:
  store i8 0, ptr %p
  %one = load i32, ptr %p
  ret i32 %one
second:
  %two = load i32, ptr %p
  %r = xor i32 %two, 1
  ret i32 %r
}

define i32 @checked(i1 %c, ptr %p, i32 %x) {
entry:
  br i1 %c, label %first, label %second
first:
  call void @check()
  %one = udiv i32 1, %x
  ret i32 %one
second:
  %two = udiv i32 1, %x
  %r = xor i32 %two, 1
  ret i32 %r
}

; ---- expected ----
; 11:3: done[hoist]: replaced this by `%a`, which now runs before the branch
; 12:3: done[hoist]: replaced this by `%one`, which now runs before the branch
;
; define i32 @chain(i1 %c, ptr %p, i32 %x) {
; entry:
;   %a = getelementptr i8, ptr %p, i64 4
;   %one = load i32, ptr %a
;   br i1 %c, label %first, label %second
; first:
;   ret i32 %one
; second:
;   %r = xor i32 %one, 1
;   ret i32 %r
; }
