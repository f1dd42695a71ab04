; The phi holds what the test computed one iteration before, which is the counter plus 3.

define void @f(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %last = phi i32 [ 3, %entry ], [ %ahead, %loop ]
  store volatile i32 %last, ptr %a
  %next = add nsw i32 %i, 4
  %ahead = add nsw i32 %i, 7
  %more = icmp slt i32 %ahead, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 8:3: done[ivcanon]: this is always `%i` plus 3
;
; define void @f(ptr %a, i32 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
;   %last = add nsw i32 %i, 3
;   store volatile i32 %last, ptr %a
;   %next = add nsw i32 %i, 4
;   %ahead = add nsw i32 %i, 7
;   %more = icmp slt i32 %ahead, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
