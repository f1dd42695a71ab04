; Only one of the two ways back has a test, so the header's moves behind both.
define i32 @f(ptr %p, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ], [ %next, %other ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr i8, ptr %p, i32 %i
  %x = load i8, ptr %at
  %next = add nsw i32 %i, 1
  %blank = icmp eq i8 %x, 32
  br i1 %blank, label %test, label %other
other:
  %end = icmp eq i8 %x, 0
  br i1 %end, label %done, label %test
done:
  ret i32 %i
}

; ---- expected ----
; 5:1: done[ch]: copied the header: the loop is now tested at the bottom
;
; define i32 @f(ptr %p, i32 %n) {
; entry:
;   %more.first = icmp slt i32 0, %n
;   br i1 %more.first, label %body, label %done
; body:
;   %i = phi i32 [ 0, %entry ], [ %next, %test ]
;   %at = getelementptr i8, ptr %p, i32 %i
;   %x = load i8, ptr %at
;   %next = add nsw i32 %i, 1
;   %blank = icmp eq i8 %x, 32
;   br i1 %blank, label %test, label %other
; other:
;   %end = icmp eq i8 %x, 0
;   br i1 %end, label %done, label %test
; test:
;   %more = icmp slt i32 %next, %n
;   br i1 %more, label %body, label %done
; done:
;   %i.out = phi i32 [ %next, %test ], [ %i, %other ], [ 0, %entry ]
;   ret i32 %i.out
; }
