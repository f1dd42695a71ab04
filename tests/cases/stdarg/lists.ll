declare void @print(ptr)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

define void @unread(i32 %level, ...) {
  %list = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

define void @handed_on(i32 %level, ...) {
  %list = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %list)
  call void @print(ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

; ---- expected ----
; 7:3: done[stdarg]: removed this: nothing reads `%list`
; 8:3: done[stdarg]: removed this: nothing reads `%list`
; 15:3: missed[stdarg]: this may read the arguments in `%list`
;
; define void @unread(i32 %level, ...) {
;   ret void
; }
