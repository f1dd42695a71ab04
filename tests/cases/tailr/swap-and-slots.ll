; The arguments change places. A call that gets the address of a slot needs a new slot.

define i32 @gcd(i32 %a, i32 %b) {
entry:
  %ends = icmp eq i32 %b, 0
  br i1 %ends, label %done, label %again
again:
  %rest = urem i32 %a, %b
  %inner = call i32 @gcd(i32 %b, i32 %rest)
  br label %done
done:
  %r = phi i32 [ %a, %entry ], [ %inner, %again ]
  ret i32 %r
}

define i32 @outer.value(ptr captures(none) %p, i32 %n) {
entry:
  %slot = alloca i32
  store i32 %n, ptr %slot
  %ends = icmp eq i32 %n, 0
  br i1 %ends, label %done, label %again
again:
  %less = sub i32 %n, 1
  %inner = call i32 @outer.value(ptr %slot, i32 %less)
  ret i32 %inner
done:
  %r = load i32, ptr %p
  ret i32 %r
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @gcd(i32 12, i32 18)
  call void @show(i32 %r0)
  %r1 = call i32 @outer.value(ptr null, i32 2)
  call void @show(i32 %r1)
  ret i32 0
}

define double @fabs(double %x) {
  %r = call double @fabs(double %x)
  ret double %r
}

; ---- expected ----
; 9:3: done[tailr]: made this call a jump to the function's start
; 24:3: missed[tailr]: this stays a call: more work follows it, it always runs, is `notail`, or may get a stack address
; 49:3: missed[tailr]: this stays a call: more work follows it, it always runs, is `notail`, or may get a stack address
;
; define i32 @gcd(i32 %a, i32 %b) {
; entry:
;   br label %recurse
;
; recurse:
;   %a.now = phi i32 [ %a, %entry ], [ %b.now, %again ]
;   %b.now = phi i32 [ %b, %entry ], [ %rest, %again ]
;   %ends = icmp eq i32 %b.now, 0
;   br i1 %ends, label %done, label %again
; again:
;   %rest = urem i32 %a.now, %b.now
;   br label %recurse
; done:
;   %r = phi i32 [ %a.now, %recurse ]
;   ret i32 %r
; }
