; The running sum loads what the first loop has stored. If the arrays may overlap, the loop stays whole.

define void @apart(ptr noalias %a, ptr noalias %b, ptr noalias %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %x.at = getelementptr inbounds float, ptr %b, i64 %i
  %x = load float, ptr %x.at
  %square = fmul float %x, %x
  %ratio = fdiv float %x, %square
  %c.i = getelementptr inbounds float, ptr %c, i64 %i
  store float %ratio, ptr %c.i
  %sum.next = fadd float %sum, %ratio
  %a.i = getelementptr inbounds float, ptr %a, i64 %i
  store float %sum.next, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @may_alias(ptr %a, ptr %b, ptr %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %x.at = getelementptr inbounds float, ptr %b, i64 %i
  %x = load float, ptr %x.at
  %square = fmul float %x, %x
  %ratio = fdiv float %x, %square
  %c.i = getelementptr inbounds float, ptr %c, i64 %i
  store float %ratio, ptr %c.i
  %sum.next = fadd float %sum, %ratio
  %a.i = getelementptr inbounds float, ptr %a, i64 %i
  store float %sum.next, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 14:3: done[ldist]: gave this a loop of its own; the first of the two can be vectorized
;
; define void @apart(ptr noalias %a, ptr noalias %b, ptr noalias %c, i64 %n) {
; entry:
;   br label %loop.first
;
; loop.first:
;   %i.first = phi i64 [ %next.first, %loop.first ], [ 0, %entry ]
;   %x.at.first = getelementptr inbounds float, ptr %b, i64 %i.first
;   %x.first = load float, ptr %x.at.first
;   %square.first = fmul float %x.first, %x.first
;   %ratio.first = fdiv float %x.first, %square.first
;   %c.i.first = getelementptr inbounds float, ptr %c, i64 %i.first
;   store float %ratio.first, ptr %c.i.first
;   %next.first = add nuw i64 %i.first, 1
;   %more.first = icmp ult i64 %next.first, %n
;   br i1 %more.first, label %loop.first, label %loop.between
;
; loop.between:
;   br label %loop
; loop:
;   %i = phi i64 [ %next, %loop ], [ 0, %loop.between ]
;   %sum = phi float [ %sum.next, %loop ], [ 0.000000e+00, %loop.between ]
;   %c.i = getelementptr inbounds float, ptr %c, i64 %i
;   %ratio.again = load float, ptr %c.i, align 4
;   %sum.next = fadd float %sum, %ratio.again
;   %a.i = getelementptr inbounds float, ptr %a, i64 %i
;   store float %sum.next, ptr %a.i
;   %next = add nuw i64 %i, 1
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
