target datalayout = "e-p:32:32"
declare ptr @malloc(i32)
; not proved
define ptr @src() {
  %p = call ptr @malloc(i32 1)
  ret ptr %p
}
define ptr @tgt() {
  %p = call align 16 ptr @malloc(i32 1)
  ret ptr %p
}
