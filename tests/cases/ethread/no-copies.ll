declare void @work()

define i32 @only_tests(i1 %c, i32 %x) {
entry:
  br i1 %c, label %set, label %test
set:
  br label %test
test:
  %flag = phi i32 [ 0, %set ], [ %x, %entry ]
  %zero = icmp eq i32 %flag, 0
  br i1 %zero, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 2
}

define i32 @works(i1 %c, i32 %x) {
entry:
  br i1 %c, label %set, label %test
set:
  br label %test
test:
  %flag = phi i32 [ 0, %set ], [ %x, %entry ]
  call void @work()
  %zero = icmp eq i32 %flag, 0
  br i1 %zero, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 2
}

; ---- expected ----
; 7:3: done[ethread]: led this edge on to `%yes`
;
; define i32 @only_tests(i1 %c, i32 %x) {
; entry:
;   br i1 %c, label %set, label %test
; set:
;   br label %test.thread
;
; test.thread:
;   br label %yes
; test:
;   %flag = phi i32 [ %x, %entry ]
;   %zero = icmp eq i32 %flag, 0
;   br i1 %zero, label %yes, label %no
; yes:
;   ret i32 1
; no:
;   ret i32 2
; }
