; Every kind of entity, instruction, constant and type, spelled as LLVM prints it.
source_filename = "everything.c"
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm "nop"

%pair = type { i32, ptr }
%"packed thing" = type <{ i8, [2 x %pair] }>
%hidden = type opaque

$shared = comdat any

@0 = private unnamed_addr constant [4 x i8] c"a\22\5C\00", align 1
@shared = linkonce_odr dso_local global %pair { i32 -1, ptr @0 }, section ".data.x", comdat, align 8
@local = internal thread_local(initialexec) global %"packed thing" zeroinitializer
@far = external addrspace(1) global %hidden
@floats = global { half, float, double, x86_fp80, fp128 } { half 0xH3C00, float 0x3FB99999A0000000, double 1.500000e+00, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000 }
@wide = global i200 -1606938044258990275541962092341162602522202993782792835301
@resume.at = global ptr blockaddress(@control, %second)
@other.name = alias i32, ptr @shared
@chosen = ifunc void (), ptr @resolver

; Function Attrs: nounwind
define internal ptr @resolver() #0 {
  ret ptr null
}

define fastcc noundef i32 @compute(i32 signext %a, double %x, <4 x i32> %v, ptr %p) #0 !dbg !4 {
entry:
    #dbg_value(i32 %a, !6, !DIExpression(), !7)
    #dbg_value(!DIArgList(i32 %a, i32 1), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !7)
  %sum = add nuw nsw i32 %a, 1, !dbg !7
  %or = or disjoint i32 %sum, 2
  %neg = fneg fast double %x
  %rem = frem nnan ninf double %neg, -2.500000e-01
  %long = zext nneg i32 %or to i64
  %less = icmp samesign ult i64 %long, ptrtoint (ptr @shared to i64)
  %same = fcmp oeq double %rem, 0x7FF8000000000000
  %pick = select i1 %less, i1 %same, i1 false
  %fixed = freeze i1 %pick
  %lane = extractelement <4 x i32> %v, i64 1
  %with = insertelement <4 x i32> splat (i32 7), i32 %lane, i64 0
  %mixed = shufflevector <4 x i32> %v, <4 x i32> %with, <2 x i32> <i32 5, i32 poison>
  %made = insertvalue %pair undef, i32 %lane, 0
  %field = extractvalue %pair %made, 0
  %slot = alloca %pair, i32 %a, align 16
  %inner = getelementptr inbounds nuw %pair, ptr %slot, i64 0, i32 1
  store volatile ptr getelementptr inbounds (i8, ptr @0, i64 2), ptr %inner, align 8
  %seen = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4, !range !8
  fence seq_cst
  %swap = cmpxchg weak ptr %p, i32 %seen, i32 %field acq_rel monotonic, align 4
  %old = atomicrmw volatile umax ptr %p, i32 3 release, align 4
  %arg = va_arg ptr %p, i32
  %0 = tail call noundef i32 (ptr, ...) @variadic(ptr nonnull align 4 dereferenceable(4) %p, double %x) #1 [ "deopt"(i32 %old) ]
  call void asm sideeffect "nop", "~{memory}"()
  call void @by.value(ptr byval(%pair) align 8 %slot, i8 range(i8 0, 2) 1)
  ret i32 %0
}

define void @control(i8 %kind, ptr %target) personality ptr @variadic {
entry:
  switch i8 %kind, label %first [
    i8 1, label %second
    i8 -2, label %"with space"
  ]

first:                                            ; preds = %entry
  indirectbr ptr %target, [label %second]

second:                                           ; preds = %first, %entry
  %from = phi i32 [ 0, %entry ], [ 1, %first ]
  invoke void @chosen()
          to label %"with space" unwind label %pad

"with space":                                     ; preds = %second, %entry
  callbr void asm "", "!i"()
          to label %end [label %never]

pad:                                              ; preds = %second
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @shared]
  resume { ptr, i32 } %caught

never:                                            ; preds = %"with space"
  unreachable

end:                                              ; preds = %"with space"
  ret void
}

define void @funclets(i1 %again) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @chosen()
          to label %end unwind label %dispatch

dispatch:                                         ; preds = %entry
  %switch = catchswitch within none [label %handler] unwind label %clean

handler:                                          ; preds = %dispatch
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %end

clean:                                            ; preds = %dispatch
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

end:                                              ; preds = %end, %handler, %entry
  br i1 %again, label %end, label %last, !prof !9

last:                                             ; preds = %end
  ret void
}

declare i32 @variadic(ptr, ...)
declare void @by.value(ptr byval(%pair) align 8 captures(none), i8) memory(argmem: read)
declare i32 @__CxxFrameHandler3(...)
declare target("some.type", i32, 1) @opaque(<vscale x 2 x i64>)

attributes #0 = { nounwind uwtable(sync) "frame-pointer"="all" }
attributes #1 = { cold }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "everything.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "compute", file: !1, line: 3, type: !3, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "a", arg: 1, scope: !4, file: !1, line: 3, type: !5)
!7 = !DILocation(line: 4, column: 9, scope: !4)
!8 = !{i32 0, i32 9}
!9 = !{!"branch_weights", i32 1, i32 9}
