target triple = "x86_64-unknown-linux-gnu"

@text = private constant [4 x i8] c"abc\00"
@other = private constant [4 x i8] c"ab\FF\00"
@unended = private constant [2 x i8] c"ab"
@changing = global [4 x i8] c"abc\00"
@line = private constant [4 x i8] c"%s\0A\00"
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @strncmp(ptr, ptr, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @strchr(ptr, i32)
declare ptr @strcpy(ptr, ptr)
declare ptr @memset(ptr, i32, i64)
declare i32 @isdigit(i32)
declare i32 @abs(i32)
declare double @floor(double)
declare i32 @printf(ptr, ...)

define i32 @unsigned_order(ptr %p, ptr %q) {
  %r = call i32 @strcmp(ptr @text, ptr @other)
  ret i32 %r
}

define i32 @prefix(ptr %p, ptr %q) {
  %r = call i32 @strncmp(ptr @text, ptr @other, i64 2)
  ret i32 %r
}

define i32 @one_byte(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  ret i32 %r
}

define ptr @found(ptr %p, ptr %q) {
  %r = call ptr @strchr(ptr @text, i32 99)
  ret ptr %r
}

define ptr @end(ptr %p, ptr %q) {
  %r = call ptr @strchr(ptr @text, i32 256)
  ret ptr %r
}

define ptr @absent(ptr %p, ptr %q) {
  %r = call ptr @strchr(ptr @text, i32 120)
  ret ptr %r
}

define ptr @copy(ptr %p, ptr %q) {
  %r = call ptr @strcpy(ptr %p, ptr @text)
  ret ptr %r
}

define ptr @fill(ptr %p, ptr %q) {
  %r = call ptr @memset(ptr %p, i32 0, i64 9)
  ret ptr %r
}

define i32 @digit(i32 %x) {
  %r = call i32 @isdigit(i32 %x)
  ret i32 %r
}

define i32 @magnitude(i32 %x) {
  %r = call i32 @abs(i32 %x)
  ret i32 %r
}

define double @rounded(double %x) {
  %r = call double @floor(double %x)
  ret double %r
}

define double @strict(double %x) strictfp {
  %r = call double @floor(double %x) strictfp
  ret double %r
}

define i64 @no_end(ptr %p, ptr %q) {
  %r = call i64 @strlen(ptr @unended)
  ret i64 %r
}

define i64 @variable(ptr %p, ptr %q) {
  %r = call i64 @strlen(ptr @changing)
  ret i64 %r
}

define i64 @own(ptr %p, ptr %q) {
  %r = call i64 @strlen(ptr @text) nobuiltin
  ret i64 %r
}

define i32 @counted(ptr %p, ptr %q) {
  %r = call i32 (ptr, ...) @printf(ptr @line, ptr %p)
  ret i32 %r
}

define i32 @main() {
  call i32 (ptr, ...) @printf(ptr @line, ptr @text)
  ret i32 0
}

; ---- expected ----
; 21:3: done[fab]: replaced this call of `strcmp` by its result, which the arguments decide
; 26:3: done[fab]: replaced this call of `strncmp` by its result, which the arguments decide
; 31:3: done[fab]: replaced this call of `memcmp` by instructions
; 36:3: done[fab]: replaced this call of `strchr` by its result, which the arguments decide
; 41:3: done[fab]: replaced this call of `strchr` by its result, which the arguments decide
; 46:3: done[fab]: replaced this call of `strchr` by its result, which the arguments decide
; 51:3: done[fab]: replaced this call of `strcpy` by an intrinsic
; 56:3: done[fab]: replaced this call of `memset` by an intrinsic
; 61:3: done[fab]: replaced this call of `isdigit` by instructions
; 66:3: done[fab]: replaced this call of `abs` by an intrinsic
; 71:3: done[fab]: replaced this call of `floor` by an intrinsic
; 76:3: missed[fab]: this stays a call: the function is `strictfp`
; 101:3: done[fab]: replaced this call of `printf` by a cheaper call
;
; define i32 @unsigned_order(ptr %p, ptr %q) {
;   ret i32 -1
; }
;
; define i32 @prefix(ptr %p, ptr %q) {
;   ret i32 0
; }
;
; define i32 @one_byte(ptr %p, ptr %q) {
;   %r.load = load i8, ptr %p, align 1
;   %r.zext = zext i8 %r.load to i32
;   %r.load.1 = load i8, ptr %q, align 1
;   %r.zext.1 = zext i8 %r.load.1 to i32
;   %r = sub i32 %r.zext, %r.zext.1
;   ret i32 %r
; }
;
; define ptr @found(ptr %p, ptr %q) {
;   %r = getelementptr i8, ptr @text, i64 2
;   ret ptr %r
; }
;
; define ptr @end(ptr %p, ptr %q) {
;   %r = getelementptr i8, ptr @text, i64 3
;   ret ptr %r
; }
;
; define ptr @absent(ptr %p, ptr %q) {
;   ret ptr null
; }
;
; define ptr @copy(ptr %p, ptr %q) {
;   call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @text, i64 4, i1 false)
;   ret ptr %p
; }
;
; define ptr @fill(ptr %p, ptr %q) {
;   call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 9, i1 false)
;   ret ptr %p
; }
;
; define i32 @digit(i32 %x) {
;   %r.add = add i32 %x, -48
;   %r.icmp = icmp ult i32 %r.add, 10
;   %r = zext i1 %r.icmp to i32
;   ret i32 %r
; }
;
; define i32 @magnitude(i32 %x) {
;   %r = call i32 @llvm.abs.i32(i32 %x, i1 false)
;   ret i32 %r
; }
;
; define double @rounded(double %x) {
;   %r = call double @llvm.floor.f64(double %x)
;   ret double %r
; }
;
; define i32 @main() {
;   %call.call = call i32 @puts(ptr @text)
;   ret i32 0
; }
; declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
; declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
; declare i32 @llvm.abs.i32(i32, i1)
; declare double @llvm.floor.f64(double)
; declare i32 @puts(ptr)
