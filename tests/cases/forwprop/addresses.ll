target triple = "x86_64-unknown-linux-gnu"

%pair = type { i32, [4 x i32] }
@one = global i32 0
@other = global i32 0
@mergeable = unnamed_addr constant i32 0

define ptr @deeper(ptr %p, i64 %i) {
  %list = getelementptr inbounds %pair, ptr %p, i64 0, i32 1
  %r = getelementptr inbounds [4 x i32], ptr %list, i64 0, i64 %i
  ret ptr %r
}

define ptr @further(ptr %p) {
  %list = getelementptr inbounds %pair, ptr %p, i64 0, i32 1
  %r = getelementptr i16, ptr %list, i64 3
  ret ptr %r
}

define i1 @apart(ptr nonnull %p) {
  %r = icmp eq ptr @one, @other
  ret i1 %r
}

define i1 @slot(ptr nonnull %p) {
  %slot = alloca i32
  %r = icmp eq ptr %slot, @one
  ret i1 %r
}

define i1 @promised(ptr nonnull %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}

define i1 @past_the_end(ptr nonnull %p) {
  %end = getelementptr i32, ptr @one, i64 1
  %r = icmp eq ptr %end, @other
  ret i1 %r
}

define i1 @merged(ptr nonnull %p) {
  %r = icmp eq ptr @one, @mergeable
  ret i1 %r
}

; ---- expected ----
; 10:3: done[forwprop]: joined this with the address that it starts from
; 16:3: done[forwprop]: joined this with the address that it starts from
; 21:3: done[forwprop]: this is always `false`
; 27:3: done[forwprop]: this is always `false`
; 32:3: done[forwprop]: this is always `false`
;
; define ptr @deeper(ptr %p, i64 %i) {
;   %r = getelementptr inbounds %pair, ptr %p, i64 0, i32 1, i64 %i
;   ret ptr %r
; }
;
; define ptr @further(ptr %p) {
;   %r = getelementptr i8, ptr %p, i64 10
;   ret ptr %r
; }
;
; define i1 @apart(ptr nonnull %p) {
;   ret i1 false
; }
;
; define i1 @slot(ptr nonnull %p) {
;   ret i1 false
; }
;
; define i1 @promised(ptr nonnull %p) {
;   ret i1 false
; }
