@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @f(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 1, label %one  i32 2, label %two  i32 3, label %three ]
one:
  call i32 (ptr, ...) @printf(ptr @format, i32 10)
  call i32 (ptr, ...) @printf(ptr @format, i32 0)
  br label %done
two:
  call i32 (ptr, ...) @printf(ptr @format, i32 20)
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  br label %done
three:
  call i32 (ptr, ...) @printf(ptr @format, i32 30)
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  br label %done
done:
  ret void
}

define i32 @main() {
  call void @f(i32 1)
  call void @f(i32 2)
  call void @f(i32 3)
  ret i32 0
}

; ---- expected ----
; 11:1: done[tail-merge]: replaced `%two` by `%one`, which has the same code
; 15:1: done[tail-merge]: replaced `%three` by `%one`, which has the same code
;
; define void @f(i32 %x) {
; entry:
;   switch i32 %x, label %done [ i32 1, label %one  i32 2, label %two  i32 3, label %three ]
; one:
;   br label %one.shared
;
; one.shared:
;   %value.shared = phi i32 [ 0, %one ], [ %x, %two ], [ %x, %three ]
;   %value.shared.1 = phi i32 [ 10, %one ], [ 20, %two ], [ 30, %three ]
;   call i32 (ptr, ...) @printf(ptr @format, i32 %value.shared.1)
;   call i32 (ptr, ...) @printf(ptr @format, i32 %value.shared)
;   br label %done
; two:
;   br label %one.shared
; three:
;   br label %one.shared
; done:
;   ret void
; }
