; Each header goes behind its latch.
define i32 @sum(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
  %total = phi i32 [ 0, %entry ], [ %part, %outer.latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %inner, label %done
done:
  ret i32 %total
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %body ]
  %part = phi i32 [ %total, %outer ], [ %added, %body ]
  %finished = icmp sge i32 %j, %i
  br i1 %finished, label %outer.latch, label %body
outer.latch:
  %i.next = add i32 %i, 1
  br label %outer
body:
  ; This comment moves with its block.
  %added = add i32 %part, %j
  %j.next = add i32 %j, 1
  br label %inner
}

define i32 @main() {
  %r0 = call i32 @sum(i32 0)
  call void @show(i32 %r0)
  %r1 = call i32 @sum(i32 4)
  call void @show(i32 %r1)
  ret i32 0
}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

; ---- expected ----
; 3:1: done[layout]: gave 5 of 6 blocks a new place
;
; define i32 @sum(i32 %n) {
; entry:
;   br label %outer
; body:
;   ; This comment moves with its block.
;   %added = add i32 %part, %j
;   %j.next = add i32 %j, 1
;   br label %inner
; inner:
;   %j = phi i32 [ 0, %outer ], [ %j.next, %body ]
;   %part = phi i32 [ %total, %outer ], [ %added, %body ]
;   %finished = icmp sge i32 %j, %i
;   br i1 %finished, label %outer.latch, label %body
; outer.latch:
;   %i.next = add i32 %i, 1
;   br label %outer
; outer:
;   %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
;   %total = phi i32 [ 0, %entry ], [ %part, %outer.latch ]
;   %more = icmp slt i32 %i, %n
;   br i1 %more, label %inner, label %done
; done:
;   ret i32 %total
; }
