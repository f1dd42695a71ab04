; A debug record keeps nothing alive. It shows that the value is gone.
define void @f(i32 %n) !dbg !3 {
  %x = add i32 %n, 1
    #dbg_value(i32 %x, !5, !DIExpression(), !7)
  ret void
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

; ---- expected ----
; 3:3: done[dce]: removed `%x`, which nothing needs
;
; define void @f(i32 %n) !dbg !3 {
;     #dbg_value(i32 poison, !5, !DIExpression(), !7)
;   ret void
; }
