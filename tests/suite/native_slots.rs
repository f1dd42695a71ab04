//! Values that pass through stack slots or between functions, and must keep their size, alignment and bits there.

use harness::{exits_with, irlsp};

#[test]
fn a_spilled_scalar_may_stand_for_a_vector() {
    let module = r#"
declare i32 @getpid()
define float @f(float %x, float %y, ptr %p) noinline {
  call i32 @getpid()
  %w = load <4 x float>, ptr %p
  %a = insertelement <4 x float> poison, float %x, i32 0
  %b = insertelement <4 x float> poison, float %y, i32 0
  %r = fsub <4 x float> %w, %a
  %s = fsub <4 x float> %r, %b
  %e = extractelement <4 x float> %s, i32 0
  ret float %e
}
@g = global <4 x float> splat (float 10.0)
define i32 @main() {
  %r = call float @f(float 1.0, float 2.0, ptr @g)
  %i = fptosi float %r to i32
  ret i32 %i
}
"#;
    exits_with(7, module, "");
}

#[test]
fn a_spilled_pair_of_floats_is_not_read_as_four() {
    let module = r#"
declare i32 @getpid()
define <2 x float> @f(ptr %p, ptr %q, ptr %o, <2 x float> %k) noinline {
  %x = load <2 x float>, ptr %p
  %y = load <2 x float>, ptr %q
  call i32 @getpid()
  %k2 = fsub <2 x float> <float 9.0, float 9.0>, %k
  %a = fmul <2 x float> %x, %k2
  %b = fadd <2 x float> %y, %a
  store <2 x float> %b, ptr %o
  call i32 @getpid()
  store <2 x float> %x, ptr %q
  store <2 x float> %y, ptr %p
  ret <2 x float> %b
}
@g = global <2 x float> splat (float 10.0)
@h = global <2 x float> splat (float 3.0)
@o = global <2 x float> zeroinitializer
define i32 @main() {
  %r = call <2 x float> @f(ptr @g, ptr @h, ptr @o, <2 x float> zeroinitializer)
  %e = extractelement <2 x float> %r, i32 0
  %i = fptosi float %e to i32
  ret i32 %i
}
"#;
    exits_with(93, module, "");
}

#[test]
fn only_the_lowest_bit_of_a_passed_lane_counts() {
    let module = r#"
define i32 @count(<4 x i1> %m) {
  %s = sext <4 x i1> %m to <4 x i32>
  %r = call i32 @llvm.vector.reduce.add(<4 x i32> %s)
  %n = sub i32 0, %r
  ret i32 %n
}
define i32 @main() {
  %r = call i32 @count(<4 x i32> <i32 1, i32 2, i32 -1, i32 7>)
  ret i32 %r
}
"#;
    exits_with(3, module, "");
}

#[test]
fn the_slot_for_a_large_result_has_its_alignment() {
    let module = r#"
define void @make(ptr %slot) {
  %address = ptrtoint ptr %slot to i32
  %low = and i32 %address, 255
  %all = load i32, ptr @misplaced
  %more = or i32 %all, %low
  store i32 %more, ptr @misplaced
  ret void
}
define void @use() {
  call <64 x float> @make()
  ret void
}
@misplaced = global i32 0
define i32 @main(i32 %count) {
  call void @use()
  %more = alloca i8, i32 %count
  store volatile i8 0, ptr %more
  call void @use()
  %status = load i32, ptr @misplaced
  ret i32 %status
}
"#;
    exits_with(0, module, "");
}

#[test]
fn the_stack_pointer_can_be_doubled() {
    let module = r#"
define i32 @main() {
  %p = call ptr @llvm.stacksave()
  %i = ptrtoint ptr %p to i64
  %d = shl i64 %i, 1
  store volatile i64 %d, ptr @g
  ret i32 0
}
@g = global i64 0
"#;
    exits_with(0, module, "");
}

#[test]
fn a_debug_record_may_come_before_a_landing_pad() {
    let module = r#"
declare i32 @getpid()
declare i32 @__gcc_personality_v0(...)
define i32 @main() personality ptr @__gcc_personality_v0 !dbg !3 {
  %r = invoke i32 @getpid() to label %ok unwind label %pad, !dbg !6
ok:
  ret i32 0
pad:
    #dbg_value(i32 1, !5, !DIExpression(), !6)
  %l = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %l
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "x", scope: !3, file: !1, type: !7)
!6 = !DILocation(line: 1, scope: !3)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
"#;
    exits_with(0, module, "");
}

#[test]
fn a_volatile_store_of_anything_is_made() {
    let module = "define void @f(ptr %p) {\n  store volatile <4 x i32> undef, ptr %p\n  ret void\n}\n";
    assert!(irlsp(["asm", "-"], module).success().contains("(%rdi)"));
}

#[test]
fn a_high_byte_is_refused_as_an_operand() {
    let module = "define i8 @f() {\n  %r = call i8 asm \"\", \"={ah}\"()\n  ret i8 %r\n}\n";
    let finished = irlsp(["asm", "-", "--backend", "builtin"], module);
    assert!(finished.status != Some(0) && finished.stderr.contains("{ah}"), "{finished:#?}");
}

#[test]
fn with_avx_a_wide_atomic_load_writes_nothing() {
    let module = "define i128 @f(ptr %p) \"target-features\"=\"+avx\" {\n  %v = load atomic i128, ptr %p seq_cst, align 16\n  ret i128 %v\n}";
    let code = irlsp(["asm", "-"], module).success();
    assert!(code.contains("vmovaps (%rdi)") && !code.contains("cmpxchg"), "{code}");
}

#[test]
fn a_frozen_lane_is_the_same_at_each_use() {
    let module = "define void @spoil() noinline {\n  call void asm sideeffect \"pcmpeqd %xmm0, %xmm0; pxor %xmm1, %xmm1\", \"~{xmm0},~{xmm1}\"()\n  ret void\n}\n\
        define i32 @main() {\n  %slot = alloca <4 x i32>\n  %frozen = freeze <4 x i32> poison\n  store volatile <4 x i32> %frozen, ptr %slot\n  \
        br label %next\nnext:\n  call void @spoil()\n  %before = load volatile <4 x i32>, ptr %slot\n  %change = xor <4 x i32> %before, %frozen\n  \
        %any = call i32 @llvm.vector.reduce.or(<4 x i32> %change)\n  %differs = icmp ne i32 %any, 0\n  %status = zext i1 %differs to i32\n  ret i32 %status\n}";
    exits_with(0, module, "");
}
