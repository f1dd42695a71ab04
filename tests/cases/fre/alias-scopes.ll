define i32 @apart(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !3
  %r = load i32, ptr %p, !alias.scope !3
  ret i32 %r
}

; The store excludes only one of the load's two scopes.
define i32 @half_excluded(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q, !noalias !3
  %r = load i32, ptr %p, !alias.scope !4
  ret i32 %r
}

; One iteration's store may hit the next one's load.
define void @renewed(ptr %p, ptr %list, i1 %c) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %q = load volatile ptr, ptr %list, !noalias !3
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %r = load i32, ptr %p, !alias.scope !3
  store i32 %r, ptr %q, !noalias !3
  br i1 %c, label %loop, label %done
done:
  ret void
}

declare void @llvm.experimental.noalias.scope.decl(metadata)

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!1, !2}

; ---- expected ----
; 4:3: done[fre]: replaced this load by `1`, which was stored there
;
; define i32 @apart(ptr %p, ptr %q) {
;   store i32 1, ptr %p, !alias.scope !3
;   store i32 2, ptr %q, !noalias !3
;   ret i32 1
; }
