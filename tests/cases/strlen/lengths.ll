target triple = "x86_64-unknown-linux-gnu"

@text = private constant [4 x i8] c"abc\00"
@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
declare i64 @strlen(ptr)
declare ptr @strcpy(ptr, ptr)
declare ptr @strcat(ptr, ptr)
declare i32 @puts(ptr)

define i1 @empty(ptr %p) {
  %length = call i64 @strlen(ptr %p)
  %r = icmp eq i64 %length, 0
  ret i1 %r
}

define i64 @written(ptr %p, ptr %q) {
  %before = call i64 @strlen(ptr %p)
  store i8 0, ptr %q
  %after = call i64 @strlen(ptr %p)
  %r = sub i64 %before, %after
  ret i64 %r
}

define i32 @main() {
  %buffer = alloca [16 x i8]
  call ptr @strcpy(ptr %buffer, ptr @text)
  call ptr @strcat(ptr %buffer, ptr @text)
  %length = call i64 @strlen(ptr %buffer)
  %narrow = trunc i64 %length to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %narrow)
  call i32 @puts(ptr %buffer)
  ret i32 0
}

; ---- expected ----
; 12:3: done[strlen]: replaced this call of `strlen` by the first byte: only whether it is zero matters
; 27:3: done[strlen]: replaced this call of `strcpy` by a copy of a known length
; 28:3: done[strlen]: replaced this call of `strcat` by a copy of a known length
; 29:3: done[strlen]: replaced this call of `strlen` by the length, which is known
;
; define i1 @empty(ptr %p) {
;   %length.load = load i8, ptr %p, align 1
;   %length.zext = zext i8 %length.load to i64
;   %r = icmp eq i64 %length.zext, 0
;   ret i1 %r
; }
;
; define i32 @main() {
;   %buffer = alloca [16 x i8]
;   call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr @text, i64 4, i1 false)
;   %call.getelementptr = getelementptr i8, ptr %buffer, i64 3
;   call void @llvm.memcpy.p0.p0.i64(ptr %call.getelementptr, ptr @text, i64 4, i1 false)
;   %narrow = trunc i64 6 to i32
;   call i32 (ptr, ...) @printf(ptr @format, i32 %narrow)
;   call i32 @puts(ptr %buffer)
;   ret i32 0
; }
; declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
