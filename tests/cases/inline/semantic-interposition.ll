; With this flag, the dynamic linker may replace what is not `dso_local`. Only `@bound` can be relied on.
; ARGS: --passes pure-const,ipa-cp,icf,inline,ccp

@limit = constant i32 5

define i32 @open() {
  ret i32 1
}

define dso_local i32 @bound() {
  ret i32 1
}

define dso_local i32 @sum() {
  %open = call i32 @open()
  %bound = call i32 @bound()
  %limit = load i32, ptr @limit
  %both = add i32 %open, %bound
  %all = add i32 %both, %limit
  ret i32 %all
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}

; ---- expected ----
; 7:3: missed[pure-const]: it is not `dso_local`, so the linker may choose another body
; 11:3: done[pure-const]: found that it is `nounwind willreturn readnone`
; 16:3: done[ipa-cp]: `%bound` is always `1`
; 15:3: missed[inline]: did not inline `@open`: the linker may choose another body
; 16:3: done[inline]: inlined `@bound`, at a cost of -5
;
; define dso_local i32 @bound() nounwind willreturn readnone {
;   ret i32 1
; }
;
; define dso_local i32 @sum() {
;   %open = call i32 @open()
;   %limit = load i32, ptr @limit
;   %both = add i32 %open, 1
;   %all = add i32 %both, %limit
;   ret i32 %all
; }
