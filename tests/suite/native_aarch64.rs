//! What is particular to AArch64. Its arithmetic and its vectors are tested with x86's.

use std::collections::BTreeSet;

use harness::{
    AARCH64, Editor, Scratch, assembly_for, instructions_in, irlsp, link_and_emulate, optional_tool, run, run_emulated,
};
use serde_json::json;

const APPLE: &str = "arm64-apple-macos13";

fn instructions(triple: &str, module: &str) -> String {
    instructions_in(&assembly_for(triple, module))
}

/// `None` without clang.
fn clang(flags: &str, source: &str) -> Option<String> {
    Some(run(optional_tool("clang-22")?.args(flags.split(' ')).args(["-w", "-S", "-o", "-", "-"]), source).success())
}

#[test]
fn common_idioms_take_few_instructions() {
    for (body, expected) in [
        ("%s = shl i64 %b, 3\n%r = add i64 %a, %s", "add x0, x0, x1, lsl #3"),
        ("%w = sext i32 %n to i64\n%r = sub i64 %a, %w", "sub x0, x0, w3, sxtw"),
        ("%m = mul i64 %a, %b\n%r = add i64 %m, %b", "madd x0, x0, x1, x1"),
        ("%s = lshr i64 %a, 7\n%r = and i64 %s, 31", "ubfx x0, x0, #7, #5"),
        ("%k = and i64 %a, -241\n%l = and i64 %b, 15\n%s = shl i64 %l, 4\n%r = or i64 %k, %s", "bfi x0, x1, #4, #4"),
        ("%r = xor i64 %a, 71777214294589695", "eor x0, x0, #0xff00ff00ff00ff"),
        (
            "%c = icmp ult i64 %a, %b\n%i = add i64 %b, 1\n%r = select i1 %c, i64 %a, i64 %i",
            "cmp x0, x1; csinc x0, x0, x1, lo",
        ),
        (
            "%c = icmp eq i64 %a, 1\n%d = icmp sgt i64 %b, 2\n%e = and i1 %c, %d\n%r = zext i1 %e to i64",
            "ccmp x1, #2, #4, eq; cset w0, gt",
        ),
        ("%q = getelementptr i64, ptr %p, i32 %n\n%r = load i64, ptr %q", "ldr x0, [x2, w3, sxtw #3]"),
        (
            "%q = getelementptr i8, ptr %p, i64 8\n%x = load i64, ptr %p\n%y = load i64, ptr %q\n%r = or i64 %x, %y",
            "ldp x0, x1, [x2]",
        ),
        ("%c = icmp eq i64 %a, 0\nbr i1 %c, label %t, label %e\nt:\nret i64 %b\ne:\n%r = load i64, ptr %p", "cbnz x0,"),
        (
            "%c = trunc i64 %a to i1\nbr i1 %c, label %t, label %e\nt:\nret i64 %b\ne:\n%r = load i64, ptr %p",
            "z w0, #0,",
        ),
        (
            "br label %l\nl:\n%q = phi ptr [ %p, %0 ], [ %s, %l ]\n%r = load i64, ptr %q\n%s = getelementptr i8, ptr %q, i64 8\n\
             %c = icmp ult i64 %r, %b\nbr i1 %c, label %l, label %e\ne:",
            "ldr x0, [x2], #8",
        ),
    ] {
        let code =
            instructions(AARCH64, &format!("define i64 @f(i64 %a, i64 %b, ptr %p, i32 %n) {{\n{body}\nret i64 %r\n}}"));
        assert!(code.contains(expected), "{body}\ngives {code}");
    }
}

#[test]
fn volatile_accesses_are_not_paired() {
    let module = "define void @f(ptr %p, i64 %a) {\n  %q = getelementptr i8, ptr %p, i64 8\n  \
        store volatile i64 %a, ptr %p\n  store volatile i64 %a, ptr %q\n  ret void\n}";
    assert_eq!(instructions(AARCH64, module), "str x1, [x0]; str x1, [x0, #8]; ret");
    assert_eq!(instructions(AARCH64, &module.replace("volatile ", "")), "stp x1, x1, [x0]; ret");
}

#[test]
fn a_c_program_runs_as_clang_builds_it() {
    let (source, scratch) = (include_str!("../cases/native/aarch64.c"), Scratch::default());
    for flags in [
        "-O0 -march=armv8.2-a+dotprod+crypto",
        "-O2 -march=armv8.2-a+dotprod+crypto+nolse -fPIC -fstack-protector-strong -mbranch-protection=standard",
    ] {
        let flags = format!("-x c -target {AARCH64} -mno-outline-atomics {flags}");
        let Some(module) = clang(&format!("{flags} -emit-llvm"), source) else { return };
        let theirs = scratch.path("theirs.o");
        let mut compiler = optional_tool("clang-22").unwrap();
        run(compiler.args(flags.split(' ')).args(["-w", "-c", "-", "-o"]).arg(&theirs), source).success();
        let Some(expected) = link_and_emulate(&scratch, &[theirs], "") else { return };
        assert_eq!(run_emulated(&module, "").unwrap().success(), expected.success(), "with {flags}");
    }
}

