declare i32 @personality(...)
declare i32 @work()
declare i32 @safe() nounwind

define i32 @cannot_unwind() personality ptr @personality {
entry:
  %r = invoke i32 @safe() to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 0
}

define i32 @rebuilt() personality ptr @personality {
entry:
  %r = invoke i32 @work() to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  %object = extractvalue { ptr, i32 } %e, 0
  %kind = extractvalue { ptr, i32 } %e, 1
  br label %again
again:
  %half = insertvalue { ptr, i32 } poison, ptr %object, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %kind, 1
  resume { ptr, i32 } %whole
}

define i32 @changed() personality ptr @personality {
entry:
  %r = invoke i32 @work() to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  %object = extractvalue { ptr, i32 } %e, 0
  %kind = extractvalue { ptr, i32 } %e, 1
  br label %again
again:
  %half = insertvalue { ptr, i32 } poison, ptr %object, 0
  %whole = insertvalue { ptr, i32 } %half, i32 0, 1
  resume { ptr, i32 } %whole
}

define i32 @catches() personality ptr @personality {
entry:
  %r = invoke i32 @work() to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  resume { ptr, i32 } %e
}

define i32 @cleans() personality ptr @personality {
entry:
  %r = invoke i32 @work() to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  call i32 @safe()
  resume { ptr, i32 } %e
}

; ---- expected ----
; 7:3: done[ehcleanup]: made this a call: its callee cannot unwind
; 10:1: done[ehcleanup]: removed `%pad`, which nothing reaches
; 17:3: done[ehcleanup]: made this a call: its landing pad does nothing
; 20:1: done[ehcleanup]: removed `%pad`, which nothing reaches
; 25:1: done[ehcleanup]: removed `%again`, which nothing reaches
;
; define i32 @cannot_unwind() personality ptr @personality {
; entry:
;   %r = call i32 @safe()
;   br label %done
; done:
;   ret i32 %r
; }
;
; define i32 @rebuilt() personality ptr @personality {
; entry:
;   %r = call i32 @work()
;   br label %done
; done:
;   ret i32 %r
; }
