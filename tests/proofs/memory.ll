; Objects, provenance and bytes.
@a = global i32 0
@b = global i32 0
@table = constant [4 x i16] [i16 1, i16 3, i16 5, i16 7]
declare void @use(ptr)

; refuted: the source returns 2, and the target 1
define i32 @src_may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; proved
define i32 @src_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; refuted: `noalias`
define i32 @src_new_noalias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 0
}
define i32 @tgt_new_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 0
}

; proved
define i32 @src_globals() {
  store i32 1, ptr @a
  store i32 2, ptr @b
  %v = load i32, ptr @a
  ret i32 %v
}
define i32 @tgt_globals() {
  store i32 2, ptr @b
  store i32 1, ptr @a
  ret i32 1
}

; refuted: @a holds
define void @src_lost_store() {
  store i32 1, ptr @a
  ret void
}
define void @tgt_lost_store() {
  ret void
}

; proved
define void @src_dead_store(ptr %p) {
  store i8 1, ptr %p
  store i32 2, ptr %p
  ret void
}
define void @tgt_dead_store(ptr %p) {
  store i32 2, ptr %p
  ret void
}

; refuted: when the target calls `@use`
define void @src_seen_store(ptr %p) {
  store i8 1, ptr %p
  call void @use(ptr null)
  store i8 2, ptr %p
  ret void
}
define void @tgt_seen_store(ptr %p) {
  call void @use(ptr null)
  store i8 2, ptr %p
  ret void
}

; refuted
define void @src_new_store(ptr %p) {
  %v = load ptr, ptr %p
  ret void
}
define void @tgt_new_store(ptr %p) {
  %v = load <8 x i8>, ptr %p
  store <8 x i8> %v, ptr %p
  ret void
}

; refuted: bounds
define void @src_new_load(ptr noundef %p) {
  ret void
}
define void @tgt_new_load(ptr noundef %p) {
  %v = load i8, ptr %p
  ret void
}

; proved
define void @src_dereferenceable(ptr dereferenceable(4) %p) {
  ret void
}
define void @tgt_dereferenceable(ptr dereferenceable(4) %p) {
  %v = load i32, ptr %p, align 1
  ret void
}

; refuted: not aligned
define i32 @src_raises_alignment(ptr %p) {
  %v = load i32, ptr %p, align 1
  ret i32 %v
}
define i32 @tgt_raises_alignment(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; proved
define i8 @src_slot(i32 %x) {
  %s = alloca i32
  store i32 %x, ptr %s
  call void @use(ptr null)
  %g = getelementptr i8, ptr %s, i64 1
  %v = load i8, ptr %g
  ret i8 %v
}
define i8 @tgt_slot(i32 %x) {
  call void @use(ptr null)
  %h = lshr i32 %x, 8
  %v = trunc i32 %h to i8
  ret i8 %v
}

; refuted
define i8 @src_captured_slot() {
  %s = alloca i8
  call void @use(ptr %s)
  store i8 1, ptr %s
  call void @use(ptr null)
  %v = load i8, ptr %s
  ret i8 %v
}
define i8 @tgt_captured_slot() {
  %s = alloca i8
  call void @use(ptr %s)
  store i8 1, ptr %s
  call void @use(ptr null)
  ret i8 1
}

; proved
define i8 @src_captured_later() {
  %s = alloca i8
  store i8 1, ptr %s
  call void @use(ptr null)
  %v = load i8, ptr %s
  call void @use(ptr %s)
  ret i8 %v
}
define i8 @tgt_captured_later() {
  %s = alloca i8
  store i8 1, ptr %s
  call void @use(ptr null)
  call void @use(ptr %s)
  ret i8 1
}

; refuted: its object is dead
define void @src_ends_early() {
  %s = alloca i8
  store i8 1, ptr %s
  ret void
}
define void @tgt_ends_early() {
  %s = alloca i8
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @llvm.lifetime.end.p0(ptr %s)
  store i8 1, ptr %s
  ret void
}

; refuted: and the target poison
define ptr @src_new_inbounds(ptr %p) {
  %g = getelementptr i8, ptr %p, i64 4
  ret ptr %g
}
define ptr @tgt_new_inbounds(ptr %p) {
  %g = getelementptr inbounds i8, ptr %p, i64 4
  ret ptr %g
}

; refuted: and the target object 2
define ptr @src_equal_addresses(ptr noundef %p, ptr noundef %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}
define ptr @tgt_equal_addresses(ptr noundef %p, ptr noundef %q) {
  ret ptr %q
}

; proved
define i16 @src_table(i64 %i) {
  %g = getelementptr i16, ptr @table, i64 %i
  %v = load i16, ptr %g
  ret i16 %v
}
define i16 @tgt_table(i64 %i) {
  %n = trunc i64 %i to i16
  %d = shl i16 %n, 1
  %v = or i16 %d, 1
  ret i16 %v
}

; proved
define void @src_fills(ptr %p) {
  store i16 0, ptr %p
  %g = getelementptr i8, ptr %p, i64 2
  store i16 0, ptr %g
  ret void
}
define void @tgt_fills(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}

; refuted: holds
define void @src_fills_less(ptr %p, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret void
}
define void @tgt_fills_less(ptr %p, i64 %n) {
  %m = and i64 %n, 1023
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %m, i1 false)
  ret void
}

; refuted: overlap
define void @src_move_to_copy(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  ret void
}
define void @tgt_move_to_copy(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  ret void
}

; proved
define <2 x i8> @src_masked(ptr %p) {
  %r = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> <i1 true, i1 false>, <2 x i8> zeroinitializer)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_masked(ptr %p) {
  %v = load i8, ptr %p
  %r = insertelement <2 x i8> zeroinitializer, i8 %v, i32 0
  ret <2 x i8> %r
}

; unknown: `!invariant.load` in the target
define i8 @src_new_invariant(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_new_invariant(ptr %p) {
  %v = load i8, ptr %p, !invariant.load !{}
  ret i8 %v
}
