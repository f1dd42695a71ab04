; The survivor keeps only the flags and metadata that both have: 200 << 1 overflows, and 7 is outside the range.

@g = global i32 7

define i32 @flags(i8 %x, i1 %small) {
  %promised = shl nuw i8 %x, 1
  %plain = shl i8 %x, 1
  %chosen = select i1 %small, i8 %promised, i8 %plain
  %r = zext i8 %chosen to i32
  ret i32 %r
}

define i32 @metadata(i1 %small) {
  %promised = load i32, ptr @g, !range !0
  %plain = load i32, ptr @g
  %r = select i1 %small, i32 %promised, i32 %plain
  ret i32 %r
}

!0 = !{i32 0, i32 2}

@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define void @show(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @main() {
  %r0 = call i32 @flags(i8 200, i1 false)
  call void @show(i32 %r0)
  %r1 = call i32 @metadata(i1 false)
  call void @show(i32 %r1)
  ret i32 0
}

; ---- expected ----
; 7:3: done[fre]: replaced this by `%promised`, which computes the same
; 15:3: done[fre]: replaced this by `%promised`, which loaded the same
;
; define i32 @flags(i8 %x, i1 %small) {
;   %promised = shl i8 %x, 1
;   %chosen = select i1 %small, i8 %promised, i8 %promised
;   %r = zext i8 %chosen to i32
;   ret i32 %r
; }
;
; define i32 @metadata(i1 %small) {
;   %promised = load i32, ptr @g
;   %r = select i1 %small, i32 %promised, i32 %promised
;   ret i32 %r
; }
