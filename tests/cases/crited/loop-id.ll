; The loop id moves to the new latch. The edges of `indirectbr` stay.

define void @f(i1 %c, ptr %p) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %away, !llvm.loop !0
away:
  indirectbr ptr %p, [ label %one, label %other ]
one:
  br label %other
other:
  ret void
}

!0 = distinct !{!0}

; ---- expected ----
; 7:3: done[crited]: split the edge to `%loop`
; 9:3: missed[crited]: no block can stand on the edge to `%other`
;
; define void @f(i1 %c, ptr %p) {
; entry:
;   br label %loop
; loop:
;   br i1 %c, label %loop.edge, label %away
;
; loop.edge:
;   br label %loop, !llvm.loop !0
; away:
;   indirectbr ptr %p, [ label %one, label %other ]
; one:
;   br label %other
; other:
;   ret void
; }
