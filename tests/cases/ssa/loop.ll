; %square is dead around the loop, so it gets no phi. %n.addr never changes, so it needs none.
define i32 @sum(i32 %n) {
entry:
  %n.addr = alloca i32
  %total = alloca i32
  %i = alloca i32
  %square = alloca i32
  store i32 %n, ptr %n.addr
  store i32 0, ptr %total
  store i32 0, ptr %i
  br label %test
test:
  %0 = load i32, ptr %i
  %1 = load i32, ptr %n.addr
  %more = icmp slt i32 %0, %1
  br i1 %more, label %body, label %done
body:
  call void @llvm.lifetime.start.p0(i64 4, ptr %square)
  ; Square the counter.
  %2 = load i32, ptr %i
  %3 = mul i32 %2, %2
  store i32 %3, ptr %square
  %4 = load i32, ptr %square
  %5 = load i32, ptr %total
  %6 = add i32 %5, %4
  store i32 %6, ptr %total
  %7 = add i32 %2, 1
  store i32 %7, ptr %i
  call void @llvm.lifetime.end.p0(i64 4, ptr %square)
  br label %test
done:
  %8 = load i32, ptr %total
  ret i32 %8
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

define i32 @main() {
  %r0 = call i32 @sum(i32 0)
  call void @show(i32 %r0)
  %r1 = call i32 @sum(i32 5)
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
; 4:3: done[ssa]: promoted `%n.addr`
; 5:3: done[ssa]: promoted `%total`
; 6:3: done[ssa]: promoted `%i`
; 7:3: done[ssa]: promoted `%square`
;
; define i32 @sum(i32 %n) {
; entry:
;   br label %test
; test:
;   %total = phi i32 [ 0, %entry ], [ %1, %body ]
;   %i = phi i32 [ 0, %entry ], [ %2, %body ]
;   %more = icmp slt i32 %i, %n
;   br i1 %more, label %body, label %done
; body:
;   ; Square the counter.
;   %0 = mul i32 %i, %i
;   %1 = add i32 %total, %0
;   %2 = add i32 %i, 1
;   br label %test
; done:
;   ret i32 %total
; }
