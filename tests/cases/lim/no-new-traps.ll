; The loop may run no iteration, and the call may not return, so what can trap stays. `@g` can always be read.

@g = global i32 4

define i32 @guarded(i32 %n, i32 %by, ptr %p) {
entry:
  br label %test
test:
  %sum = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %sum, %n
  br i1 %more, label %body, label %done
body:
  %q = sdiv i32 100, %by
  %v = load i32, ptr %p
  %safe = load i32, ptr @g, !noundef !0
  %a = add i32 %q, %v
  %b = add i32 %a, %safe
  %next = add i32 %sum, %b
  br label %test
done:
  ret i32 %sum
}

declare void @exit(i32)

define i32 @after.exit(i32 %by) {
entry:
  br label %loop
loop:
  call void @exit(i32 0)
  %q = sdiv i32 100, %by
  call void @show(i32 %q)
  br label %loop
}

!0 = !{}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @guarded(i32 0, i32 0, ptr null)
  call void @show(i32 %r0)
  %r1 = call i32 @guarded(i32 50, i32 10, ptr @g)
  call void @show(i32 %r1)
  %r2 = call i32 @after.exit(i32 0)
  call void @show(i32 %r2)
  ret i32 0
}

; ---- expected ----
; 13:3: missed[lim]: this stays in the loop: it may trap, and the loop might not have run it
; 14:3: missed[lim]: this stays in the loop: it may trap, and the loop might not have run it
; 15:3: done[lim]: moved this before the loop at `%test`
; 31:3: missed[lim]: this stays in the loop: it may trap, and the loop might not have run it
;
; define i32 @guarded(i32 %n, i32 %by, ptr %p) {
; entry:
;   %safe = load i32, ptr @g
;   br label %test
; test:
;   %sum = phi i32 [ 0, %entry ], [ %next, %body ]
;   %more = icmp slt i32 %sum, %n
;   br i1 %more, label %body, label %done
; body:
;   %q = sdiv i32 100, %by
;   %v = load i32, ptr %p
;   %a = add i32 %q, %v
;   %b = add i32 %a, %safe
;   %next = add i32 %sum, %b
;   br label %test
; done:
;   ret i32 %sum
; }
