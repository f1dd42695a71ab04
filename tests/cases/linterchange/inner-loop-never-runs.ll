; The inner counter would overflow, but the outer loop never comes to it.

@a = global [256 x [256 x i8]] zeroinitializer
define void @f(i8 %n, i8 %m) {
e:
  br label %o
o:
  %i = phi i8 [ 0, %e ], [ %i1, %ol ]
  %d = icmp ult i8 %i, %n
  br i1 %d, label %in, label %x
in:
  %j = phi i8 [ 0, %o ], [ %j1, %b ]
  %c = icmp ult i8 %j, %m
  br i1 %c, label %b, label %ol
b:
  %iw = zext i8 %i to i64
  %jw = zext i8 %j to i64
  %p = getelementptr inbounds [256 x i8], ptr @a, i64 %jw, i64 %iw
  store i8 1, ptr %p
  %j1 = add nsw i8 %j, 1
  br label %in
ol:
  %i1 = add nuw i8 %i, 1
  br label %o
x:
  ret void
}
define i32 @main() {
  call void @f(i8 0, i8 200)
  ret i32 0
}

; ---- expected ----
; 7:1: done[linterchange]: interchanged the loops: `%i` now changes fastest
;
; define void @f(i8 %n, i8 %m) {
; e:
;   %m.frozen = freeze i8 %m
;   br label %o
; o:
;   %j = phi i8 [ 0, %e ], [ %j1, %ol ]
;   %c = icmp ult i8 %j, %m.frozen
;   br i1 %c, label %in, label %x
; in:
;   %i = phi i8 [ 0, %o ], [ %i1, %b ]
;   %d = icmp ult i8 %i, %n
;   br i1 %d, label %b, label %ol
; b:
;   %iw = zext i8 %i to i64
;   %jw = zext i8 %j to i64
;   %p = getelementptr inbounds [256 x i8], ptr @a, i64 %jw, i64 %iw
;   store i8 1, ptr %p
;   %i1 = add nuw i8 %i, 1
;   br label %in
; ol:
;   %j1 = add i8 %j, 1
;   br label %o
; x:
;   ret void
; }
