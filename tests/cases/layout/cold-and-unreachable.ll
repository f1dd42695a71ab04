declare void @abort() noreturn
declare void @log() cold
declare void @may_throw()
declare i32 @personality(...)

define void @f(i1 %bad, i1 %odd) personality ptr @personality {
entry:
  br i1 %bad, label %fail, label %check
orphan:
  br label %done
fail:
  call void @abort()
  unreachable
check:
  br i1 %odd, label %note, label %work
note:
  call void @log()
  br label %work
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %recover
recover:
  br label %done
work:
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret void
}

; ---- expected ----
; 7:1: done[layout]: gave 8 of 9 blocks a new place
;
; define void @f(i1 %bad, i1 %odd) personality ptr @personality {
; entry:
;   br i1 %bad, label %fail, label %check
; check:
;   br i1 %odd, label %note, label %work
; work:
;   invoke void @may_throw() to label %done unwind label %pad
; done:
;   ret void
; fail:
;   call void @abort()
;   unreachable
; note:
;   call void @log()
;   br label %work
; pad:
;   %caught = landingpad { ptr, i32 } cleanup
;   br label %recover
; recover:
;   br label %done
; orphan:
;   br label %done
; }
