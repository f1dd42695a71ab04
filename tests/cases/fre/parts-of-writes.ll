target triple = "x86_64-unknown-linux-gnu"

@text = constant [4 x i8] c"abc\00"
declare ptr @calloc(i64, i64)

define i8 @second_byte(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %at = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %at
  ret i8 %r
}

define float @as_float(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load float, ptr %p
  ret float %r
}

define i32 @filled(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
  %r = load i32, ptr %p
  ret i32 %r
}

define i8 @copied(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @text, i64 4, i1 false)
  %at = getelementptr i8, ptr %p, i64 2
  %r = load i8, ptr %at
  ret i8 %r
}

define i32 @cleared() {
  %p = call ptr @calloc(i64 1, i64 8)
  %r = load i32, ptr %p
  ret i32 %r
}

; Its last byte is not written.
define i32 @overhang(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %at = getelementptr i8, ptr %p, i64 1
  %r = load i32, ptr %at
  ret i32 %r
}

; Poison in the second byte would spoil the first.
define i8 @wider_load(ptr %p, ptr noalias %out) {
  %wide = load i16, ptr %p
  store i16 %wide, ptr %out
  %r = load i8, ptr %p
  ret i8 %r
}

; An integer has no provenance.
define ptr @as_pointer(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  %r = load ptr, ptr %p
  ret ptr %r
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; ---- expected ----
; 9:3: done[fre]: replaced this load by its part of what was written there
; 15:3: done[fre]: replaced this load by its part of what was written there
; 21:3: done[fre]: replaced this load by its part of what was written there
; 28:3: done[fre]: replaced this load by its part of what was written there
; 34:3: done[fre]: replaced this load by its part of what was written there
;
; define i8 @second_byte(ptr %p, i32 %x) {
;   store i32 %x, ptr %p
;   %at = getelementptr i8, ptr %p, i64 1
;   %r.lshr = lshr i32 %x, 8
;   %r.trunc = trunc i32 %r.lshr to i8
;   ret i8 %r.trunc
; }
;
; define float @as_float(ptr %p, i32 %x) {
;   store i32 %x, ptr %p
;   %r.bitcast = bitcast i32 %x to float
;   ret float %r.bitcast
; }
;
; define i32 @filled(ptr %p) {
;   call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
;   ret i32 16843009
; }
;
; define i8 @copied(ptr %p) {
;   call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @text, i64 4, i1 false)
;   %at = getelementptr i8, ptr %p, i64 2
;   ret i8 99
; }
;
; define i32 @cleared() {
;   %p = call ptr @calloc(i64 1, i64 8)
;   ret i32 0
; }
