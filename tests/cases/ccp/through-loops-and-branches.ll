; %k stays 1 only because %change never runs, and %change never runs only because %k stays 1.
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %k = phi i32 [ 1, %entry ], [ %k.next, %latch ]
  %same = icmp eq i32 %k, 1
  br i1 %same, label %latch, label %change
change:
  call void @show(i32 -1)
  br label %latch
latch:
  %k.next = phi i32 [ %k, %loop ], [ 2, %change ]
  %next = add i32 %i, %k.next
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %zero = and i32 %i, 0
  %r = add i32 %next, %zero
  ret i32 %r
}

define i32 @undefined(i1 %c) {
entry:
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %r = phi i32 [ undef, %entry ], [ 5, %set ]
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @f(i32 3)
  call void @show(i32 %r0)
  %r1 = call i32 @undefined(i1 true)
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
; 7:3: done[ccp]: `%k` is always `1`
; 8:3: done[ccp]: `%same` is always `true`
; 14:3: done[ccp]: `%k.next` is always `1`
; 19:3: done[ccp]: `%zero` is always `0`
; 9:3: done[ccp]: made this a jump to `%latch`: its condition is constant
; 10:1: done[ccp]: removed `%change`, which nothing reaches
; 30:3: done[ccp]: `%r` is always `5`
;
; define i32 @f(i32 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
;   br label %latch
; latch:
;   %next = add i32 %i, 1
;   %more = icmp slt i32 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   %r = add i32 %next, 0
;   ret i32 %r
; }
;
; define i32 @undefined(i1 %c) {
; entry:
;   br i1 %c, label %set, label %join
; set:
;   br label %join
; join:
;   ret i32 5
; }
