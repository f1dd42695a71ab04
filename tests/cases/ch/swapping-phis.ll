; `%a` and `%b` trade places, and both are used after a loop that may not run at all.
define void @f(i8 %end) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %a = phi i8 [ 1, %entry ], [ %b, %body ]
  %b = phi i8 [ 2, %entry ], [ %a, %body ]
  call void @show(i8 84, i8 %a)
  %more = icmp ult i8 %i, %end
  br i1 %more, label %body, label %done
body:
  call void @show(i8 66, i8 %b)
  %i.next = add i8 %i, 1
  br label %head
done:
  %pair = sub i8 %a, %b
  call void @show(i8 68, i8 %pair)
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
  call void @f(i8 1)
  call void @f(i8 4)
  ret i32 0
}

; ---- expected ----
; 5:1: done[ch]: copied the header: the loop is now tested at the bottom
;
; define void @f(i8 %end) {
; entry:
;   call void @show(i8 84, i8 1)
;   %more.first = icmp ult i8 0, %end
;   br i1 %more.first, label %body, label %done
; body:
;   %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
;   %a = phi i8 [ 1, %entry ], [ %b, %body ]
;   %b = phi i8 [ 2, %entry ], [ %a, %body ]
;   call void @show(i8 66, i8 %b)
;   %i.next = add i8 %i, 1
;   call void @show(i8 84, i8 %b)
;   %more = icmp ult i8 %i.next, %end
;   br i1 %more, label %body, label %done
; done:
;   %a.out = phi i8 [ %b, %body ], [ 1, %entry ]
;   %b.out = phi i8 [ %a, %body ], [ 2, %entry ]
;   %pair = sub i8 %a.out, %b.out
;   call void @show(i8 68, i8 %pair)
;   ret void
; }
