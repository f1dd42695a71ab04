define ptr @allocate(ptr %room, i64 allocalign %align) {
  ret ptr %room
}

; unknown: `allocalign`
define ptr @src(ptr %room) {
  %p = call ptr @allocate(ptr %room, i64 64)
  ret ptr %p
}
define ptr @tgt(ptr %room) {
  %p = call align 64 ptr @allocate(ptr %room, i64 64)
  ret ptr %p
}
