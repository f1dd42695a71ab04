declare i64 @llvm.expect.i64(i64, i64)

define i32 @profile(i1 %c) {
entry:
  br i1 %c, label %rare, label %usual, !prof !0
rare:
  ret i32 1
usual:
  ret i32 2
}

define i32 @expect(i64 %x) {
entry:
  %hinted = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %c = icmp ne i64 %hinted, 0
  br i1 %c, label %rare, label %usual
rare:
  ret i32 1
usual:
  ret i32 2
}

; The weights of two edges to one block add up.
define i32 @cases(i32 %x) {
entry:
  switch i32 %x, label %default [
    i32 1, label %twice
    i32 2, label %twice
  ], !prof !1
default:
  ret i32 1
twice:
  ret i32 2
}

!0 = !{!"branch_weights", !"expected", i32 1, i32 2000}
!1 = !{!"branch_weights", i32 30, i32 20, i32 20}

; ---- expected ----
; 4:1: done[layout]: gave 2 of 3 blocks a new place
; 13:1: done[layout]: gave 2 of 3 blocks a new place
; 25:1: done[layout]: gave 2 of 3 blocks a new place
;
; define i32 @profile(i1 %c) {
; entry:
;   br i1 %c, label %rare, label %usual, !prof !0
; usual:
;   ret i32 2
; rare:
;   ret i32 1
; }
;
; define i32 @expect(i64 %x) {
; entry:
;   %hinted = call i64 @llvm.expect.i64(i64 %x, i64 0)
;   %c = icmp ne i64 %hinted, 0
;   br i1 %c, label %rare, label %usual
; usual:
;   ret i32 2
; rare:
;   ret i32 1
; }
;
; define i32 @cases(i32 %x) {
; entry:
;   switch i32 %x, label %default [
;     i32 1, label %twice
;     i32 2, label %twice
;   ], !prof !1
; twice:
;   ret i32 2
; default:
;   ret i32 1
; }
