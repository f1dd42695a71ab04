; Only the first keeps its type.
define <2 x ptr> @addresses(ptr %p) {
  %start = getelementptr [4 x i32], ptr %p, i64 0, i64 0
  %spread = getelementptr i32, ptr %start, <2 x i64> zeroinitializer
  ret <2 x ptr> %spread
}

; ---- expected ----
; 3:3: done[copyprop]: replaced `%start` by `%p`
;
; define <2 x ptr> @addresses(ptr %p) {
;   %spread = getelementptr i32, ptr %p, <2 x i64> zeroinitializer
;   ret <2 x ptr> %spread
; }
