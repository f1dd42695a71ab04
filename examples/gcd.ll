; Euclid's algorithm, with one slip. docs/tour.md takes it from there to native code.

define i32 @gcd(i32 %first, i32 %second) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 %first, ptr %a
  store i32 %second, ptr %b
  br label %test

test:
  %divisor = load i32, ptr %b
  %more = icmp ne i32 %divisor, 0
  br i1 %more, label %step, label %done

step:
  ; (a, b) becomes (b, a mod b).
  %dividend = load i32, ptr %a
  %remainder = urem i32 %dividend, %divisor
  store i32 %divisor, ptr %a
  store i32 %remaindr, ptr %b
  br label %test

done:
  %result = load i32, ptr %a
  ret i32 %result
}
