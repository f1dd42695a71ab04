; The loop id moves to the new latch, and the debug records follow the counter.
declare void @llvm.experimental.noalias.scope.decl(metadata)

define void @f(ptr %to, ptr %from, i32 noundef %end) !dbg !3 {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
    #dbg_value(i32 %i, !5, !DIExpression(), !7)
  %more = icmp slt i32 %i, %end, !dbg !7
  br i1 %more, label %body, label %done, !dbg !7
body:
  %early = icmp slt i32 %i, 8, !dbg !8
  br i1 %early, label %low, label %latch, !dbg !8
low:
  call void @llvm.experimental.noalias.scope.decl(metadata !11)
  %item = load i32, ptr %from, !dbg !8, !noalias !11
  store i32 %item, ptr %to, !dbg !8, !alias.scope !11
  br label %latch
latch:
  %i.next = add nsw i32 %i, 1, !dbg !7
  br label %head, !dbg !7, !llvm.loop !9
done:
    #dbg_value(i32 %i, !5, !DIExpression(), !7)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "i", scope: !3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
!8 = !DILocation(line: 3, scope: !3)
!9 = distinct !{!9, !7, !10}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!12}
!12 = distinct !{!12, !13, !"to"}
!13 = distinct !{!13, !"copy"}

; ---- expected ----
; 7:1: done[ch]: copied the header: the loop is now tested at the bottom
;
; define void @f(ptr %to, ptr %from, i32 noundef %end) !dbg !3 {
; entry:
;     #dbg_value(i32 0, !5, !DIExpression(), !7)
;   %more.first = icmp slt i32 0, %end, !dbg !7
;   br i1 %more.first, label %body, label %done, !dbg !7
; body:
;   %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
;   %early = icmp slt i32 %i, 8, !dbg !8
;   br i1 %early, label %low, label %latch, !dbg !8
; low:
;   call void @llvm.experimental.noalias.scope.decl(metadata !11)
;   %item = load i32, ptr %from, !dbg !8, !noalias !11
;   store i32 %item, ptr %to, !dbg !8, !alias.scope !11
;   br label %latch
; latch:
;   %i.next = add nsw i32 %i, 1, !dbg !7
;     #dbg_value(i32 %i.next, !5, !DIExpression(), !7)
;   %more = icmp slt i32 %i.next, %end, !dbg !7
;   br i1 %more, label %body, label %done, !dbg !7, !llvm.loop !9
; done:
;     #dbg_value(i32 poison, !5, !DIExpression(), !7)
;   ret void
; }
