; Unknown callees, known ones, and the C library.
@hello = constant [6 x i8] c"hello\00"
declare i8 @first(i8)
declare i8 @second(i8)
declare i8 @pure(i8) memory(none) nounwind willreturn
declare i8 @reads() memory(read) nounwind willreturn
declare i8 @may_hang() memory(none) nounwind
declare ptr @malloc(i64)
declare void @free(ptr)
declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @ffs(i32)
define i8 @twice(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}

; proved
define i8 @src_better_argument(i8 %x) {
  %a = add nsw i8 %x, 1
  %r = call i8 @first(i8 %a)
  ret i8 %r
}
define i8 @tgt_better_argument(i8 %x) {
  %a = add i8 %x, 1
  %r = call i8 @first(i8 %a)
  ret i8 %r
}

; refuted: the target calls `@first` with 2, and the source with 1
define void @src_other_argument() {
  call i8 @first(i8 1)
  ret void
}
define void @tgt_other_argument() {
  call i8 @first(i8 2)
  ret void
}

; refuted: the target calls `@second` where the source calls `@first`
define void @src_swaps() {
  call i8 @first(i8 1)
  call i8 @second(i8 1)
  ret void
}
define void @tgt_swaps() {
  call i8 @second(i8 1)
  call i8 @first(i8 1)
  ret void
}

; proved
define i8 @src_sinks_calls(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = call i8 @first(i8 1)
  ret i8 %x
b:
  %y = call i8 @first(i8 2)
  ret i8 %y
}
define i8 @tgt_sinks_calls(i1 %c) {
  %v = select i1 %c, i8 1, i8 2
  %r = call i8 @first(i8 %v)
  ret i8 %r
}

; refuted: it divides by zero
define i8 @src_divides_early(i8 noundef %x) {
  call i8 @first(i8 0)
  %q = udiv i8 1, %x
  ret i8 %q
}
define i8 @tgt_divides_early(i8 noundef %x) {
  %q = udiv i8 1, %x
  call i8 @first(i8 0)
  ret i8 %q
}

; proved
define i8 @src_pure_twice(i8 noundef %x) {
  %a = call i8 @pure(i8 %x)
  %b = call i8 @pure(i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_pure_twice(i8 noundef %x) {
  ret i8 0
}

; unknown: whether two calls of one function do the same
define i8 @src_reads_twice(ptr %p) {
  %a = call i8 @reads()
  store i8 1, ptr %p
  %b = call i8 @reads()
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_reads_twice(ptr %p) {
  store i8 1, ptr %p
  ret i8 0
}

; refuted: the target returns where the source never returns
define void @src_drops_hang() {
  call i8 @may_hang()
  ret void
}
define void @tgt_drops_hang() {
  ret void
}

; refuted: `nounwind`
define void @src_new_nounwind() {
  call i8 @first(i8 0)
  ret void
}
define void @tgt_new_nounwind() {
  call i8 @first(i8 0) nounwind
  ret void
}

; proved
define i8 @src_inlines(i8 %x) {
  %r = call i8 @twice(i8 %x)
  ret i8 %r
}
define i8 @tgt_inlines(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

; refuted
define i8 @src_inlines_wrongly(i8 %x) {
  %r = call i8 @twice(i8 %x)
  ret i8 %r
}
define i8 @tgt_inlines_wrongly(i8 %x) {
  %r = mul i8 %x, 3
  ret i8 %r
}

; proved
define i8 @src_heap(i8 %x) {
  %p = call ptr @malloc(i64 1)
  store i8 %x, ptr %p
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt_heap(i8 %x) {
  ret i8 %x
}

; refuted
define i8 @src_heap_is_defined(i8 %x) {
  %p = call ptr @malloc(i64 1)
  store i8 %x, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_heap_is_defined(i8 %x) {
  ret i8 0
}

; refuted: its object is dead
define i8 @src_reads_freed(ptr %p) {
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt_reads_freed(ptr %p) {
  call void @free(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}

; proved
define i64 @src_length(i64 %i) {
  %g = getelementptr i8, ptr @hello, i64 %i
  %n = call i64 @strlen(ptr %g)
  ret i64 %n
}
define i64 @tgt_length(i64 %i) {
  %n = sub i64 5, %i
  ret i64 %n
}

; proved
define i1 @src_is_empty(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}
define i1 @tgt_is_empty(ptr %p) {
  %c = load i8, ptr %p
  %r = icmp eq i8 %c, 0
  ret i1 %r
}

; refuted
define i32 @src_order() {
  %g = getelementptr i8, ptr @hello, i64 1
  %r = call i32 @memcmp(ptr @hello, ptr %g, i64 2)
  ret i32 %r
}
define i32 @tgt_order() {
  ret i32 -1
}

; unknown: what `@ffs` does
define i32 @src_known_by_name() {
  %r = call i32 @ffs(i32 8)
  ret i32 %r
}
define i32 @tgt_known_by_name() {
  ret i32 4
}
