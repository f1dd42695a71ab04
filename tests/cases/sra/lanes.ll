; Poison is in one lane. Joined as an integer, it would spread to the other.
target datalayout = "e"

define <2 x i16> @half_known(i16 %known) {
  %pair = alloca <2 x i16>
  %second = getelementptr i8, ptr %pair, i64 2
  store i16 poison, ptr %pair
  store i16 %known, ptr %second
  %both = load <2 x i16>, ptr %pair
  ret <2 x i16> %both
}

; ---- expected ----
; 5:3: done[sra]: split `%pair` into 2 values
;
; define <2 x i16> @half_known(i16 %known) {
;   %both.insertelement = insertelement <2 x i16> poison, i16 poison, i32 0
;   %both.insertelement.1 = insertelement <2 x i16> %both.insertelement, i16 %known, i32 1
;   ret <2 x i16> %both.insertelement.1
; }
