; Here a pointer that equals null may reach an object that null does not.
define ptr @f(ptr %p) null_pointer_is_valid {
entry:
  %none = icmp eq ptr %p, null
  br i1 %none, label %done, label %some
some:
  br label %done
done:
  %q = phi ptr [ null, %entry ], [ %p, %some ]
  ret ptr %q
}

; ---- expected ----
; unchanged
