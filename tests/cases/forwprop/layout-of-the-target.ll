; With no `target datalayout`, the triple decides: here `fp128` is aligned to 8 bytes.
target triple = "wasm32-unknown-emscripten"

declare i32 @llvm.objectsize.i32.p0(ptr, i1, i1, i1)

define i32 @size() {
  %record = alloca { i8, fp128 }
  %size = call i32 @llvm.objectsize.i32.p0(ptr %record, i1 false, i1 false, i1 false)
  ret i32 %size
}

; ---- expected ----
; 8:3: done[forwprop]: this is always `24`
;
; define i32 @size() {
;   ret i32 24
; }
