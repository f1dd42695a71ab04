target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @make(ptr nocapture)
declare void @use(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @returned(ptr noalias sret([64 x i8]) align 1 %result) {
  %temporary = alloca [64 x i8]
  call void @llvm.memset.p0.i64(ptr %temporary, i8 0, i64 64, i1 false)
  store i8 1, ptr %temporary
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 64, i1 false)
  ret void
}

define void @with_gaps(ptr noalias sret([64 x i8]) align 1 %result) {
  %temporary = alloca [64 x i8]
  store i8 1, ptr %temporary
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 64, i1 false)
  ret void
}

define void @escaped() {
  %temporary = alloca [64 x i8]
  %result = alloca [64 x i8]
  call void @use(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 64, i1 false)
  call void @use(ptr %result)
  ret void
}

define void @in_use() {
  %temporary = alloca [64 x i8]
  %result = alloca [64 x i8]
  call void @use(ptr %result)
  call void @make(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 64, i1 false)
  call void @use(ptr %result)
  ret void
}

define void @relayed(ptr %to, ptr %from) {
  %temporary = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %temporary, ptr %from, i64 64, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %temporary, i64 64, i1 false)
  ret void
}

define void @changed(ptr %to, ptr %from) {
  %temporary = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %temporary, ptr %from, i64 64, i1 false)
  store i8 0, ptr %to
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %temporary, i64 64, i1 false)
  ret void
}

define void @filled(ptr %to) {
  %temporary = alloca [64 x i8]
  call void @llvm.memset.p0.i64(ptr %temporary, i8 0, i64 64, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %temporary, i64 64, i1 false)
  ret void
}

; ---- expected ----
; 12:3: done[retslot]: built `%temporary` in `%result`, and removed this copy
; 19:3: missed[retslot]: `%temporary` is still copied: the caller could see it half built, or its own bytes in the gaps
; 27:3: missed[retslot]: `%temporary` is still copied: its address escapes
; 37:3: missed[retslot]: `%temporary` is still copied: the destination is in use before
; 45:3: done[retslot]: made this copy of a copy read the original
; 53:3: missed[retslot]: this still reads the copy: the original may have changed
; 60:3: done[retslot]: made this copy of a fill a fill
;
; define void @returned(ptr noalias sret([64 x i8]) align 1 %result) {
;   call void @llvm.memset.p0.i64(ptr %result, i8 0, i64 64, i1 false)
;   store i8 1, ptr %result
;   ret void
; }
;
; define void @relayed(ptr %to, ptr %from) {
;   %temporary = alloca [64 x i8]
;   call void @llvm.memcpy.p0.p0.i64(ptr %temporary, ptr %from, i64 64, i1 false)
;   call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 64, i1 false)
;   ret void
; }
;
; define void @filled(ptr %to) {
;   %temporary = alloca [64 x i8]
;   call void @llvm.memset.p0.i64(ptr %temporary, i8 0, i64 64, i1 false)
;   call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 64, i1 false)
;   ret void
; }
; declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
