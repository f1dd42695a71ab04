; The division and the load stay behind their tests.

define i32 @divide(i32 %x, i32 %y) {
entry:
  %ok = icmp ne i32 %y, 0
  br i1 %ok, label %arm, label %join
arm:
  %q = udiv i32 %x, %y
  br label %join
join:
  %r = phi i32 [ %q, %arm ], [ -1, %entry ]
  ret i32 %r
}

define i32 @read(ptr %p) {
entry:
  %ok = icmp ne ptr %p, null
  br i1 %ok, label %arm, label %join
arm:
  %v = load i32, ptr %p
  br label %join
join:
  %r = phi i32 [ %v, %arm ], [ -2, %entry ]
  ret i32 %r
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @divide(i32 1, i32 0)
  call void @show(i32 %r0)
  %r1 = call i32 @read(ptr null)
  call void @show(i32 %r1)
  ret i32 0
}

; ---- expected ----
; 6:3: missed[phiopt]: this stays a branch: an arm has an effect, may trap or is costly
; 18:3: missed[phiopt]: this stays a branch: an arm has an effect, may trap or is costly
; unchanged
