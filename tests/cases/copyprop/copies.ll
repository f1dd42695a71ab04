; %outer is a copy only once %inner is known to be one. %counter is none.
define i32 @f(i32 %x, i1 %c) {
entry:
  br label %head
head:
  %outer = phi i32 [ %x, %entry ], [ %inner, %body ]
  %counter = phi i32 [ 0, %entry ], [ 1, %body ]
  br label %body
body:
  %inner = phi i32 [ %outer, %head ], [ %inner, %body ]
  switch i32 %counter, label %done [
    i32 0, label %head
    i32 2, label %body
  ]
done:
  %same = select i1 %c, i32 %inner, i32 %x
  %chosen = select i1 false, i32 0, i32 %same
  %cast = bitcast i32 %chosen to i32
  ret i32 %cast
}

define i32 @main() {
  %r0 = call i32 @f(i32 4, i1 false)
  call void @show(i32 %r0)
  ret i32 0
}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

; ---- expected ----
; 10:3: done[copyprop]: replaced `%inner` by `%outer`
; 17:3: done[copyprop]: replaced `%chosen` by `%same`
; 18:3: done[copyprop]: replaced `%cast` by `%same`
; 6:3: done[copyprop]: replaced `%outer` by `%x`
; 16:3: done[copyprop]: replaced `%same` by `%x`
;
; define i32 @f(i32 %x, i1 %c) {
; entry:
;   br label %head
; head:
;   %counter = phi i32 [ 0, %entry ], [ 1, %body ]
;   br label %body
; body:
;   switch i32 %counter, label %done [
;     i32 0, label %head
;     i32 2, label %body
;   ]
; done:
;   ret i32 %x
; }
