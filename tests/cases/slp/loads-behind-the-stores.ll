; The first load comes before the second store. In one vector it would also pass the first, which it may read.
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, ptr %q, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %a = phi double [ 1.0, %entry ], [ %a.next, %loop ]
  %b = phi double [ 2.0, %entry ], [ %b.next, %loop ]
  %p1 = getelementptr double, ptr %p, i64 1
  %q1 = getelementptr double, ptr %p, i64 -1
  %x = load double, ptr %p
  store double %a, ptr %p
  store double %b, ptr %p1
  %y = load double, ptr %q1
  %a.next = fmul double %x, 3.0
  %b.next = fmul double %y, 5.0
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() {
  %array = alloca [3 x double]
  store [3 x double] [double 7.0, double 11.0, double 13.0], ptr %array
  %p = getelementptr double, ptr %array, i64 1
  call void @f(ptr %p, ptr %array, i32 2)
  %x = load double, ptr %p
  %status = fptosi double %x to i32
  ret i32 %status
}

; ---- expected ----
; 12:3: missed[slp]: not vectorized: this access would have to pass one that may touch the same memory
; 13:3: missed[slp]: this is the other place
; 12:3: missed[slp]: not vectorized: this access would have to pass one that may touch the same memory
; 13:3: missed[slp]: this is the other place
; unchanged
