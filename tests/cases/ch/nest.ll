; The outer header leads straight to the inner one, which leads straight back. The inner loop has two latches, and the
; outer one is sure to run.
define void @f(i8 %end) {
entry:
  br label %outer
outer:
  %i = phi i8 [ 0, %entry ], [ %i.next, %inner ]
  %i.next = add i8 %i, 1
  %outer.more = icmp ult i8 %i, 3
  br i1 %outer.more, label %inner, label %done
inner:
  %j = phi i8 [ %i, %outer ], [ %j.next, %body ], [ %j.next, %odd ]
  %inner.more = icmp ult i8 %j, %end
  br i1 %inner.more, label %body, label %outer
body:
  %j.next = add i8 %j, 1
  %is.odd = trunc i8 %j to i1
  br i1 %is.odd, label %odd, label %inner
odd:
  call void @show(i8 79, i8 %j)
  br label %inner
done:
  call void @show(i8 68, i8 %i)
  ret void
}

@format = constant [7 x i8] c"%c %d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i8 %arm, i8 %value) {
  %letter = zext i8 %arm to i32
  %shown = zext i8 %value to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %letter, i32 %shown)
  ret void
}

define i32 @main() {
  call void @f(i8 0)
  call void @f(i8 2)
  call void @f(i8 6)
  ret i32 0
}

; ---- expected ----
; 11:1: done[ch]: copied the header: the loop is now tested at the bottom
; 6:1: done[ch]: copied the header: the loop is now tested at the bottom
;
; define void @f(i8 %end) {
; entry:
;   br label %inner.preheader
;
; inner.preheader:
;   %i = phi i8 [ 0, %entry ], [ %i.next.now, %outer ]
;   %i.next.now = phi i8 [ 1, %entry ], [ %i.next, %outer ]
;   %inner.more.first = icmp ult i8 %i, %end
;   br i1 %inner.more.first, label %body, label %outer
; body:
;   %j = phi i8 [ %i, %inner.preheader ], [ %j.next, %inner ]
;   %j.next = add i8 %j, 1
;   %is.odd = trunc i8 %j to i1
;   br i1 %is.odd, label %odd, label %inner
; odd:
;   call void @show(i8 79, i8 %j)
;   br label %inner
; inner:
;   %inner.more = icmp ult i8 %j.next, %end
;   br i1 %inner.more, label %body, label %outer
; outer:
;   %i.next = add i8 %i.next.now, 1
;   %outer.more = icmp ult i8 %i.next.now, 3
;   br i1 %outer.more, label %inner.preheader, label %done
; done:
;   call void @show(i8 68, i8 %i.next.now)
;   ret void
; }
