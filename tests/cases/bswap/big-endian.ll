target datalayout = "E"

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

define i16 @big(ptr %p, ptr %q) {
  %at = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  %second = load i8, ptr %at
  %low = zext i8 %second to i16
  %wide = zext i8 %first to i16
  %high = shl i16 %wide, 8
  %r = or i16 %high, %low
  ret i16 %r
}

; ---- expected ----
; 10:3: done[bswap]: made these 2 bytes one load
; 21:3: done[bswap]: made these 2 bytes one load
;
; define i16 @little(ptr %p, ptr %q) {
;   %second.load = load i16, ptr %p, align 1
;   %r = call i16 @llvm.bswap.i16(i16 %second.load)
;   ret i16 %r
; }
;
; define i16 @big(ptr %p, ptr %q) {
;   %r = load i16, ptr %p, align 1
;   ret i16 %r
; }
; declare i16 @llvm.bswap.i16(i16)
