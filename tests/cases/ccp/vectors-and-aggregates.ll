@seven = constant i32 7

declare { i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)

define i32 @f() {
  %seven = load i32, ptr @seven
  %one = insertelement <2 x i32> poison, i32 %seven, i32 0
  %both = shufflevector <2 x i32> %one, <2 x i32> poison, <2 x i32> zeroinitializer
  %scaled = mul <2 x i32> %both, <i32 2, i32 3>
  %lane = extractelement <2 x i32> %scaled, i32 1
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 100, i8 100)
  %overflows = extractvalue { i8, i1 } %pair, 1
  %r = select i1 %overflows, i32 %lane, i32 0
  ret i32 %r
}

; ---- expected ----
; 6:3: done[ccp]: `%seven` is always `7`
; 7:3: done[ccp]: `%one` is always `<i32 7, i32 poison>`
; 8:3: done[ccp]: `%both` is always `<i32 7, i32 7>`
; 9:3: done[ccp]: `%scaled` is always `<i32 14, i32 21>`
; 10:3: done[ccp]: `%lane` is always `21`
; 11:3: done[ccp]: `%pair` is always `{ i8 -56, i1 true }`
; 12:3: done[ccp]: `%overflows` is always `true`
; 13:3: done[ccp]: `%r` is always `21`
;
; define i32 @f() {
;   ret i32 21
; }
