; `llvm.localrecover` names the frame of one function, so that function must be the one that runs.

declare void @llvm.localescape(...)
declare ptr @llvm.localrecover(ptr, ptr, i32)

define void @first() {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  store i32 1, ptr %slot
  ret void
}

define void @second() {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  store i32 1, ptr %slot
  ret void
}

define ptr @filter(ptr %frame) {
  %slot = call ptr @llvm.localrecover(ptr @second, ptr %frame, i32 0)
  ret ptr %slot
}

; ---- expected ----
; unchanged
