; The caller takes over what the callee's code needs, and loses what that code does not promise.
declare void @fill(ptr)

define internal void @buffered() null_pointer_is_valid "probe-stack"="inline-asm" {
  %buffer = alloca [3000 x i8]
  call void @fill(ptr %buffer)
  ret void
}

define internal void @checked(ptr %p) sanitize_address {
  store i8 0, ptr %p
  ret void
}

define void @caller(ptr %p) mustprogress {
  call void @buffered()
  call void @checked(ptr %p)
  ret void
}

; ---- expected ----
; 16:3: done[inline]: inlined `@buffered`, at a cost of 1
; 17:3: missed[inline]: did not inline `@checked`: the attribute `sanitize_address` keeps the two functions apart
;
; define void @caller(ptr %p) null_pointer_is_valid "probe-stack"="inline-asm" {
;   %buffer = alloca [3000 x i8]
;   call void @fill(ptr %buffer)
;   call void @checked(ptr %p)
;   ret void
; }
