; With no data layout only `%fields` is split, since that needs no offset or byte order.

declare void @use(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i64 @f(i64 %i, ptr %p) {
  %fields = alloca { i32, i64 }
  %copied = alloca { i32, i64 }
  %halves = alloca i64
  %indexed = alloca [4 x i64]
  %passed = alloca [2 x i64]
  %watched = alloca [2 x i64]
  %second = getelementptr { i32, i64 }, ptr %fields, i32 0, i32 1
  store i64 %i, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %copied, i64 12, i1 false)
  store i64 %i, ptr %halves
  %half = load i32, ptr %halves
  %cell = getelementptr [4 x i64], ptr %indexed, i64 0, i64 %i
  store i64 1, ptr %cell
  call void @use(ptr %passed)
  store volatile i64 1, ptr %watched
  %r = load i64, ptr %second
  ret i64 %r
}

; ---- expected ----
; 7:3: done[sra]: split `%fields` into 1 value
; 8:3: missed[sra]: `%copied` stays in memory: its offsets depend on the data layout, and the module has none that every LLVM reads alike
; 9:3: missed[sra]: `%halves` stays in memory: its offsets depend on the data layout, and the module has none that every LLVM reads alike
; 10:3: missed[sra]: `%indexed` stays in memory: it is accessed at an offset that is not constant
; 11:3: missed[sra]: `%passed` stays in memory: its address is used for more than plain loads, stores and copies
; 12:3: missed[sra]: `%watched` stays in memory: it has a volatile or atomic access
;
; define i64 @f(i64 %i, ptr %p) {
;   %copied = alloca { i32, i64 }
;   %halves = alloca i64
;   %indexed = alloca [4 x i64]
;   %passed = alloca [2 x i64]
;   %watched = alloca [2 x i64]
;   call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %copied, i64 12, i1 false)
;   store i64 %i, ptr %halves
;   %half = load i32, ptr %halves
;   %cell = getelementptr [4 x i64], ptr %indexed, i64 0, i64 %i
;   store i64 1, ptr %cell
;   call void @use(ptr %passed)
;   store volatile i64 1, ptr %watched
;   ret i64 %i
; }
