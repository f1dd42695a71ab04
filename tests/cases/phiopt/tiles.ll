; No instruction selects between two tiles.

declare x86_amx @llvm.x86.tilezero.internal(i16, i16)

define <256 x i32> @choose(i1 %c) {
entry:
  %one = call x86_amx @llvm.x86.tilezero.internal(i16 8, i16 8)
  %other = call x86_amx @llvm.x86.tilezero.internal(i16 8, i16 8)
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %tile = phi x86_amx [ %one, %entry ], [ %other, %arm ]
  %cells = bitcast x86_amx %tile to <256 x i32>
  ret <256 x i32> %cells
}

; ---- expected ----
; 9:3: missed[phiopt]: this stays a branch: it chooses an aggregate, a tile or a constant expression
; unchanged
