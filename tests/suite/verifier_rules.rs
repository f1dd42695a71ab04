//! Single rules of the verifier. Each module has `«wrong|right»` at the one place that decides.

use harness::{irlsp, optional_tool, run};

const RULES: &[(&str, &str)] = &[
    ("invalid-global", "@g = global target(\"«foo|spirv.Image»\") undef"),
    ("invalid-type", "declare void @f(target(\"aarch64.svcount\"«, i32|»))"),
    ("invalid-global", "declare void @llvm.trap()\ndeclare void @f()\n@g = global ptr @«llvm.trap|f»"),
    (
        "invalid-global",
        "define ptr @r() {\n  ret ptr null\n}\n@f = ifunc void (), ptr «getelementptr (i8, ptr @r, i32 4)|@r»",
    ),
    ("invalid-metadata", "@g = external global i8, !absolute_symbol !0\n!0 = !{i64 0«|, i64 9»}"),
    ("invalid-metadata", "define void @f() !kcfi_type !0 {\n  ret void\n}\n!0 = !{«i64|i32» 1}"),
    (
        "invalid-metadata",
        "define void @f() !prof !0 {\n  ret void\n}\n!0 = !{«i32 1|!\"function_entry_count\"», i64 1}",
    ),
    ("invalid-attribute", "declare void @f() vscale_range(«3|0»)"),
    ("invalid-attribute", "declare void @f() vscale_range(u0x1, «u0x11|u0x10»)"),
    (
        "invalid-attribute",
        "declare void @f(...)\ndefine void @g(ptr %p) {\n  call void («ptr, ptr|...») @f(ptr swiftself %p, ptr swiftself %p)\n  ret void\n}",
    ),
    (
        "invalid-call",
        "declare void @f()\ndefine void @g() {\n  call void @f(<«2147483648|4096» x i64> poison)\n  ret void\n}",
    ),
    ("invalid-attribute", "declare void @f() \"aarch64_in_za\" \"aarch64_«out_za|out_zt0»\""),
    (
        "invalid-intrinsic",
        "declare i64 @llvm.aarch64.ldxr.p0(ptr)\n\
         define i64 @f(ptr %p) {\n  %v = call i64 @llvm.aarch64.ldxr.p0(ptr «|elementtype(i64) »%p)\n  ret i64 %v\n}",
    ),
    (
        "invalid-intrinsic",
        "declare void @llvm.experimental.deoptimize.isVoid(...)\n\
         define void @f() {\n  call void (...) @llvm.experimental.deoptimize.isVoid() [ \"deopt\"() ]\n  «unreachable|ret void»\n}",
    ),
    (
        "invalid-intrinsic",
        "declare float @llvm.experimental.constrained.sqrt.f32(float, metadata, metadata)\n\
         define float @f(float %x) strictfp {\n  %y = call float @llvm.experimental.constrained.sqrt.f32(float %x, \
         metadata !\"round.«up|upward»\", metadata !\"fpexcept.strict\") strictfp\n  ret float %y\n}",
    ),
    (
        "invalid-intrinsic",
        "declare void @llvm.experimental.noalias.scope.decl(metadata)\n\
         define void @f() {\n  call void @llvm.experimental.noalias.scope.decl(metadata !0)\n  ret void\n}\n\
         !0 = !{!1«, !1|»}\n!1 = distinct !{!1, !2}\n!2 = distinct !{!2}",
    ),
];

#[test]
fn each_rule_rejects_the_wrong_form_and_accepts_the_right_one_as_llvm_does() {
    for (code, template) in RULES {
        let (before, rest) = template.split_once('«').unwrap();
        let (choice, after) = rest.split_once('»').unwrap();
        let (wrong, right) = choice.split_once('|').unwrap();
        for (middle, is_valid) in [(wrong, false), (right, true)] {
            let module = format!("{before}{middle}{after}\n");
            let report = irlsp(["--check", "--format", "short", "-"], &module);
            assert_eq!(report.status == Some(0), is_valid, "{module}\n{}", report.stdout);
            assert_eq!(report.stdout.contains(&format!("error[{code}]")), !is_valid, "{module}\n{}", report.stdout);
            if let Some(mut assembler) = optional_tool("llvm-as-22") {
                assert_eq!(run(assembler.arg("--disable-output"), &module).status == Some(0), is_valid, "{module}");
            }
        }
    }
}
