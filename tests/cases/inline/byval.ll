; The callee changes its own copy.
%pair = type { i8, i32 }

define internal i32 @spoil(ptr byval(%pair) %pair) {
  %field = getelementptr %pair, ptr %pair, i32 0, i32 1
  %old = load i32, ptr %field
  store i32 100, ptr %field
  ret i32 %old
}

define i32 @main() {
  %pair = alloca %pair
  store %pair { i8 1, i32 7 }, ptr %pair
  %first = call i32 @spoil(ptr byval(%pair) %pair)
  %second = call i32 @spoil(ptr byval(%pair) %pair)
  %sum = add i32 %first, %second
  ret i32 %sum
}

; ---- expected ----
; 14:3: done[inline]: inlined `@spoil`, at a cost of -6
; 15:3: done[inline]: inlined `@spoil`, at a cost of -6
;
; define i32 @main() {
;   %pair.copy = alloca %pair
;   %pair.copy.1 = alloca %pair
;   %pair = alloca %pair
;   store %pair { i8 1, i32 7 }, ptr %pair
;   call void @llvm.memcpy.p0.p0.i64(ptr %pair.copy, ptr %pair, i64 ptrtoint (ptr getelementptr (%pair, ptr null, i32 1) to i64), i1 false)
;   %field = getelementptr %pair, ptr %pair.copy, i32 0, i32 1
;   %old = load i32, ptr %field
;   store i32 100, ptr %field
;   call void @llvm.memcpy.p0.p0.i64(ptr %pair.copy.1, ptr %pair, i64 ptrtoint (ptr getelementptr (%pair, ptr null, i32 1) to i64), i1 false)
;   %field.1 = getelementptr %pair, ptr %pair.copy.1, i32 0, i32 1
;   %old.1 = load i32, ptr %field.1
;   store i32 100, ptr %field.1
;   %sum = add i32 %old, %old.1
;   ret i32 %sum
; }
; declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
