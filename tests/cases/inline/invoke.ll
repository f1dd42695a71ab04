; A call becomes an invoke, the inner pad takes the outer's clause, and `resume` joins the outer handler.
declare i32 @personality(...)
declare i32 @work()
declare void @tidy() nounwind

define internal i32 @inner() personality ptr @personality {
entry:
  %first = call i32 @work()
  %second = invoke i32 @work() to label %done unwind label %cleanup
done:
  %sum = add i32 %first, %second
  ret i32 %sum
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call void @tidy()
  resume { ptr, i32 } %exception
}

define i32 @outer(i32 %fallback) personality ptr @personality {
entry:
  %value = invoke i32 @inner() to label %join unwind label %catch
catch:
  %chosen = phi i32 [ %fallback, %entry ]
  %caught = landingpad { ptr, i32 } catch ptr null
  %selector = extractvalue { ptr, i32 } %caught, 1
  %code = add i32 %chosen, %selector
  br label %join
join:
  %result = phi i32 [ %value, %entry ], [ %code, %catch ]
  ret i32 %result
}

; ---- expected ----
; 21:3: done[inline]: inlined `@inner`, at a cost of 13
;
; define i32 @outer(i32 %fallback) personality ptr @personality {
; entry:
;   br label %inner.entry
;
; inner.entry:
;   %first = invoke i32 @work()
;           to label %invoke.cont unwind label %catch
;
; invoke.cont:
;   %second = invoke i32 @work()
;           to label %inner.done unwind label %inner.cleanup
;
; inner.done:
;   %sum = add i32 %first, %second
;   br label %inner.exit
;
; inner.cleanup:
;   %exception = landingpad { ptr, i32 }
;           cleanup
;           catch ptr null
;   call void @tidy()
;   br label %catch.body
;
; inner.exit:
;   br label %join
; catch:
;   %chosen = phi i32 [ %fallback, %inner.entry ]
;   %caught = landingpad { ptr, i32 } catch ptr null
;   br label %catch.body
;
; catch.body:
;   %chosen.merged = phi i32 [ %chosen, %catch ], [ %fallback, %inner.cleanup ]
;   %caught.merged = phi { ptr, i32 } [ %caught, %catch ], [ %exception, %inner.cleanup ]
;   %selector = extractvalue { ptr, i32 } %caught.merged, 1
;   %code = add i32 %chosen.merged, %selector
;   br label %join
; join:
;   %result = phi i32 [ %sum, %inner.exit ], [ %code, %catch.body ]
;   ret i32 %result
; }
