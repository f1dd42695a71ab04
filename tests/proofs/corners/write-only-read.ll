@g = global i8 0
; not proved
define i8 @src() memory(write) {
  store i8 1, ptr @g
  %v = load i8, ptr @g
  ret i8 %v
}
define i8 @tgt() memory(write) {
  ret i8 7
}

