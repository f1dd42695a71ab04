; A tracked assignment keeps its value and loses its address.
define i32 @f(i1 %c) !dbg !3 {
entry:
  %x = alloca i32, !DIAssignID !8
    #dbg_assign(i1 poison, !5, !DIExpression(), !8, ptr %x, !DIExpression(), !7)
  store i32 1, ptr %x
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %x, !DIAssignID !9
    #dbg_assign(i32 2, !5, !DIExpression(), !9, ptr %x, !DIExpression(), !7)
  br label %join
join:
  %r = load i32, ptr %x
  ret i32 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "x", scope: !3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
!8 = distinct !DIAssignID()
!9 = distinct !DIAssignID()

; ---- expected ----
; 4:3: done[ssa]: promoted `%x`
;
; define i32 @f(i1 %c) !dbg !3 {
; entry:
;     #dbg_value(i1 poison, !5, !DIExpression(), !7)
;   br i1 %c, label %then, label %join
; then:
;     #dbg_value(i32 2, !5, !DIExpression(), !7)
;   br label %join
; join:
;   %x = phi i32 [ 1, %entry ], [ 2, %then ]
;     #dbg_value(i32 %x, !5, !DIExpression(), !7)
;   ret i32 %x
; }
