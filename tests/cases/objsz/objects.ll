target triple = "x86_64-unknown-linux-gnu"

declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
declare ptr @make(i64, i64) allocsize(0, 1)

define i64 @greatest(i1 %c, ptr %given) {
  %small = alloca [4 x i8]
  %large = alloca [9 x i8]
  %p = select i1 %c, ptr %small, ptr %large
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %r
}

define i64 @least(i1 %c, ptr %given) {
  %small = alloca [4 x i8]
  %large = alloca [9 x i8]
  %p = select i1 %c, ptr %small, ptr %large
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  ret i64 %r
}

define i64 @unknown_greatest(i1 %c, ptr %given) {
  %small = alloca [4 x i8]
  %large = alloca [9 x i8]
  %p = select i1 %c, ptr %small, ptr %given
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %r
}

define i64 @unknown_least(i1 %c, ptr %given) {
  %small = alloca [4 x i8]
  %large = alloca [9 x i8]
  %p = select i1 %c, ptr %small, ptr %given
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  ret i64 %r
}

define i64 @allocated(i1 %c, ptr %given) {
  %start = call ptr @make(i64 3, i64 8)
  %p = getelementptr i8, ptr %start, i64 4
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %r
}

; ---- expected ----
; 10:3: done[objsz]: the object has 9 bytes left
; 18:3: done[objsz]: the object has 4 bytes left
; 26:3: done[objsz]: answered that the object is not known
; 34:3: done[objsz]: answered that the object is not known
; 41:3: done[objsz]: the object has 20 bytes left
;
; define i64 @greatest(i1 %c, ptr %given) {
;   ret i64 9
; }
;
; define i64 @least(i1 %c, ptr %given) {
;   ret i64 4
; }
;
; define i64 @unknown_greatest(i1 %c, ptr %given) {
;   %large = alloca [9 x i8]
;   ret i64 -1
; }
;
; define i64 @unknown_least(i1 %c, ptr %given) {
;   %large = alloca [9 x i8]
;   ret i64 0
; }
;
; define i64 @allocated(i1 %c, ptr %given) {
;   %start = call ptr @make(i64 3, i64 8)
;   ret i64 20
; }
