; The counter passes 255 on its way to the bound.

define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 254, %entry ], [ %next, %loop ]
  store volatile i8 %i, ptr %a
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, 1
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 6:1: done[cunroll]: unrolled this loop into 3 iterations
;
; define void @f(ptr %a) {
; entry:
;   store volatile i8 -2, ptr %a
;   store volatile i8 -1, ptr %a
;   store volatile i8 0, ptr %a
;   br label %done
; done:
;   ret void
; }
