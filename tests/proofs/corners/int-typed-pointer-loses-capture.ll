declare void @f()
@G = global i64 0
; not proved
define i8 @src() {
  %a = alloca i8
  %s = alloca ptr
  store i8 1, ptr %a
  store ptr %a, ptr %s
  %i = load i64, ptr %s
  store i64 %i, ptr @G
  call void @f()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt() {
  %a = alloca i8
  %s = alloca ptr
  store i8 1, ptr %a
  store ptr %a, ptr %s
  %i = load i64, ptr %s
  store i64 %i, ptr @G
  call void @f()
  ret i8 1
}
