; `%back` is poison, so it is not loaded from unless it is chosen.
@a = global [4 x i8] zeroinitializer
@b = global i8 0

define i8 @f(i1 %c) {
  %far = getelementptr inbounds i8, ptr @a, i64 100
  %back = getelementptr inbounds i8, ptr %far, i64 -100
  %p = select i1 %c, ptr %back, ptr @b
  %x = load i8, ptr %p
  ret i8 %x
}

; ---- expected ----
; unchanged
