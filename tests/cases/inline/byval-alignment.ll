; The body counts on the parameter's alignment, though the call names a smaller one.

define <4 x i32> @read(ptr byval([4 x i32]) align 16 %copy) {
  %all = load <4 x i32>, ptr %copy, align 16
  ret <4 x i32> %all
}

define <4 x i32> @caller(ptr %from) {
  %all = call <4 x i32> @read(ptr byval([4 x i32]) align 4 %from)
  ret <4 x i32> %all
}

; ---- expected ----
; 9:3: done[inline]: inlined `@read`, at a cost of -5
;
; define <4 x i32> @caller(ptr %from) {
;   %from.copy = alloca [4 x i32], align 16
;   call void @llvm.memcpy.p0.p0.i64(ptr %from.copy, ptr %from, i64 16, i1 false)
;   %all = load <4 x i32>, ptr %from.copy, align 16
;   ret <4 x i32> %all
; }
; declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
