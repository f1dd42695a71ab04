; The loop's metadata forbids any motion.

define void @f(ptr %p, i32 %x, i1 %c) {
entry:
  br label %loop
loop:
  %square = mul i32 %x, %x
  store i32 %square, ptr %p
  br i1 %c, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.licm.disable"}

; ---- expected ----
; unchanged
