target datalayout = "e-p:16:16"
@g = global [40000 x i8] zeroinitializer
; not proved
define i8 @src() {
  %v = load i8, ptr @g
  ret i8 %v
}
define i8 @tgt() {
  ret i8 7
}
