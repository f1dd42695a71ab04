declare i32 @setjmp(ptr) returns_twice
declare void @use(ptr)

define weak void @replaceable() {
  ret void
}

define void @kept() noinline {
  ret void
}

define void @jumps(ptr %buffer) {
  %again = call i32 @setjmp(ptr %buffer)
  ret void
}

define void @grows(i32 %n) {
  %array = alloca i8, i32 %n
  call void @use(ptr %array)
  ret void
}

define void @wide() "target-features"="+avx2" {
  ret void
}

define void @caller(ptr %buffer, i32 %n) {
  call void @replaceable()
  call void @kept()
  call void @jumps(ptr %buffer)
  call void @grows(i32 %n)
  call void @wide()
  call void @caller(ptr %buffer, i32 %n)
  ret void
}

; ---- expected ----
; 28:3: missed[inline]: did not inline `@replaceable`: the linker may choose another body
; 29:3: missed[inline]: did not inline `@kept`: it is `noinline`
; 30:3: missed[inline]: did not inline `@jumps`: it has a call that is `returns_twice` or `noduplicate`
; 31:3: missed[inline]: did not inline `@grows`: it has an `alloca` of no fixed size
; 32:3: missed[inline]: did not inline `@wide`: the attribute `"target-features"="+avx2"` keeps the two functions apart
; 33:3: missed[inline]: did not inline `@caller`: the call is recursive
; unchanged
