define void @constants(ptr %p, ptr %q, i16 %x, i8 %y) {
  %at = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 2, ptr %at
  ret void
}

; ---- expected ----
; 3:3: missed[store-merging]: these stores stay apart: the module does not state its byte order
; unchanged
