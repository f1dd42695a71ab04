; Each piece is a fragment of the variable.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i32 @f(i32 %x) !dbg !3 {
  %pair = alloca { i32, i32 }
    #dbg_declare(ptr %pair, !5, !DIExpression(), !7)
  %second = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
  store i32 1, ptr %pair
  store i32 %x, ptr %second
  %r = load i32, ptr %second
  ret i32 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "pair", scope: !3, type: !6)
!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "pair", size: 64, elements: !{})
!7 = !DILocation(line: 1, scope: !3)

; ---- expected ----
; 6:3: done[sra]: split `%pair` into 2 values
;
; define i32 @f(i32 %x) !dbg !3 {
;     #dbg_value(i32 1, !5, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !7)
;     #dbg_value(i32 %x, !5, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !7)
;   ret i32 %x
; }
