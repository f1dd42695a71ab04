target datalayout = "E"

define void @constants(ptr %p, ptr %q, i16 %x, i8 %y) {
  %at = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 2, ptr %at
  ret void
}

define void @in_order(ptr %p, ptr %q, i16 %x, i8 %y) {
  %at = getelementptr i8, ptr %p, i64 1
  %low = trunc i16 %x to i8
  %shifted = lshr i16 %x, 8
  %high = trunc i16 %shifted to i8
  store i8 %high, ptr %p
  store i8 %low, ptr %at
  ret void
}

; ---- expected ----
; 6:3: done[store-merging]: made these 2 stores one
; 16:3: done[store-merging]: made these 2 stores one
;
; define void @constants(ptr %p, ptr %q, i16 %x, i8 %y) {
;   store i16 258, ptr %p, align 1
;   ret void
; }
;
; define void @in_order(ptr %p, ptr %q, i16 %x, i8 %y) {
;   store i16 %x, ptr %p, align 1
;   ret void
; }
