define i32 @swap(i32 %x) {
  %a = shl i32 %x, 24
  %b.masked = and i32 %x, 65280
  %b = shl i32 %b.masked, 8
  %c.shifted = lshr i32 %x, 8
  %c = and i32 %c.shifted, 65280
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %r = or i32 %abc, %d
  ret i32 %r
}

; One bit is missing.
define i32 @nearly(i32 %x) {
  %a = shl i32 %x, 24
  %b.masked = and i32 %x, 65280
  %b = shl i32 %b.masked, 8
  %c.shifted = lshr i32 %x, 8
  %c = and i32 %c.shifted, 65024
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %r = or i32 %abc, %d
  ret i32 %r
}

; ---- expected ----
; 10:3: done[bswap]: this swaps the bytes of `%x`
;
; define i32 @swap(i32 %x) {
;   %r = call i32 @llvm.bswap.i32(i32 %x)
;   ret i32 %r
; }
; declare i32 @llvm.bswap.i32(i32)
