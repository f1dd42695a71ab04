; Three mistakes. llvm-as stops at the first; irlsp shows them all.

define i32 @magnitude(i32 %n) {
entry:
  %negative = icmp slt i32 %n, 0
  br i1 %negative, label %flip, label %done

flip:
  %flipped = sub i32 0, %n
  br label %done

done:
  ret i32 %flipped
}

define i64 @area(i64 %width, i32 %height) {
  %product = mul i64 %width, %height
  ret i64 %prodcut
}
