; The original is gone by the second copy.
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i64 %n) {
  %copy = alloca i64
  %result = alloca i64
  %saved = alloca ptr
  %top = call ptr @llvm.stacksave()
  store volatile ptr %top, ptr %saved
  %array = alloca i64, i64 %n
  store i64 7, ptr %array
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %array, i64 8, i1 false)
  %again = load ptr, ptr %saved
  call void @llvm.stackrestore(ptr %again)
  %first = load volatile i32, ptr %result
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %copy, i64 8, i1 false)
  %x = load i32, ptr %result
  ret i32 %x
}

; ---- expected ----
; 15:3: missed[retslot]: `%copy` is still copied: the destination is in use before
; 15:3: missed[retslot]: this still reads the copy: the original may have changed
; unchanged
