; Intrinsics at their limits, and loads from inside a constant.

@rows = constant [2 x { i32, [2 x i32] }] [{ i32, [2 x i32] } zeroinitializer, { i32, [2 x i32] } { i32 1, [2 x i32] [i32 2, i32 3] }]

define i32 @f() {
  %v0 = call i32 @llvm.bswap.i32(i32 16909060)
  call void @show(i32 %v0)
  %v1 = call i32 @llvm.fshl.i32(i32 -2147483647, i32 -1073741824, i32 34)
  call void @show(i32 %v1)
  %v2 = call i32 @llvm.fshr.i32(i32 3, i32 16, i32 2)
  call void @show(i32 %v2)
  %v3 = call i32 @llvm.fshr.i32(i32 3, i32 16, i32 32)
  call void @show(i32 %v3)
  %v4 = call i32 @llvm.sadd.sat.i32(i32 2147483647, i32 1)
  call void @show(i32 %v4)
  %v5 = call i32 @llvm.ssub.sat.i32(i32 -2147483647, i32 5)
  call void @show(i32 %v5)
  %v6 = call i32 @llvm.uadd.sat.i32(i32 -2, i32 5)
  call void @show(i32 %v6)
  %v7 = call i32 @llvm.usub.sat.i32(i32 2, i32 5)
  call void @show(i32 %v7)
  %zero = load i32, ptr getelementptr (i8, ptr @rows, i64 8)
  call void @show(i32 %zero)
  %last = load i32, ptr getelementptr (i8, ptr @rows, i64 20)
  ret i32 %last
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f()
  call void @show(i32 %r0)
  ret i32 0
}

; ---- expected ----
; 6:3: done[ccp]: `%v0` is always `67305985`
; 8:3: done[ccp]: `%v1` is always `7`
; 10:3: done[ccp]: `%v2` is always `-1073741820`
; 12:3: done[ccp]: `%v3` is always `16`
; 14:3: done[ccp]: `%v4` is always `2147483647`
; 16:3: done[ccp]: `%v5` is always `-2147483648`
; 18:3: done[ccp]: `%v6` is always `-1`
; 20:3: done[ccp]: `%v7` is always `0`
; 22:3: done[ccp]: `%zero` is always `0`
; 24:3: done[ccp]: `%last` is always `3`
;
; define i32 @f() {
;   call void @show(i32 67305985)
;   call void @show(i32 7)
;   call void @show(i32 -1073741820)
;   call void @show(i32 16)
;   call void @show(i32 2147483647)
;   call void @show(i32 -2147483648)
;   call void @show(i32 -1)
;   call void @show(i32 0)
;   call void @show(i32 0)
;   ret i32 3
; }
