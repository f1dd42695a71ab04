; `%next` is apart from `%here` in one iteration, but it is the next iteration's `%here`. `@other` is never written.

@cells = global [5 x i32] zeroinitializer
@other = global i32 0

define i32 @f() {
entry:
  store i32 3, ptr @other
  call void @llvm.memset.p0.i64(ptr @cells, i8 0, i64 20, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %j, %loop ]
  %j = add i64 %i, 1
  %here = getelementptr i32, ptr @cells, i64 %i
  %next = getelementptr i32, ptr @cells, i64 %j
  %old = load i32, ptr %here
  %step = load i32, ptr @other
  %new = add i32 %old, %step
  store i32 %new, ptr %next
  %more = icmp ult i64 %j, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f()
  call void @show(i32 %r0)
  ret i32 0
}

; ---- expected ----
; 17:3: done[fre]: replaced this load by `3`, which was stored there
;
; define i32 @f() {
; entry:
;   store i32 3, ptr @other
;   call void @llvm.memset.p0.i64(ptr @cells, i8 0, i64 20, i1 false)
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %j, %loop ]
;   %j = add i64 %i, 1
;   %here = getelementptr i32, ptr @cells, i64 %i
;   %next = getelementptr i32, ptr @cells, i64 %j
;   %old = load i32, ptr %here
;   %new = add i32 %old, 3
;   store i32 %new, ptr %next
;   %more = icmp ult i64 %j, 4
;   br i1 %more, label %loop, label %done
; done:
;   ret i32 %new
; }
