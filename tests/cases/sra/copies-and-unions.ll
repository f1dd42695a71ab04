; A struct is cleared, copied in part, and read as other types than it was written as.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

%pair = type { i32, i16, ptr }

@source = global %pair { i32 258, i16 3, ptr @source }
@target = global %pair zeroinitializer

define i32 @copied(i32 %x) {
  %a = alloca %pair
  %b = alloca %pair
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %a, ptr align 8 @source, i64 16, i1 false)
  store i32 %x, ptr %a
  call void @llvm.memset.p0.i64(ptr %b, i8 1, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 @target, ptr %a, i64 16, i1 false)
  %middle = getelementptr i8, ptr %b, i64 2
  %r = load i32, ptr %middle, align 2
  ret i32 %r
}

define i32 @punned(float %x) {
  %u = alloca { float, i32 }
  %whole = insertvalue { float, i32 } { float 0.0, i32 9 }, float %x, 0
  store { float, i32 } %whole, ptr %u
  %r = load i32, ptr %u
  ret i32 %r
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @copied(i32 196609)
  call void @show(i32 %r0)
  %r1 = call i32 @punned(float 1.5)
  call void @show(i32 %r1)
  ret i32 0
}

; ---- expected ----
; 11:3: done[sra]: split `%a` into 3 values
; 12:3: done[sra]: split `%b` into 3 values
; 24:3: done[sra]: split `%u` into 2 values
;
; define i32 @copied(i32 %x) {
;   %a.load = load i32, ptr @source, align 8
;   %a.getelementptr = getelementptr inbounds i8, ptr @source, i64 4
;   %a.load.1 = load i32, ptr %a.getelementptr, align 4
;   %a.getelementptr.1 = getelementptr inbounds i8, ptr @source, i64 8
;   %a.load.2 = load ptr, ptr %a.getelementptr.1, align 8
;   %b.trunc = trunc i32 %x to i16
;   %b.lshr = lshr i32 %x, 16
;   %b.trunc.1 = trunc i32 %b.lshr to i16
;   store i32 %x, ptr @target, align 8
;   %a.getelementptr.2 = getelementptr inbounds i8, ptr @target, i64 4
;   store i32 %a.load.1, ptr %a.getelementptr.2, align 4
;   %a.getelementptr.3 = getelementptr inbounds i8, ptr @target, i64 8
;   store ptr %a.load.2, ptr %a.getelementptr.3, align 8
;   %r.zext = zext i16 %b.trunc.1 to i32
;   %r.zext.1 = zext i16 257 to i32
;   %r.shl = shl i32 %r.zext.1, 16
;   %r.or = or i32 %r.zext, %r.shl
;   ret i32 %r.or
; }
;
; define i32 @punned(float %x) {
;   %whole = insertvalue { float, i32 } { float 0.0, i32 9 }, float %x, 0
;   %u.extractvalue = extractvalue { float, i32 } %whole, 0
;   %u.extractvalue.1 = extractvalue { float, i32 } %whole, 1
;   %r.bitcast = bitcast float %u.extractvalue to i32
;   ret i32 %r.bitcast
; }
