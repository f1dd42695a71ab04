; A pointer that is not an integer is copied as a pointer, or its tag would be lost.
target datalayout = "e-p7:128:128:128:32-ni:7"

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

define void @through(ptr %from, ptr %to) {
  %held = alloca { ptr addrspace(7) }, align 16
  call void @llvm.memcpy.p0.p0.i32(ptr align 16 %held, ptr align 16 %from, i32 16, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr align 16 %to, ptr align 16 %held, i32 16, i1 false)
  ret void
}

; ---- expected ----
; 7:3: done[sra]: split `%held` into 1 value
;
; define void @through(ptr %from, ptr %to) {
;   %held.load = load ptr addrspace(7), ptr %from, align 16
;   store ptr addrspace(7) %held.load, ptr %to, align 16
;   ret void
; }
