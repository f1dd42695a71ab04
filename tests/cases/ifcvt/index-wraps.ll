; The store and the load seem 256 iterations apart, and meet once the index has wrapped.

@a = global [600 x i8] zeroinitializer
define i8 @f(ptr %b, i64 %n, i1 %g) {
e:
  br label %h
h:
  %i = phi i64 [ 0, %e ], [ %i1, %l ]
  %i1 = add nsw i64 %i, 1
  %t8 = trunc i64 %i1 to i8
  %k = zext i8 %t8 to i64
  %p = getelementptr i8, ptr %b, i64 %k
  %j = add i64 %i, -255
  %q = getelementptr i8, ptr %b, i64 %j
  br i1 %g, label %u, label %t
t:
  store i8 7, ptr %p
  %v = load i8, ptr %q
  br label %l
u:
  store i8 7, ptr %p
  %w = load i8, ptr %q
  br label %l
l:
  %r = phi i8 [ %v, %t ], [ %w, %u ]
  %c = icmp slt i64 %i1, %n
  br i1 %c, label %h, label %x
x:
  ret i8 %r
}
define i32 @main() {
  %r = call i8 @f(ptr getelementptr (i8, ptr @a, i64 300), i64 256, i1 false)
  %s = call i8 @f(ptr getelementptr (i8, ptr @a, i64 301), i64 0, i1 false)
  %z = zext i8 %r to i32
  ret i32 %z
}

; ---- expected ----
; 17:3: missed[ifcvt]: branches stay: this store would have to wait for an access to the same memory
; 18:3: missed[ifcvt]: this is the other place
; unchanged
