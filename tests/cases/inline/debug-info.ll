; Each copy has its own `inlinedAt`, loop id and alias scopes.
define void @drain(ptr %p) !dbg !3 {
entry:
    #dbg_value(ptr %p, !5, !DIExpression(), !6)
  br label %loop
loop:
  %more = load volatile i1, ptr %p, !alias.scope !9, !dbg !6
  br i1 %more, label %loop, label %done, !llvm.loop !8
done:
  ret void, !dbg !6
}

define void @both(ptr %p) !dbg !4 {
  call void @drain(ptr %p), !dbg !7
  call void @drain(ptr %p), !dbg !7
  ret void
}

define void @plain(ptr %p) {
  call void @drain(ptr %p)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "drain", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "both", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "p", arg: 1, scope: !3)
!6 = !DILocation(line: 2, scope: !3)
!7 = !DILocation(line: 9, scope: !4)
!8 = distinct !{!8, !6}
!9 = !{!10}
!10 = distinct !{!10, !11}
!11 = distinct !{!11}

; ---- expected ----
; 14:3: done[inline]: inlined `@drain`, at a cost of -4
; 15:3: done[inline]: inlined `@drain`, at a cost of -4
; 20:3: done[inline]: inlined `@drain`, at a cost of -4
;
; define void @both(ptr %p) !dbg !4 {
;   br label %drain.entry
;
; drain.entry:
;     #dbg_value(ptr %p, !5, !DIExpression(), !12)
;   br label %drain.loop
;
; drain.loop:
;   %more = load volatile i1, ptr %p, !dbg !12, !alias.scope !13
;   br i1 %more, label %drain.loop, label %drain.done, !llvm.loop !14
;
; drain.done:
;   br label %drain.exit, !dbg !12
;
; drain.exit:
;   br label %drain.entry.1
;
; drain.entry.1:
;     #dbg_value(ptr %p, !5, !DIExpression(), !15)
;   br label %drain.loop.1
;
; drain.loop.1:
;   %more.1 = load volatile i1, ptr %p, !dbg !15, !alias.scope !16
;   br i1 %more.1, label %drain.loop.1, label %drain.done.1, !llvm.loop !17
;
; drain.done.1:
;   br label %drain.exit.1, !dbg !15
;
; drain.exit.1:
;   ret void
; }
;
; define void @plain(ptr %p) {
;   br label %drain.entry
;
; drain.entry:
;   br label %drain.loop
;
; drain.loop:
;   %more = load volatile i1, ptr %p, !alias.scope !18
;   br i1 %more, label %drain.loop, label %drain.done, !llvm.loop !19
;
; drain.done:
;   br label %drain.exit
;
; drain.exit:
;   ret void
; }
; !12 = !DILocation(line: 2, scope: !3, inlinedAt: !20)
; !13 = !{!21}
; !14 = distinct !{!14, !12}
; !15 = !DILocation(line: 2, scope: !3, inlinedAt: !22)
; !16 = !{!23}
; !17 = distinct !{!17, !15}
; !18 = !{!24}
; !19 = distinct !{!19}
; !20 = distinct !DILocation(line: 9, scope: !4)
; !21 = distinct !{!21, !11}
; !22 = distinct !DILocation(line: 9, scope: !4)
; !23 = distinct !{!23, !11}
; !24 = distinct !{!24, !11}
