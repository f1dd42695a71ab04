; The copy keeps its debug locations, and gets a loop id and an alias scope of its own.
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
; 13:3: done[lsplit]: split the loop in two where `%i` reaches `8`
;
; define void @f(ptr %to, ptr %from, i32 noundef %end) !dbg !3 {
; entry:
;   %part1.stays = icmp slt i32 0, %end, !dbg !8
;   %more.reach = add i32 %end, -1, !dbg !8
;   %part1.count.pick = icmp ult i32 7, %more.reach, !dbg !8
;   %part1.count = select i1 %part1.count.pick, i32 7, i32 %more.reach, !dbg !8
;   br i1 %part1.stays, label %head.part1, label %head.resume, !dbg !8, !prof !14
;
; head.part1:
;   %i.part1 = phi i32 [ 0, %entry ], [ %i.next.part1, %head.part1 ]
;   %part1.left = phi i32 [ %part1.count, %entry ], [ %part1.left.next, %head.part1 ]
;     #dbg_value(i32 %i.part1, !5, !DIExpression(), !7)
;   call void @llvm.experimental.noalias.scope.decl(metadata !15)
;   %item.part1 = load i32, ptr %from, !dbg !8, !noalias !15
;   store i32 %item.part1, ptr %to, !dbg !8, !alias.scope !15
;   %i.next.part1 = add nsw i32 %i.part1, 1, !dbg !7
;   %part1.left.next = add i32 %part1.left, -1, !dbg !7
;   %part1.more = icmp ne i32 %part1.left, 0, !dbg !7
;   br i1 %part1.more, label %head.part1, label %head.resume, !dbg !7, !prof !16, !llvm.loop !17
;
; head.resume:
;   %i.resume = phi i32 [ 0, %entry ], [ %i.next.part1, %head.part1 ]
;   br label %head, !dbg !8
; head:
;   %i = phi i32 [ %i.next, %body ], [ %i.resume, %head.resume ]
;     #dbg_value(i32 %i, !5, !DIExpression(), !7)
;   %more = icmp slt i32 %i, %end, !dbg !7
;   br i1 %more, label %body, label %done, !dbg !7
; body:
;   %i.next = add nsw i32 %i, 1, !dbg !7
;   br label %head, !dbg !7, !llvm.loop !9
; done:
;     #dbg_value(i32 poison, !5, !DIExpression(), !7)
;   ret void
; }
; !14 = !{!"branch_weights", i32 3, i32 1}
; !15 = !{!18}
; !16 = !{!"branch_weights", i32 31, i32 1}
; !17 = distinct !{!17, !7, !10}
; !18 = distinct !{!18, !13, !"to"}
