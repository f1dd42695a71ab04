; `undef` and `freeze`.

; refuted: undef)
define i8 @src_repeats_use(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt_repeats_use(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; proved
define i8 @src_repeats_defined_use(i8 noundef %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt_repeats_defined_use(i8 noundef %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; proved
define i8 @src_merges_uses(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}
define i8 @tgt_merges_uses(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}

; proved
define i64 @src_any_sum(i64 noundef %x, i64 noundef %y) {
  %r = add i64 %x, undef
  ret i64 %r
}
define i64 @tgt_any_sum(i64 noundef %x, i64 noundef %y) {
  ret i64 %y
}

; refuted
define i32 @src_no_odd_product() {
  %r = mul i32 undef, 2
  ret i32 %r
}
define i32 @tgt_no_odd_product() {
  ret i32 7
}

; refuted
define i8 @src_undef_to_poison() {
  ret i8 undef
}
define i8 @tgt_undef_to_poison() {
  ret i8 poison
}

; proved
define i8 @src_poison_to_undef() {
  ret i8 poison
}
define i8 @tgt_poison_to_undef() {
  ret i8 undef
}

; refuted
define i8 @src_thaws() {
  %f = freeze i8 undef
  ret i8 %f
}
define i8 @tgt_thaws() {
  ret i8 undef
}

; refuted
define i8 @src_frozen_twice(i8 %x) {
  %f = freeze i8 %x
  %r = sub i8 %f, %f
  ret i8 %r
}
define i8 @tgt_frozen_twice(i8 %x) {
  %f = freeze i8 %x
  %g = freeze i8 %x
  %r = sub i8 %f, %g
  ret i8 %r
}

; proved
define i32 @src_pushes_freeze(i32 %x) {
  %a = add nsw i32 %x, 1
  %f = freeze i32 %a
  ret i32 %f
}
define i32 @tgt_pushes_freeze(i32 %x) {
  %f = freeze i32 %x
  %a = add i32 %f, 1
  ret i32 %a
}

; refuted: it branches on poison or `undef`
define i8 @src_select_to_branch(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}
define i8 @tgt_select_to_branch(i1 %c) {
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}

; proved
define i8 @src_branch_defines(i8 %x) {
  switch i8 %x, label %a [ i8 0, label %a ]
a:
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt_branch_defines(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}
