; Both arms load one address, but only where its own arm is taken is each pointer not poison.

@a = global [8 x i32] zeroinitializer
define i32 @main() {
e:
  br label %h
h:
  %i = phi i64 [ 0, %e ], [ %i1, %l ]
  %s = phi i32 [ 0, %e ], [ %r, %l ]
  %z = icmp ne i64 %i, 0
  br i1 %z, label %t, label %u
t:
  %k = sub nuw i64 %i, 1
  %p0 = getelementptr inbounds i32, ptr @a, i64 %k
  %p = getelementptr inbounds i32, ptr %p0, i64 1
  %v = load i32, ptr %p
  br label %l
u:
  %q = getelementptr inbounds i32, ptr @a, i64 %i
  %w = load i32, ptr %q
  br label %l
l:
  %r = phi i32 [ %v, %t ], [ %w, %u ]
  %i1 = add nsw i64 %i, 1
  %c = icmp slt i64 %i1, 8
  br i1 %c, label %h, label %x
x:
  ret i32 %r
}

; ---- expected ----
; 20:3: missed[ifcvt]: branches stay: only some iterations access this memory; `vect` can mask that
; unchanged
