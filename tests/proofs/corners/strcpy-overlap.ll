declare ptr @strcpy(ptr, ptr)
; not proved
define i8 @src() {
  %a = alloca i32
  store i32 25185, ptr %a
  ret i8 97
}
define i8 @tgt() {
  %a = alloca i32
  store i32 25185, ptr %a
  %d = getelementptr i8, ptr %a, i64 1
  call ptr @strcpy(ptr %d, ptr %a)
  %v = load i8, ptr %d
  ret i8 %v
}
