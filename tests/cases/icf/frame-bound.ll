; A twin that calls the other has one more frame. `musttail` promises none, and `llvm.returnaddress` would see it.
@handlers = global [4 x ptr] [ptr @step, ptr @step_too, ptr @caller, ptr @caller_too]

declare ptr @llvm.returnaddress(i32)

define i32 @step(ptr %next, i32 %left) {
  %less = add i32 %left, -1
  %handler = load ptr, ptr %next
  %result = musttail call i32 %handler(ptr %next, i32 %less)
  ret i32 %result
}

define i32 @step_too(ptr %next, i32 %left) {
  %less = add i32 %left, -1
  %handler = load ptr, ptr %next
  %result = musttail call i32 %handler(ptr %next, i32 %less)
  ret i32 %result
}

define ptr @caller(ptr %log) {
  %from = call ptr @llvm.returnaddress(i32 0)
  store volatile ptr %from, ptr %log
  store volatile ptr null, ptr %log
  ret ptr %from
}

define ptr @caller_too(ptr %log) {
  %from = call ptr @llvm.returnaddress(i32 0)
  store volatile ptr %from, ptr %log
  store volatile ptr null, ptr %log
  ret ptr %from
}

; ---- expected ----
; unchanged
