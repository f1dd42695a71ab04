declare void @may_throw()
declare i32 @personality(...)

define void @f() personality ptr @personality {
entry:
  invoke void @may_throw() to label %normal unwind label %pad
normal:
  br label %done
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}

; ---- expected ----
; unchanged
