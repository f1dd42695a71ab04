define i16 @little(ptr %p, ptr %q) {
  %at = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  %second = load i8, ptr %at
  %low = zext i8 %first to i16
  %wide = zext i8 %second to i16
  %high = shl i16 %wide, 8
  %r = or i16 %high, %low
  ret i16 %r
}

; ---- expected ----
; 8:3: missed[bswap]: these loads stay apart: the module does not state its byte order
; unchanged