#[test]
fn calls_unwinding_and_variable_arguments_follow_the_convention() {
    // A large struct goes by a pointer to the caller's copy, and a `va_list` has 32 bytes.
    let module = include_str!("../cases/native/calls.ll").replace(" byval(%big)", "").replace("[24 x i8]", "[32 x i8]");
    let Some(finished) =
        run_emulated(&module.replace("[256 x i8]", "[320 x i8]"), include_str!("../cases/native/calls.c"))
    else {
        return;
    };
    assert_eq!(finished.success(), include_str!("../cases/native/calls.expected"));
}

#[test]
fn jumps_and_slots_are_reached_at_any_distance() {
    let stores = "  store volatile i32 %count, ptr %last\n".repeat(9000);
    let huge = "define void @f() {\n  %big = alloca [20000000 x i8]\n  store volatile i8 0, ptr %big\n  ret void\n}";
    assert!(instructions(AARCH64, huge).contains("sub sp, sp, x17"));
    let module = format!(
        "define i32 @main(i32 %count) \"probe-stack\"=\"inline-asm\" {{\nentry:\n  %last = alloca i32\n  %big = alloca [50000 x i8]\n  store volatile i8 0, ptr %big\n  \
        br label %top\ntop:\n  %left = phi i32 [ 3, %entry ], [ %fewer, %far ]\n  %bit = trunc i32 %left to i1\n  \
        br i1 %bit, label %long, label %far\nlong:\n{stores}  br label %far\n\
        far:\n  call void asm sideeffect \"b 1f; .space 1100000; 1:\", \"\"()\n  %fewer = sub i32 %left, 1\n  \
        %done = icmp eq i32 %fewer, 0\n  br i1 %done, label %end, label %top\nend:\n  %one = load volatile i32, ptr %last\n  \
        %status = add i32 %one, 6\n  ret i32 %status\n}}"
    );
    assert!(run_emulated(&module, "").is_none_or(|finished| finished.status == Some(7)));
}

#[test]
fn a_mach_o_file_has_the_symbols_that_clangs_has() {
    let (source, scratch) = (include_str!("../cases/native/apple.cpp"), Scratch::default());
    let symbols = |assembly: &str| {
        let object = scratch.path("code.o");
        run(optional_tool("llvm-mc-22")?.args(["-triple", APPLE, "-filetype=obj", "-o"]).arg(&object), assembly)
            .success();
        let listing = run(optional_tool("llvm-nm-22")?.arg("-m").arg(&object), "").success();
        let lines = listing.lines().map(|line| line[17..].replace(" automatically hidden", ""));
        Some(lines.filter(|line| line.contains(" _")).collect::<BTreeSet<String>>())
    };
    for level in ["-O0", "-O2"] {
        let flags = format!("-x c++ -target {APPLE} -fstack-protector -g {level}");
        let Some(module) = clang(&format!("{flags} -emit-llvm"), source) else { return };
        let ours = assembly_for(APPLE, &module);
        assert_eq!(symbols(&ours), symbols(&clang(&flags, source).unwrap()), "at {level}");
        assert!(!ours.contains("x18") && !ours.contains("w18"));
    }
}

#[test]
fn apples_linker_and_runtime_get_their_notes() {
    let text = assembly_for(
        APPLE,
        r#"@note = private constant [2 x i8] c"x\00", section "llvm.metadata"
        define double @f(double %x) {
          %y = call double @llvm.exp10.f64(double %x)
          ret double %y
        }
        !llvm.linker.options = !{!0}
        !llvm.module.flags = !{!1, !2, !3}
        !0 = !{!"-framework", !"Foundation"}
        !1 = !{i32 1, !"Objective-C Image Info Section", !"__DATA,__objc_imageinfo,regular,no_dead_strip"}
        !2 = !{i32 1, !"Objective-C Class Properties", i32 64}
        !3 = !{i32 1, !"Swift ABI Version", i32 7}"#,
    );
    for expected in
        [" ___exp10\n", ".linker_option \"-framework\", \"Foundation\"\n", "L_OBJC_IMAGE_INFO:\n\t.long 0, 1856\n"]
    {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
}

#[test]
fn a_thunk_passes_on_the_address_for_a_result() {
    let module = "define void @thunk(ptr %p, ...) {\n  %f = load ptr, ptr %p\n  musttail call void (ptr, ...) %f(ptr %p, ...)\n  ret void\n}";
    let helpers = "struct big { long a[4]; };\nstruct big thunk(void *, long);\n\
        struct big real(void *p, long x) { return (struct big){{1, 2, 3, x}}; }\nint main(void) { void *f = real; return thunk(&f, 9).a[3]; }";
    assert!(run_emulated(module, helpers).is_none_or(|finished| finished.status == Some(9)));
}

#[test]
fn inline_assembly_may_use_what_its_function_allows_and_cannot_take_ours_away() {
    let module = r#"define i32 @main() "target-features"="+v8.3a,+rcpc,+lse" {
          %slot = alloca i32
          store i32 4, ptr %slot
          %read = call i32 asm sideeffect "ldapr ${0:w}, [$1]; .arch armv8-a", "=r,r,~{memory}"(ptr %slot)
          %old = atomicrmw add ptr %slot, i32 %read seq_cst
          %status = load i32, ptr %slot
          ret i32 %status
        }"#;
    assert!(run_emulated(module, "").is_none_or(|finished| finished.status == Some(8)));
}

