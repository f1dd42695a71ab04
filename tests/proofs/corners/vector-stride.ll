target datalayout = "f16:32"

; proved
define ptr @src(ptr %p) {
  %second = getelementptr <2 x half>, ptr %p, i64 0, i64 1
  ret ptr %second
}
define ptr @tgt(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 2
  ret ptr %second
}
