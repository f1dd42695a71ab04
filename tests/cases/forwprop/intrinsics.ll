; `llvm.expect` becomes weights, also through a negation, and the questions about constants and sizes are answered.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

@table = constant { i32, [3 x i8] } { i32 5, [3 x i8] c"abc" }

define i64 @f(i1 %c, i32 %x, ptr %p) {
entry:
  %wide = zext i1 %c to i64
  %hint = call i64 @llvm.expect.i64(i64 %wide, i64 1)
  %rare = icmp eq i64 %hint, 0
  br i1 %rare, label %sizes, label %constants
sizes:
  %left = call i64 @llvm.objectsize.i64.p0(ptr getelementptr (i8, ptr @table, i64 5), i1 false, i1 true, i1 false)
  %unknown = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %both = add i64 %left, %unknown
  ret i64 %both
constants:
  %is = call i1 @llvm.is.constant.i32(i32 %x)
  %letters = load i16, ptr getelementptr (i8, ptr @table, i64 5), align 1
  %number = zext i16 %letters to i64
  %r = select i1 %is, i64 0, i64 %number
  ret i64 %r
}

declare i64 @llvm.expect.i64(i64, i64)
declare i1 @llvm.is.constant.i32(i32)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)

; ---- expected ----
; 12:3: done[forwprop]: gave this branch the weights that `llvm.expect` asks for
; 10:3: done[forwprop]: removed `llvm.expect`
; 11:3: done[forwprop]: rewrote `(cmp (zext x) A)` as `(ucmp x (trunc A))`
; 11:3: done[forwprop]: rewrote `(eqne x A)` as `(xor x -1)`
; 19:3: done[forwprop]: this is always `false`
; 20:3: done[forwprop]: this is always `25442`
; 21:3: done[forwprop]: this is always `25442`
; 22:3: done[forwprop]: this only passes a value on
; 14:3: done[forwprop]: this is always `3`
; 16:3: done[forwprop]: put the constant on the right
; 12:3: done[forwprop]: exchanged the targets in place of negating the condition
;
; define i64 @f(i1 %c, i32 %x, ptr %p) {
; entry:
;   br i1 %c, label %constants, label %sizes, !prof !0
; sizes:
;   %unknown = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
;   %both = add i64 %unknown, 3
;   ret i64 %both
; constants:
;   ret i64 25442
; }
; !0 = !{!"branch_weights", i32 2000, i32 1}
