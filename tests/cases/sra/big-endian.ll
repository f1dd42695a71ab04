; The first byte is the high one.

target datalayout = "E"

define i8 @f(i16 %x) {
  %slot = alloca i16
  store i16 %x, ptr %slot
  %r = load i8, ptr %slot
  ret i8 %r
}

; ---- expected ----
; 6:3: done[sra]: split `%slot` into 2 values
;
; define i8 @f(i16 %x) {
;   %slot.lshr = lshr i16 %x, 8
;   %slot.trunc = trunc i16 %slot.lshr to i8
;   %slot.trunc.1 = trunc i16 %x to i8
;   ret i8 %slot.trunc
; }
