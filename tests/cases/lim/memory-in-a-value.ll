; Only the first loop keeps `%total` in a value: in the second `%p` may be the same, and the third may never store.

@g = global i32 1
@fixed = constant i32 2

define i32 @apart(ptr noalias %total, ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %item = load i32, ptr %p
  %old = load i32, ptr %total
  %new = add i32 %old, %item
  store i32 %new, ptr %total
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %item
}

define i32 @shared(ptr %total, ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %item = load i32, ptr %p
  %old = load i32, ptr %total
  %new = add i32 %old, %item
  store i32 %new, ptr %total
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %item
}

define i32 @conditional(ptr noalias %total, ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %item = load i32, ptr %p
  br i1 %c, label %add, label %latch
add:
  %old = load i32, ptr %total
  %new = add i32 %old, %item
  store i32 %new, ptr %total
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %item
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @apart(ptr @g, ptr @fixed, i1 true)
  call void @show(i32 %r0)
  %r1 = call i32 @shared(ptr @g, ptr @g, i1 true)
  call void @show(i32 %r1)
  %r2 = call i32 @conditional(ptr @fixed, ptr @g, i1 false)
  call void @show(i32 %r2)
  ret i32 0
}

; ---- expected ----
; 12:3: missed[lim]: this stays in the loop: the loop may write what it reads
; 11:3: done[lim]: moved this before the loop at `%loop`
; 14:3: done[lim]: kept this location in a value during the loop
; 29:3: missed[lim]: this stays in the loop: the loop may write what it reads
; 30:3: missed[lim]: this stays in the loop: the loop may write what it reads
; 50:3: missed[lim]: this stays in the loop: it may trap, and the loop might not have run it
; 47:3: done[lim]: moved this before the loop at `%loop`
;
; define i32 @apart(ptr noalias %total, ptr %p, i1 %c) {
; entry:
;   %item = load i32, ptr %p
;   %total.held = load i32, ptr %total
;   br label %loop
; loop:
;   %total.held.1 = phi i32 [ %total.held, %entry ], [ %new, %latch ]
;   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
;   %new = add i32 %total.held.1, %item
;   br label %latch
; latch:
;   %next = add i32 %i, 1
;   %more = icmp slt i32 %next, 3
;   br i1 %more, label %loop, label %done
; done:
;   store i32 %new, ptr %total
;   ret i32 %item
; }
;
; define i32 @conditional(ptr noalias %total, ptr %p, i1 %c) {
; entry:
;   %item = load i32, ptr %p
;   br label %loop
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
;   br i1 %c, label %add, label %latch
; add:
;   %old = load i32, ptr %total
;   %new = add i32 %old, %item
;   store i32 %new, ptr %total
;   br label %latch
; latch:
;   %next = add i32 %i, 1
;   %more = icmp slt i32 %next, 3
;   br i1 %more, label %loop, label %done
; done:
;   ret i32 %item
; }
