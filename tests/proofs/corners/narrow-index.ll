target datalayout = "p:64:64:64:32"

; unknown: across the end of the index's range
define void @src(ptr %p) {
  store i16 0, ptr %p, align 1
  ret void
}
define void @tgt(ptr %p) {
  store i8 0, ptr %p
  %next = getelementptr inbounds i8, ptr %p, i32 1
  store i8 0, ptr %next
  ret void
}
