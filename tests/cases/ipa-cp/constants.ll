@handler = global ptr @escapes

; The recursion only hands `%step` on.
define internal i32 @sum(i32 %n, i32 %step) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %base, label %recurse
base:
  ret i32 0
recurse:
  %less = sub i32 %n, 1
  %rest = call i32 @sum(i32 %less, i32 %step)
  %total = add i32 %rest, %step
  ret i32 %total
}

define internal i32 @escapes(i32 %x) {
  ret i32 %x
}

define i32 @four() {
  ret i32 4
}

define weak i32 @replaceable() {
  ret i32 1
}

define i32 @main() {
  %n = call i32 @four()
  %a = call i32 @sum(i32 %n, i32 3)
  %b = call i32 @escapes(i32 5)
  %handler = load ptr, ptr @handler
  %c = call i32 %handler(i32 %b)
  %d = call i32 @replaceable()
  %ac = add i32 %a, %c
  %result = add i32 %ac, %d
  ret i32 %result
}

; ---- expected ----
; 4:38: done[ipa-cp]: `%step` is always `3`
; 30:3: done[ipa-cp]: `%n` is always `4`
;
; define internal i32 @sum(i32 %n, i32 %step) {
; entry:
;   %done = icmp eq i32 %n, 0
;   br i1 %done, label %base, label %recurse
; base:
;   ret i32 0
; recurse:
;   %less = sub i32 %n, 1
;   %rest = call i32 @sum(i32 %less, i32 3)
;   %total = add i32 %rest, 3
;   ret i32 %total
; }
;
; define i32 @main() {
;   %n = call i32 @four()
;   %a = call i32 @sum(i32 4, i32 3)
;   %b = call i32 @escapes(i32 5)
;   %handler = load ptr, ptr @handler
;   %c = call i32 %handler(i32 %b)
;   %d = call i32 @replaceable()
;   %ac = add i32 %a, %c
;   %result = add i32 %ac, %d
;   ret i32 %result
; }
