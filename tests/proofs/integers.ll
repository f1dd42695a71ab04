; Flags, poison, vectors and aggregates.

; proved
define i64 @src_distributes(i64 noundef %x, i64 %y, i64 %z) {
  %s = add i64 %y, %z
  %r = mul i64 %x, %s
  ret i64 %r
}
define i64 @tgt_distributes(i64 noundef %x, i64 %y, i64 %z) {
  %a = mul i64 %x, %y
  %b = mul i64 %x, %z
  %r = add i64 %a, %b
  ret i64 %r
}

; proved
define i8 @src_drops_flag(i8 %x, i8 %y) {
  %r = add nsw i8 %x, %y
  ret i8 %r
}
define i8 @tgt_drops_flag(i8 %x, i8 %y) {
  %r = add i8 %y, %x
  ret i8 %r
}

; refuted: and the target poison
define i8 @src_adds_flag(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}
define i8 @tgt_adds_flag(i8 %x, i8 %y) {
  %r = add nsw i8 %x, %y
  ret i8 %r
}

; refuted: the source returns true, and the target false
define i1 @src_one_in_many(i64 %x) {
  %m = mul i64 %x, 7
  %r = icmp eq i64 %m, 123456789123456789
  ret i1 %r
}
define i1 @tgt_one_in_many(i64 %x) {
  ret i1 false
}

; refuted
define i8 @src_signed_shift(i8 %x) {
  %r = sdiv i8 %x, 4
  ret i8 %r
}
define i8 @tgt_signed_shift(i8 %x) {
  %r = ashr i8 %x, 2
  ret i8 %r
}

; proved
define i8 @src_exact_shift(i8 %x) {
  %r = sdiv exact i8 %x, 4
  ret i8 %r
}
define i8 @tgt_exact_shift(i8 %x) {
  %r = ashr exact i8 %x, 2
  ret i8 %r
}

; proved
define i300 @src_wide(i300 %x) {
  %n = xor i300 %x, -1
  %r = add i300 %n, 1
  ret i300 %r
}
define i300 @tgt_wide(i300 %x) {
  %r = sub i300 0, %x
  ret i300 %r
}

; refuted: and the target poison
define i1 @src_select_to_and(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt_select_to_and(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

; refuted: it divides by
define i8 @src_hoists_division(i8 %x, i8 noundef %y, i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  %q = udiv i8 %x, %y
  ret i8 %q
no:
  ret i8 0
}
define i8 @tgt_hoists_division(i8 %x, i8 noundef %y, i1 %c) {
  %q = udiv i8 %x, %y
  %r = select i1 %c, i8 %q, i8 0
  ret i8 %r
}

; proved
define i8 @src_assumes(i8 %x) {
  %c = icmp ult i8 %x, 16
  call void @llvm.assume(i1 %c)
  %r = and i8 %x, 15
  ret i8 %r
}
define i8 @tgt_assumes(i8 %x) {
  ret i8 %x
}

; proved
define i1 @src_range(i8 range(i8 0, 9) %x) {
  %r = icmp ult i8 %x, 9
  ret i1 %r
}
define i1 @tgt_range(i8 %x) {
  ret i1 true
}

; refuted
define i8 @src_new_range(i8 %x) {
  ret i8 %x
}
define range(i8 0, 9) i8 @tgt_new_range(i8 %x) {
  ret i8 %x
}

; refuted: <
define <2 x i4> @src_lanes(<2 x i4> %v) {
  ret <2 x i4> %v
}
define <2 x i4> @tgt_lanes(<2 x i4> %v) {
  %r = shufflevector <2 x i4> %v, <2 x i4> poison, <2 x i32> <i32 0, i32 poison>
  ret <2 x i4> %r
}

; proved
define i1 @src_overflow(i8 %x, i8 %y) {
  %p = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %x, i8 %y)
  %r = extractvalue { i8, i1 } %p, 1
  ret i1 %r
}
define i1 @tgt_overflow(i8 %x, i8 %y) {
  %r = icmp ult i8 %x, %y
  ret i1 %r
}

; proved
define <4 x i32> @src_x86_shift(<4 x i32> %v) {
  %r = call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> %v, i32 99)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_x86_shift(<4 x i32> %v) {
  %r = ashr <4 x i32> %v, splat (i32 31)
  ret <4 x i32> %r
}

; proved
define <8 x i16> @src_x86_count(<8 x i16> %v) {
  %r = call <8 x i16> @llvm.x86.sse2.psll.w(<8 x i16> %v, <8 x i16> <i16 1, i16 0, i16 0, i16 1, i16 0, i16 0, i16 0, i16 0>)
  ret <8 x i16> %r
}
define <8 x i16> @tgt_x86_count(<8 x i16> %v) {
  ret <8 x i16> zeroinitializer
}

; unknown: no model of the type `<vscale x 2 x i8>`
define <vscale x 2 x i8> @src_scalable(<vscale x 2 x i8> %v) {
  ret <vscale x 2 x i8> %v
}
define <vscale x 2 x i8> @tgt_scalable(<vscale x 2 x i8> %v) {
  ret <vscale x 2 x i8> zeroinitializer
}

; unknown: the types differ
define i8 @src_types(i8 %x) {
  ret i8 0
}
define i8 @tgt_types(i16 %x) {
  ret i8 0
}
