; not proved
define <1024 x i64> @src(ptr %p, ptr %q) {
store <1024 x i64> zeroinitializer, ptr %q, align 1
%r = load <1024 x i64>, ptr %p, align 1
ret <1024 x i64> %r
}
define <1024 x i64> @tgt(ptr %p, ptr %q) {
%r = load <1024 x i64>, ptr %p, align 1
ret <1024 x i64> %r
}
