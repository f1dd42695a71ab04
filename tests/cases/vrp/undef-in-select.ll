; An `undef` may pass the test and still be chosen as a large number. So only a `noundef` value loses its mask.

define i32 @any(i32 %x) {
  %small = icmp ult i32 %x, 8
  %chosen = select i1 %small, i32 %x, i32 0
  %masked = and i32 %chosen, 7
  ret i32 %masked
}

define i32 @defined(i32 noundef %x) {
  %small = icmp ult i32 %x, 8
  %chosen = select i1 %small, i32 %x, i32 0
  %masked = and i32 %chosen, 7
  ret i32 %masked
}

; ---- expected ----
; 13:3: done[vrp]: removed this: its first operand is already in the range
;
; define i32 @defined(i32 noundef %x) {
;   %small = icmp ult i32 %x, 8
;   %chosen = select i1 %small, i32 %x, i32 0
;   ret i32 %chosen
; }
