; Nothing here needs LLVM 16, so neither may the result.
define i32 @first(ptr %p) {
  %value = load i32, ptr %p
  ret i32 %value
}

; ---- expected ----
; 3:3: done[pure-const]: found that it is `nounwind willreturn readonly argmemonly`
;
; define i32 @first(ptr %p) nounwind willreturn readonly argmemonly {
;   %value = load i32, ptr %p
;   ret i32 %value
; }
