; With AVX this vector is passed in one register, and without it in two.

declare void @take(<8 x float>)
declare void @take.scalar(float)

define void @passes.vector() {
  call void @take(<8 x float> zeroinitializer)
  ret void
}

define void @passes.scalar() {
  call void @take.scalar(float 0.0)
  ret void
}

define void @wide() "target-features"="+avx" {
  call void @passes.vector()
  call void @passes.scalar()
  ret void
}

; ---- expected ----
; 17:3: missed[inline]: did not inline `@passes.vector`: it makes a call whose vectors the caller's processor may pass in other registers
; 18:3: done[inline]: inlined `@passes.scalar`, at a cost of 1
;
; define void @wide() "target-features"="+avx" {
;   call void @passes.vector()
;   call void @take.scalar(float 0.000000e+00)
;   ret void
; }
