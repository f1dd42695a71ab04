; `llvm.vector.reduce.fminimum` came with LLVM 17.
; ARGS: --passes vect --llvm-version 16
target triple = "x86_64-unknown-linux-gnu"
define float @f(ptr %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %least = phi float [ 1.0, %entry ], [ %lesser, %loop ]
  %p = getelementptr inbounds float, ptr %from, i64 %i
  %x = load float, ptr %p
  %lesser = call float @llvm.minimum.f32(float %least, float %x)
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret float %lesser
}

declare float @llvm.minimum.f32(float, float)

; ---- expected ----
; 9:3: missed[vect]: loop not vectorized: an LLVM that reads this file has no intrinsic to gather these lanes
; unchanged
