; The exported twin keeps an address of its own. `nsw` makes a function differ.
define i32 @first(i32 %x) {
  %a = mul i32 %x, %x
  %b = add i32 %a, 3
  %c = xor i32 %b, %x
  ret i32 %c
}

define i32 @exported(i32 %y) {
  %square = mul i32 %y, %y
  %more = add i32 %square, 3
  %mixed = xor i32 %more, %y
  ret i32 %mixed
}

define internal i32 @local(i32) {
  %2 = mul i32 %0, %0
  %3 = add i32 %2, 3
  %4 = xor i32 %3, %0
  ret i32 %4
}

define internal i32 @strict(i32 %x) {
  %a = mul nsw i32 %x, %x
  %b = add i32 %a, 3
  %c = xor i32 %b, %x
  ret i32 %c
}

define i32 @main() {
  %a = call i32 @exported(i32 2)
  %b = call i32 @local(i32 %a)
  %c = call i32 @strict(i32 %b)
  %same = icmp eq ptr @first, @exported
  %result = select i1 %same, i32 0, i32 %c
  ret i32 %result
}

; ---- expected ----
; 9:12: done[icf]: `@exported` has the code of `@first`, so it now calls that
; 16:21: done[icf]: `@local` has the code of `@first`, so it is removed
;
; define i32 @exported(i32 %y) {
; entry:
;   %call = call i32 @first(i32 %y)
;   ret i32 %call
; }
;
; define i32 @main() {
;   %a = call i32 @first(i32 2)
;   %b = call i32 @first(i32 %a)
;   %c = call i32 @strict(i32 %b)
;   %same = icmp eq ptr @first, @exported
;   %result = select i1 %same, i32 0, i32 %c
;   ret i32 %result
; }
