//! What attributes, module flags and constraints ask of the back end: it is done, or refused by name.

use std::process::Command;

use harness::{Scratch, exits_with, irlsp, run};

/// A module whose `main` has this body, which gives `%status`.
fn with_main(rest: &str, body: &str) -> String {
    format!("{rest}\ndefine i32 @main() strictfp {{\n{body}\n  ret i32 %status\n}}\n")
}

fn assembly(module: &str) -> String {
    irlsp(["asm", "-"], module).success()
}

#[test]
fn what_would_change_the_code_is_refused_by_name() {
    let attributes = [
        "\"no_caller_saved_registers\"",
        "\"split-stack\"",
        "\"patchable-function-entry\"=\"4\"",
        "safestack",
        "\"instrument-function-entry-inlined\"=\"mcount\"",
        "\"zero-call-used-regs\"=\"all\"",
        "speculative_load_hardening",
    ];
    let functions = attributes.map(|attribute| {
        (format!("define void @f() {attribute} {{\n  ret void\n}}"), attribute.split('=').next().unwrap())
    });
    let others = [
        ("!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"Code Model\", i32 3}", "\"Code Model\""),
        ("@big = global i8 0, code_model \"large\"", "`code_model`"),
        (
            "define void @f() \"target-features\"=\"+retpoline-indirect-calls\" {\n  ret void\n}",
            "`+retpoline-indirect-calls`",
        ),
        ("define float @f(float %a) \"target-features\"=\"-sse\" {\n  ret float %a\n}", "forbid their registers"),
        ("define void @f() {\n  call void asm \"\", \"~{r99}\"()\n  ret void\n}", "clobbers `r99`"),
        ("define void @f() {\n  call void asm \"# $0\", \"I\"(i32 32)\n  ret void\n}", "the constraint `I`"),
        ("@p = global ptr @f\ndefine internal preserve_mostcc void @f() {\n  ret void\n}", "`preserve_mostcc`"),
    ];
    for (module, words) in functions.into_iter().chain(others.map(|(module, words)| (module.to_owned(), words))) {
        let finished = irlsp(["asm", "-"], &module);
        assert!(finished.status == Some(2) && finished.stderr.contains(words), "{module}\n{finished:#?}");
    }
}

#[test]
fn an_unknown_triple_is_none_and_a_flag_replaces_any() {
    let function = "define ptr @f(ptr %p) {\n  %q = getelementptr { i32, i64 }, ptr %p, i32 0, i32 1\n  ret ptr %q\n}";
    assert!(
        assembly(&format!("target triple = \"unknown-unknown-unknown\"\ntarget datalayout = \"\"\n{function}"))
            .contains("8(%rdi)")
    );
    let foreign = format!("target triple = \"riscv64-linux-gnu\"\n{function}");
    assert!(irlsp(["asm", "-", "--target", "x86_64-linux-gnu"], foreign).success().contains("8(%rdi)"));
}

#[test]
fn extensions_are_used_only_where_they_are_allowed() {
    let module = |attributes| {
        format!("define i32 @f(i32 %a) {attributes} {{\n  %r = call i32 @llvm.ctpop.i32(i32 %a)\n  ret i32 %r\n}}")
    };
    for (attributes, is_used) in [
        ("", false),
        ("\"target-features\"=\"+popcnt\"", true),
        ("\"target-cpu\"=\"haswell\" \"target-features\"=\"-popcnt\"", false),
    ] {
        assert_eq!(assembly(&module(attributes)).contains("popcnt"), is_used, "{attributes}");
    }
    assert!(irlsp(["asm", "-", "--cpu", "x86-64-v2"], module("")).success().contains("popcnt"));
}

#[test]
fn odd_arguments_are_where_llvm_puts_them() {
    for params in ["i64, i64, i64, i64, i64, { i128 }", "ptr byval({}), i64, i64, i64, i64, i64, i64"] {
        assert!(
            assembly(&format!("define i64 @f({params}, i64 %last) {{\n  ret i64 %last\n}}")).contains("16(%rsp), %rax"),
            "{params}"
        );
    }
}

#[test]
fn constraints_have_ranges_classes_and_clobbers() {
    let out_of_range = "call void asm \"btsl $1, $0\", \"=*m,Ir,~{memory}\"(ptr elementtype(i32) @bits, i32 35)\n\
        %status = load i32, ptr getelementptr (i32, ptr @bits, i64 1)";
    exits_with(8, &with_main("@bits = global [2 x i32] zeroinitializer", out_of_range), "");
    exits_with(64, &with_main("", "%status = call i32 asm \"movl $1, $0; shrl $$24, $0\", \"=r,r\"(float 2.0)"), "");
    exits_with(9, &with_main("", "%status = call i32 asm \"movl $1, $0 // a comment\", \"=r,m\"(i32 9)"), "");
    let clobbers = "%status = load volatile i32, ptr @five\n\
        call void asm sideeffect \"movb $$1, %ah; movb $$1, %ch; movb $$1, %dh\", \"~{ah},~{ch},~{dh}\"()\n\
        %wrong = icmp ne i32 %status, 5\n  br i1 %wrong, label %bad, label %good\nbad:\n  ret i32 1\ngood:";
    exits_with(5, &with_main("@five = global i32 5", clobbers), "");
}

