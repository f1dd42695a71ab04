target triple = "x86_64-unknown-linux-gnu"

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@pair = global { i32, i32 } { i32 3, i32 4 }
@table = global ptr @listed

; The comments stay.
define internal i32 @sum(i32 %unused, ptr %p, ...) {
  %a = load i32, ptr %p
  %second = getelementptr inbounds { i32, i32 }, ptr %p, i32 0, i32 1
  %b = load i32, ptr %second
  %r = add i32 %a, %b ; the sum
  call i32 (ptr, ...) @printf(ptr @format, i32 %r)
  ret i32 %r
}

define internal i32 @count(i32 %n, i32 %handed_on) {
entry:
  %more = icmp ne i32 %n, 0
  br i1 %more, label %again, label %done
again:
  %less = sub i32 %n, 1
  %r = call i32 @count(i32 %less, i32 %handed_on)
  ret i32 %r
done:
  ret i32 5
}

define internal i32 @writes_first(ptr %p) {
  store i32 9, ptr @pair
  %r = load i32, ptr %p
  ret i32 %r
}

define internal void @listed(i32 %unused) {
  ret void
}

define internal i32 @jumped_to(i32 %unused) {
  ret i32 1
}

define i32 @jumps(i32 %x) {
  %r = musttail call i32 @jumped_to(i32 %x)
  ret i32 %r
}

define i32 @main() {
  call i32 (i32, ptr, ...) @sum(i32 1, ptr @pair, i32 2)
  call void @listed(i32 0)
  %five = call i32 @count(i32 3, i32 7)
  %nine = call i32 @writes_first(ptr @pair)
  %both = add i32 %five, %nine
  call i32 (ptr, ...) @printf(ptr @format, i32 %both)
  ret i32 0
}

; ---- expected ----
; 36:22: missed[ipa-sra]: `@listed` keeps its signature: its address is taken
; 40:21: missed[ipa-sra]: `@jumped_to` keeps its signature: one of its calls cannot change
; 10:3: done[ipa-sra]: the callers now load this from `%p`
; 12:3: done[ipa-sra]: the callers now load this from `%p`
; 10:3: done[ipa-sra]: removed the parameter `%unused`, which is unused
; 10:3: done[ipa-sra]: removed the result, which no caller uses
; 10:3: done[ipa-sra]: removed the variable arguments, which are never read
; 19:1: done[ipa-sra]: removed the parameter `%handed_on`, which is unused
;
; define internal void @sum(i32 %p.value, i32 %p.value.1) {
;   %r = add i32 %p.value, %p.value.1 ; the sum
;   call i32 (ptr, ...) @printf(ptr @format, i32 %r)
;   ret void
; }
;
; define internal i32 @count(i32 %n) {
; entry:
;   %more = icmp ne i32 %n, 0
;   br i1 %more, label %again, label %done
; again:
;   %less = sub i32 %n, 1
;   %r = call i32 @count(i32 %less)
;   ret i32 %r
; done:
;   ret i32 5
; }
;
; define i32 @main() {
;   %value.value = load i32, ptr @pair
;   %value.part = getelementptr inbounds { i32, i32 }, ptr @pair, i32 0, i32 1
;   %value.value.1 = load i32, ptr %value.part
;   call void @sum(i32 %value.value, i32 %value.value.1)
;   call void @listed(i32 0)
;   %five = call i32 @count(i32 3)
;   %nine = call i32 @writes_first(ptr @pair)
;   %both = add i32 %five, %nine
;   call i32 (ptr, ...) @printf(ptr @format, i32 %both)
;   ret i32 0
; }