#[test]
fn what_it_lacks_goes_to_llc_unless_the_back_end_is_named() {
    let module =
        "define void @f() \"sign-return-address\"=\"all\" \"sign-return-address-key\"=\"b_key\" {\n  ret void\n}";
    let refused = irlsp(["asm", "-", "--target", AARCH64, "--backend", "builtin"], module);
    refused.assert_says(2, "sign-return-address");
    if optional_tool("llc-22").is_some() {
        let finished = irlsp(["asm", "-", "--target", AARCH64], module);
        assert!(
            finished.stderr.contains("sign-return-address") && finished.stderr.contains("compiled by llc"),
            "{finished:#?}"
        );
        assert!(finished.success().contains("hint\t#27"));
    }
    for (triple, module, words) in [
        (AARCH64, "define x86_fp80 @f(x86_fp80 %x) {\n  %y = fadd x86_fp80 %x, %x\n  ret x86_fp80 %y\n}", "x86_fp80"),
        (
            AARCH64,
            "define void @f(ptr %g) {\n  call void %g({ <2 x i8> } poison)\n  ret void\n}",
            "in a call that may leave",
        ),
        (AARCH64, "define <4 x i8> @f() {\n  ret <4 x i8> poison\n}", "to or from another module"),
        (
            AARCH64,
            "define void @f(ptr %g) {\n  call void %g() \"aarch64_pstate_sm_enabled\"\n  ret void\n}",
            "sm_enabled",
        ),
        (AARCH64, "@x = global i8 0, sanitize_memtag", "sanitize_memtag"),
        (APPLE, "@x = global i8 0, section \".data\"", "Mach-O wants a name like"),
        (APPLE, "@x = global i8 0, section \"__DATA,a\\0A.text\"", "Mach-O wants a name like"),
    ] {
        let finished = irlsp(["asm", "-", "--target", triple, "--backend", "builtin"], module);
        finished.assert_says(2, words);
    }
}

#[test]
fn the_file_or_else_a_setting_chooses_the_target_of_the_preview_and_of_hover() {
    let (scratch, function) =
        (Scratch::default(), "define i32 @f(i32 %n) {\n  %sum = add i32 %n, 7\n  ret i32 %sum\n}\n");
    for (triple, heading, place) in [
        ("", "// AArch64 macOS, by irlsp's", "AArch64 code it is in `w0`"),
        (
            "target triple = \"aarch64-unknown-linux-gnu\"\n",
            "// AArch64 Linux, by irlsp's",
            "AArch64 code it is in `w0`",
        ),
        ("target triple = \"x86_64-unknown-linux-gnu\"\n", "# x86-64 Linux, by irlsp's", "x86-64 code it is in `eax`"),
    ] {
        let file = scratch.write("a.ll", [triple, function].concat());
        let mut editor = Editor::with_file(&file, json!({ "preview": { "target": APPLE } }));
        let preview = editor.ask_at("irlsp/nativePreview", "%sum =", json!({})).unwrap();
        assert!(preview["text"].as_str().unwrap().starts_with(heading), "{preview}");
        assert!(preview["mnemonics"]["ret"].is_string(), "{preview}");
        let hover = editor.hover("|%sum =");
        assert!(hover.replace('`', "").contains(&place.replace('`', "")), "{hover}");
    }
}

#[test]
fn bits_are_counted_in_a_vector_only_where_that_is_allowed() {
    let borrows = |attributes: &str| {
        let body = "%ones = call i64 @llvm.ctpop.i64(i64 %x)\nret i64 %ones";
        instructions(AARCH64, &format!("define i64 @f(i64 %x) {attributes} {{\n{body}\n}}")).contains("cnt")
    };
    assert_eq!(["", "noimplicitfloat", "\"target-features\"=\"-neon\""].map(borrows), [true, false, false]);
}

#[test]
fn the_plain_stack_protector_guards_only_buffers() {
    for (slot, attributes, on_linux, on_apple) in [
        ("[8 x i8]", "ssp", true, true),
        ("[7 x i8]", "ssp", false, false),
        ("[4 x i8]", "ssp \"stack-protector-buffer-size\"=\"4\"", true, true),
        ("{ i32, [8 x i8] }", "ssp", true, true),
        ("[4 x i64]", "ssp", false, true),
        ("{ [4 x i64] }", "ssp", false, false),
        ("i8, i32 4", "ssp", false, false),
        ("i8, i32 %count", "ssp", true, true),
        ("{ [1 x i16] }", "sspstrong", true, true),
    ] {
        let module = format!("define void @f(i32 %count) {attributes} {{\n%slot = alloca {slot}\nret void\n}}");
        let is_guarded = [AARCH64, APPLE].map(|triple| assembly_for(triple, &module).contains("stack_chk_fail"));
        assert_eq!(is_guarded, [on_linux, on_apple], "{module}");
    }
}
