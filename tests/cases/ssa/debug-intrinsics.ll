; A file that calls the debug intrinsics gets calls, and the declaration that they need.
define i32 @f(i1 %c) !dbg !3 {
entry:
  %x = alloca i32
  call void @llvm.dbg.declare(metadata ptr %x, metadata !5, metadata !DIExpression()), !dbg !7
  store i32 1, ptr %x
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %x
  br label %join
join:
  %r = load i32, ptr %x
  ret i32 %r
}

declare void @llvm.dbg.declare(metadata, metadata, metadata)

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
; 4:3: done[ssa]: promoted `%x`
;
; define i32 @f(i1 %c) !dbg !3 {
; entry:
;   call void @llvm.dbg.value(metadata i32 1, metadata !5, metadata !DIExpression()), !dbg !7
;   br i1 %c, label %then, label %join
; then:
;   call void @llvm.dbg.value(metadata i32 2, metadata !5, metadata !DIExpression()), !dbg !7
;   br label %join
; join:
;   %x = phi i32 [ 1, %entry ], [ 2, %then ]
;   call void @llvm.dbg.value(metadata i32 %x, metadata !5, metadata !DIExpression()), !dbg !7
;   ret i32 %x
; }
; declare void @llvm.dbg.value(metadata, metadata, metadata)
