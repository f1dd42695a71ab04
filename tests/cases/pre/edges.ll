; The load goes on a new block, since `%p` is null on the other way out of `%second`.

@g = global i32 7

define i32 @f(ptr %p, i1 %c) {
entry:
  br i1 %c, label %first, label %second
first:
  store i32 1, ptr %p
  br label %join
second:
  %none = icmp eq ptr %p, null
  br i1 %none, label %away, label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
away:
  ret i32 -1
}

@cells = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]

define i32 @carried() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %j, %loop ]
  %here = getelementptr i32, ptr @cells, i64 %i
  %old = load i32, ptr %here
  %j = add i64 %i, 1
  %next = getelementptr i32, ptr @cells, i64 %j
  %new = mul i32 %old, 3
  store i32 %new, ptr %next
  %more = icmp ult i64 %j, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @f(ptr null, i1 false)
  call void @show(i32 %r0)
  %r1 = call i32 @f(ptr @g, i1 false)
  call void @show(i32 %r1)
  %r2 = call i32 @f(ptr @g, i1 true)
  call void @show(i32 %r2)
  %r3 = call i32 @carried()
  call void @show(i32 %r3)
  ret i32 0
}

; ---- expected ----
; 15:3: done[pre]: moved this to the one path that had not done it
;
; define i32 @f(ptr %p, i1 %c) {
; entry:
;   br i1 %c, label %first, label %second
; first:
;   store i32 1, ptr %p
;   br label %join
; second:
;   %none = icmp eq ptr %p, null
;   br i1 %none, label %away, label %join.edge
;
; join.edge:
;   %r.pre = load i32, ptr %p
;   br label %join
; join:
;   %r = phi i32 [ 1, %first ], [ %r.pre, %join.edge ]
;   ret i32 %r
; away:
;   ret i32 -1
; }
