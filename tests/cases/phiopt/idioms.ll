; Only a negation with `nsw` lets `abs` be poison for the least number.

define i32 @magnitude(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %arm, label %join
arm:
  %minus = sub i32 0, %x
  br label %join
join:
  %r = phi i32 [ %minus, %arm ], [ %x, %entry ]
  ret i32 %r
}

define i32 @larger(i32 %x, i32 %y) {
entry:
  %less = icmp ult i32 %x, %y
  br i1 %less, label %yes, label %no
yes:
  br label %join
no:
  br label %join
join:
  %r = phi i32 [ %y, %yes ], [ %x, %no ]
  ret i32 %r
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @magnitude(i32 -5)
  call void @show(i32 %r0)
  %r1 = call i32 @magnitude(i32 -2147483648)
  call void @show(i32 %r1)
  %r2 = call i32 @larger(i32 -1, i32 2)
  call void @show(i32 %r2)
  %r3 = call i32 @larger(i32 1, i32 2)
  call void @show(i32 %r3)
  ret i32 0
}

; ---- expected ----
; 6:3: done[phiopt]: replaced this branch by a choice between values
; 18:3: done[phiopt]: replaced this branch by a choice between values
;
; define i32 @magnitude(i32 %x) {
; entry:
;   %r = call i32 @llvm.abs.i32(i32 %x, i1 false)
;   ret i32 %r
; }
;
; define i32 @larger(i32 %x, i32 %y) {
; entry:
;   %r = call i32 @llvm.umax.i32(i32 %x, i32 %y)
;   ret i32 %r
; }
; declare i32 @llvm.abs.i32(i32, i1)
; declare i32 @llvm.umax.i32(i32, i32)
