; proved
define <2 x i8> @src() {
  %v = shufflevector <2 x i8> undef, <2 x i8> poison, <2 x i32> zeroinitializer
  ret <2 x i8> %v
}
define <2 x i8> @tgt() {
  ret <2 x i8> undef
}
; proved
define <2 x i8> @src2() {
  %v = select i1 undef, <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>
  ret <2 x i8> %v
}
define <2 x i8> @tgt2() {
  ret <2 x i8> <i8 1, i8 2>
}
