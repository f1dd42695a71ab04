; not proved
define i8 @src(ptr %p) {
  store i8 1, ptr %p, !noalias !4
  %v = load i8, ptr %p, !alias.scope !3
  ret i8 %v
}
define i8 @tgt(ptr %p) {
  store i8 1, ptr %p, !noalias !3
  %v = load i8, ptr %p, !alias.scope !3
  ret i8 %v
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
