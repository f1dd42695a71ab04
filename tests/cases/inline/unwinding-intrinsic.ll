; Resuming a coroutine may throw, so under an `invoke` it becomes one. `llvm.assume` cannot.
declare void @llvm.coro.resume(ptr)
declare void @llvm.assume(i1)
declare i32 @personality(...)

define internal void @wake(ptr %handle, i1 %ready) {
  call void @llvm.assume(i1 %ready)
  call void @llvm.coro.resume(ptr %handle)
  ret void
}

define i1 @throws(ptr %handle, i1 %ready) personality ptr @personality {
entry:
  invoke void @wake(ptr %handle, i1 %ready) to label %quiet unwind label %thrown
quiet:
  ret i1 false
thrown:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i1 true
}

; ---- expected ----
; 14:3: done[inline]: inlined `@wake`, at a cost of -5
;
; define i1 @throws(ptr %handle, i1 %ready) personality ptr @personality {
; entry:
;   br label %wake.0
;
; wake.0:
;   call void @llvm.assume(i1 %ready)
;   invoke void @llvm.coro.resume(ptr %handle)
;           to label %invoke.cont unwind label %thrown
;
; invoke.cont:
;   br label %wake.exit
;
; wake.exit:
;   br label %quiet
; quiet:
;   ret i1 false
; thrown:
;   %exception = landingpad { ptr, i32 } catch ptr null
;   ret i1 true
; }
