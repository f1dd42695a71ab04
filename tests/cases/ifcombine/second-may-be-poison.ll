; The shift is poison where the first test fails, so the two are joined by a `select`.

define i32 @f(i32 %bits, i32 %n) {
entry:
  %fits = icmp ult i32 %n, 32
  br i1 %fits, label %second, label %no
second:
  %rest = lshr i32 %bits, %n
  %none = icmp eq i32 %rest, 0
  br i1 %none, label %no, label %yes
yes:
  ret i32 %rest
no:
  ret i32 -1
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(i32 12, i32 2)
  call void @show(i32 %r0)
  %r1 = call i32 @f(i32 12, i32 4)
  call void @show(i32 %r1)
  %r2 = call i32 @f(i32 12, i32 99)
  call void @show(i32 %r2)
  ret i32 0
}

; ---- expected ----
; 10:3: done[ifcombine]: combined this test with the one before it
;
; define i32 @f(i32 %bits, i32 %n) {
; entry:
;   %fits = icmp ult i32 %n, 32
;   %rest = lshr i32 %bits, %n
;   %none = icmp eq i32 %rest, 0
;   %none.not = xor i1 %none, true
;   %none.not.and = select i1 %fits, i1 %none.not, i1 false
;   br i1 %none.not.and, label %yes, label %no
; yes:
;   ret i32 %rest
; no:
;   ret i32 -1
; }