#[test]
fn assembly_may_jump_and_may_be_a_whole_function() {
    let naked =
        "define i32 @seven() naked {\n  call void asm sideeffect \"movl $$7, %eax; ret\", \"\"()\n  unreachable\n}";
    let body = "%n = call i32 @seven()\n\
        %out = callbr i32 asm \"leal 1($1), $0; jmp ${2:l}\", \"=r,r,!i\"(i32 %n) to label %fell [label %jumped]\n\
        fell:\n  ret i32 0\njumped:\n  %status = add i32 %out, %n";
    exits_with(15, &with_main(naked, body), "");
}

#[test]
fn a_callee_that_keeps_no_register_harms_nothing() {
    let wild = "asm(\".globl wild; wild: xor %ebx,%ebx; xor %ebp,%ebp; xor %r12d,%r12d; xor %r13d,%r13d; xor %r14d,%r14d; xor %r15d,%r15d; ret\");";
    let body = "%a = load volatile i32, ptr @v\n  call void @wild()\n  %b = mul i32 %a, %a\n  call void @wild()\n  %status = add i32 %a, %b";
    exits_with(30, &with_main("@v = global i32 5\ndeclare void @wild() \"no_callee_saved_registers\"", body), wild);
}

#[test]
fn a_function_can_align_the_stack_anew() {
    let callback = "define i32 @callback() \"stackrealign\" {\n  %slot = alloca i128, align 16\n  %n = ptrtoint ptr %slot to i32\n  %low = and i32 %n, 15\n  ret i32 %low\n}";
    let body =
        "%status = call i32 asm sideeffect \"push %rax; call callback; pop %rcx\", \"={ax},~{cx},~{dx},~{si},~{di}\"()";
    exits_with(0, &with_main(callback, body), "");
}

#[test]
fn the_stack_protector_catches_an_overflow() {
    let module = |bytes| {
        with_main(
            "declare ptr @memset(ptr, i32, i64)\ndefine void @fill(i64 %n) sspstrong {\n  %b = alloca [16 x i8]\n  call ptr @memset(ptr %b, i32 1, i64 %n)\n  ret void\n}",
            &format!("call void @fill(i64 {bytes})\n  %status = add i32 0, 0"),
        )
    };
    let failure = "#include <stdlib.h>\nvoid __stack_chk_fail(void) { _Exit(42); }";
    exits_with(0, &module(16), failure);
    exits_with(42, &module(24), failure);
}

#[test]
fn swift_passes_self_and_errors_in_their_registers() {
    let callee = "define swiftcc i32 @fail(ptr swiftself %self, ptr swifterror %error) {\n  store ptr %self, ptr %error\n  ret i32 1\n}";
    let body = "%error = alloca swifterror ptr\n  store ptr null, ptr %error\n\
        %one = call swiftcc i32 @fail(ptr swiftself inttoptr (i64 40 to ptr), ptr swifterror %error)\n\
        %thrown = load ptr, ptr %error\n  %n = ptrtoint ptr %thrown to i32\n  %status = add i32 %n, %one";
    exits_with(41, &with_main(callee, body), "");
    assert!(assembly(callee).contains("%r13, %r12") || assembly(callee).contains("(%rsp), %r12"));
}

#[test]
fn strict_operations_raise_just_their_exceptions() {
    let (invalid, divide_by_zero) = (1, 4);
    let strict = "metadata !\"fpexcept.strict\") strictfp";
    for (input, operation, raised) in [
        (
            "0.0",
            "double @llvm.experimental.constrained.fdiv.f64(double 1.0, double %x, metadata !\"round.dynamic\"",
            divide_by_zero,
        ),
        ("1.0e19", "i64 @llvm.experimental.constrained.fptoui.i64.f64(double %x", 0),
        ("1.0e10", "i32 @llvm.experimental.constrained.fptosi.i32.f64(double %x", invalid),
        (
            "0x7FF8000000000000",
            "i1 @llvm.experimental.constrained.fcmp.f64(double %x, double 1.0, metadata !\"olt\"",
            0,
        ),
        (
            "0x7FF8000000000000",
            "i1 @llvm.experimental.constrained.fcmps.f64(double %x, double 1.0, metadata !\"olt\"",
            invalid,
        ),
    ] {
        let body = format!(
            "%x = load volatile double, ptr @x\n  %unused = call {operation}, {strict}\n  %status = call i32 @fetestexcept(i32 61) strictfp"
        );
        exits_with(
            raised,
            &with_main(&format!("@x = global double {input}\ndeclare i32 @fetestexcept(i32)"), &body),
            "",
        );
    }
}

