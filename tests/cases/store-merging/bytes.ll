target triple = "x86_64-unknown-linux-gnu"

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
  store i8 %low, ptr %p
  store i8 %high, ptr %at
  ret void
}

define void @swapped(ptr %p, ptr %q, i16 %x, i8 %y) {
  %at = getelementptr i8, ptr %p, i64 1
  %low = trunc i16 %x to i8
  %shifted = lshr i16 %x, 8
  %high = trunc i16 %shifted to i8
  store i8 %high, ptr %p
  store i8 %low, ptr %at
  ret void
}

; Poison in `%y` must stay in its byte.
define void @unrelated(ptr %p, ptr %q, i16 %x, i8 %y) {
  %at = getelementptr i8, ptr %p, i64 1
  store i8 %y, ptr %p
  store i8 2, ptr %at
  ret void
}

define void @read_between(ptr %p, ptr %q, i16 %x, i8 %y) {
  %at = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  %seen = load volatile i8, ptr %q
  store i8 2, ptr %at
  ret void
}

; ---- expected ----
; 6:3: done[store-merging]: made these 2 stores one
; 16:3: done[store-merging]: made these 2 stores one
; 26:3: done[store-merging]: made these 2 stores one
;
; define void @constants(ptr %p, ptr %q, i16 %x, i8 %y) {
;   store i16 513, ptr %p, align 1
;   ret void
; }
;
; define void @in_order(ptr %p, ptr %q, i16 %x, i8 %y) {
;   store i16 %x, ptr %p, align 1
;   ret void
; }
;
; define void @swapped(ptr %p, ptr %q, i16 %x, i8 %y) {
;   %store.call = call i16 @llvm.bswap.i16(i16 %x)
;   store i16 %store.call, ptr %p, align 1
;   ret void
; }
; declare i16 @llvm.bswap.i16(i16)
