@count = internal global i32 0
@other = internal global i32 0
@lent = internal global i32 0
declare void @unknown()
declare void @closed() nocallback nosync
declare void @read(ptr nocapture readonly)

define void @bump() {
  store i32 2, ptr @count
  ret void
}

define void @indirectly() {
  call void @bump()
  ret void
}

define void @elsewhere() {
  store i32 2, ptr @other
  ret void
}

define weak void @replaceable() {
  call void @read(ptr @lent)
  ret void
}

define void @waits() {
  fence acquire
  ret void
}

define i32 @kept(ptr %p) {
  store i32 1, ptr @count
  call void @elsewhere()
  %r = load i32, ptr @count
  ret i32 %r
}

define i32 @kept_by_attributes(ptr %p) {
  store i32 1, ptr @count
  call void @closed()
  %r = load i32, ptr @count
  ret i32 %r
}

define i32 @kept_by_pointer(ptr %p) {
  store i32 1, ptr @count
  store i32 3, ptr %p
  %r = load i32, ptr @count
  ret i32 %r
}

define i32 @written(ptr %p) {
  store i32 1, ptr @count
  call void @indirectly()
  %r = load i32, ptr @count
  ret i32 %r
}

define i32 @called_back(ptr %p) {
  store i32 1, ptr @count
  call void @unknown()
  %r = load i32, ptr @count
  ret i32 %r
}

define i32 @linked(ptr %p) {
  store i32 1, ptr @count
  call void @replaceable()
  %r = load i32, ptr @count
  ret i32 %r
}

define i32 @synchronized(ptr %p) {
  store i32 1, ptr @count
  call void @waits()
  %r = load i32, ptr @count
  ret i32 %r
}

; ---- expected ----
; 3:1: missed[ipa-reference]: any pointer may reach `@lent`: a call is given its address
; 50:3: done[ipa-reference]: replaced this load by `1`, which was stored there
; 43:3: done[ipa-reference]: replaced this load by `1`, which was stored there
; 36:3: done[ipa-reference]: replaced this load by `1`, which was stored there
;
; define i32 @kept(ptr %p) {
;   store i32 1, ptr @count
;   call void @elsewhere()
;   ret i32 1
; }
;
; define i32 @kept_by_attributes(ptr %p) {
;   store i32 1, ptr @count
;   call void @closed()
;   ret i32 1
; }
;
; define i32 @kept_by_pointer(ptr %p) {
;   store i32 1, ptr @count
;   store i32 3, ptr %p
;   ret i32 1
; }