#[test]
fn short_floats_are_rounded_once() {
    // Each exact result is a hair off halfway between two neighbours, and nearer to the odd one.
    for (ty, operation, bits) in [
        ("half", "call half @llvm.fma.f16(half 384.0, half 85.375, half 0xH0001)", 0x7801),
        ("bfloat", "call bfloat @llvm.fma.bf16(bfloat 7.0, bfloat 37.0, bfloat 0xR8001)", 0x4381),
        ("bfloat", "fptrunc double 0x3FF0100000000001 to bfloat", 0x3F81),
        ("bfloat", "sitofp i32 1077936129 to bfloat", 0x4E81),
        ("bfloat", "uitofp i64 4629700416936869889 to bfloat", 0x5E81),
        ("bfloat", "uitofp i128 85402898729180844847940690475313266689 to bfloat", 0x7E81),
    ] {
        let body = format!(
            "%r = {operation}\n  %bits = bitcast {ty} %r to i16\n  %wrong = icmp ne i16 %bits, {bits}\n  %status = zext i1 %wrong to i32"
        );
        exits_with(0, &with_main("", &body), "");
    }
}

#[test]
fn a_locked_operation_gives_its_flag() {
    let body =
        "%flag = call i8 @llvm.x86.atomic.sub.cc.i64(ptr @count, i64 2, i32 4)\n  %status = zext i8 %flag to i32";
    exits_with(1, &with_main("@count = global i64 2", body), "");
    exits_with(0, &with_main("@count = global i64 3", body), "");
}

#[test]
fn symbols_are_common_retained_or_oddly_named() {
    let text = assembly(
        "@shared = common global [4 x i32] zeroinitializer\n@kept = internal constant i8 1, section \"mine\"\n\
        @llvm.used = appending global [1 x ptr] [ptr @kept], section \"llvm.metadata\"",
    );
    assert!(text.contains(".comm shared, 16, 16") && !text.contains(".weak") && text.contains("mine,\"aR\""), "{text}");
    let functions =
        "define internal i32 @\"tag_@type(T)\"() {\n  ret i32 3\n}\ndefine i32 @\"say \\22hi\\22\"() {\n  ret i32 4\n}";
    let body = "%a = call i32 @\"tag_@type(T)\"()\n  %b = call i32 @\"say \\22hi\\22\"()\n  %status = add i32 %a, %b";
    exits_with(7, &with_main(functions, body), "");
}

#[test]
fn debug_locations_become_a_line_table() {
    let module = r#"define i32 @main() !dbg !3 {
  ret i32 2, !dbg !4
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a\22.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, line: 7, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 9, column: 3, scope: !3)"#;
    let text = assembly(module);
    assert!(text.contains(r#".file 1 "/src/a\042.c""#) && text.contains(".loc 1 9 3\n\tmovl"), "{text}");
    exits_with(2, module, "");
}

#[test]
fn branch_protection_marks_each_landing() {
    let flags = "!llvm.module.flags = !{!0}\n!0 = !{i32 8, !\"cf-protection-branch\", i32 1}";
    let module = with_main(
        flags,
        "indirectbr ptr blockaddress(@main, %there), [label %there]\nthere:\n  %status = add i32 1, 2",
    );
    assert!(assembly(&module).matches("endbr64").count() == 2 && assembly(&module).contains(".note.gnu.property"));
    exits_with(3, &module, "");
}

#[test]
fn a_library_with_much_thread_local_data_can_be_opened() {
    if !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        return;
    }
    let library = "@big = thread_local global [1000000 x i8] zeroinitializer\n@small = thread_local global i32 6\n\
        define i32 @get() {\n  store i8 1, ptr @big\n  %n = load i32, ptr @small\n  ret i32 %n\n}";
    let opener = "#include <dlfcn.h>\nint main(int n, char **paths) {\n  void *library = dlopen(paths[1], RTLD_NOW);\n  \
        return library ? ((int (*)(void))dlsym(library, \"get\"))() : 1;\n}";
    let scratch = Scratch::default();
    run(
        Command::new("cc")
            .arg("-shared")
            .arg(scratch.write("a.s", assembly(library)))
            .arg("-o")
            .arg(scratch.path("a.so")),
        "",
    )
    .success();
    run(Command::new("cc").arg(scratch.write("b.c", opener)).arg("-ldl").arg("-o").arg(scratch.path("b")), "")
        .success();
    assert_eq!(run(Command::new(scratch.path("b")).arg(scratch.path("a.so")), "").status, Some(6));
}
