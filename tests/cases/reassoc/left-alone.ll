; A tree that would get no shorter keeps its flags, and floats are never reordered here.

define i8 @keeps_flags(i8 %x, i8 %y, i8 %z) {
  %xy = add nsw i8 %x, %y
  %xyz = add nsw i8 %xy, %z
  ret i8 %xyz
}

define float @floats(float %x, float %y) {
  %xy = fadd float %x, %y
  %back = fsub float %xy, %x
  ret float %back
}

; ---- expected ----
; unchanged
