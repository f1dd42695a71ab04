target triple = "x86_64-unknown-linux-gnu"

@in_table = internal global i32 0
@handed_on = internal global i32 1
@written = internal global i32 2
@copied = internal global i32 3
@returned = internal global i32 4
@as_number = internal global i32 5
@exported = internal global i32 6
@table = internal global [2 x ptr] [ptr @in_table, ptr null]
@targets = internal global ptr @written
@source = internal constant ptr @copied
@bits = internal global ptr @as_number
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define internal i32 @read(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}

define internal ptr @give() {
  ret ptr @returned
}

define ptr @f(i64 %i, ptr %out) {
  %cell = getelementptr ptr, ptr @table, i64 %i
  %entry = load ptr, ptr %cell
  %a = call i32 @read(ptr %entry)
  %b = call i32 @read(ptr @handed_on)
  %target = load ptr, ptr @targets
  store i32 %a, ptr %target
  %slot = alloca ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @source, i64 8, i1 false)
  %copy = load ptr, ptr %slot
  store i32 %b, ptr %copy
  %given = call ptr @give()
  store ptr %given, ptr %out
  %number = load i64, ptr @bits
  ret ptr @exported
}

; ---- expected ----
; 3:1: done[pta]: made `@in_table` a constant: nothing writes it
; 4:1: done[pta]: made `@handed_on` a constant: nothing writes it
; 5:1: missed[pta]: `@written` may be written through a pointer
; 6:1: missed[pta]: `@copied` may be written through a pointer
; 7:1: missed[pta]: `@returned` may be written through a pointer
; 8:1: missed[pta]: `@as_number` may be written through a pointer
; 9:1: missed[pta]: `@exported` may be written through a pointer
; @in_table = internal constant i32 0
; @handed_on = internal constant i32 1
