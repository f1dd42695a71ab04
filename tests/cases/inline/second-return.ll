; Inlining either would hide from the caller's passes, or from its own, that control comes back a second time.

declare i32 @llvm.eh.sjlj.setjmp(ptr)

define i32 @builtin(ptr %buffer) {
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  ret i32 %again
}

define void @own(ptr %buffer) returns_twice {
  call void asm sideeffect "", "r"(ptr %buffer)
  ret void
}

define i32 @caller(ptr %buffer) {
  call void @own(ptr %buffer)
  %again = call i32 @builtin(ptr %buffer)
  ret i32 %again
}

; ---- expected ----
; 16:3: missed[inline]: did not inline `@own`: the attribute `returns_twice` keeps the two functions apart
; 17:3: missed[inline]: did not inline `@builtin`: it calls `llvm.eh.sjlj.setjmp`
; unchanged
