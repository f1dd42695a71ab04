; LLVM 18 and later align `i128` to 16 bytes here, and earlier ones to 8. No pass may rely on either.
; ARGS: -O2
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@record = constant { i8, i128 } { i8 1, i128 9 }

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
  %copy = alloca { i8, i128 }
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @record, i64 24, i1 false)
  %wide = getelementptr { i8, i128 }, ptr %copy, i32 0, i32 1
  %low = load i32, ptr %wide
  ret i32 %low
}

; ---- expected ----
; 11:3: missed[ssa]: `%copy` stays in memory: its address is used by `call`
; 11:3: missed[sra]: `%copy` stays in memory: its offsets depend on the data layout, and the module has none that every LLVM reads alike
; 11:3: done[pure-const]: found that it is `nounwind willreturn readnone`
; 11:3: missed[sra]: `%copy` stays in memory: its offsets depend on the data layout, and the module has none that every LLVM reads alike
;
; define i32 @main() nounwind willreturn readnone {
;   %copy = alloca { i8, i128 }
;   call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @record, i64 24, i1 false)
;   %wide = getelementptr { i8, i128 }, ptr %copy, i32 0, i32 1
;   %low = load i32, ptr %wide
;   ret i32 %low
; }
