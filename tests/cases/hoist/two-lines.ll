; What now runs for both arms belongs to neither line.
define i32 @f(i1 %c, i32 %x) !dbg !3 {
entry:
  br i1 %c, label %yes, label %no
yes:
  %a = mul i32 %x, 3, !dbg !5
  ret i32 %a
no:
  %b = mul i32 %x, 3, !dbg !6
  %d = add i32 %b, 1
  ret i32 %d
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 2, scope: !3)
!6 = !DILocation(line: 4, scope: !3)

; ---- expected ----
; 9:3: done[hoist]: replaced this by `%a`, which now runs before the branch
;
; define i32 @f(i1 %c, i32 %x) !dbg !3 {
; entry:
;   %a = mul i32 %x, 3, !dbg !7
;   br i1 %c, label %yes, label %no
; yes:
;   ret i32 %a
; no:
;   %d = add i32 %a, 1
;   ret i32 %d
; }
; !7 = !DILocation(line: 0, scope: !3)
