; The callee may loop for ever, so its caller stops promising otherwise.
define void @wait(i1 %stuck) {
entry:
  br label %loop
loop:
  br i1 %stuck, label %loop, label %done
done:
  ret void
}

define void @caller(i1 %stuck) #0 {
  call void @wait(i1 %stuck)
  ret void
}

attributes #0 = { mustprogress nounwind }

; ---- expected ----
; 12:3: done[inline]: inlined `@wait`, at a cost of -5
;
; define void @caller(i1 %stuck) nounwind {
;   br label %wait.entry
;
; wait.entry:
;   br label %wait.loop
;
; wait.loop:
;   br i1 %stuck, label %wait.loop, label %wait.done
;
; wait.done:
;   br label %wait.exit
;
; wait.exit:
;   ret void
; }
