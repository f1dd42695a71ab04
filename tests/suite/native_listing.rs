//! What the back end's code looks like, and what is said about it.

use harness::{Editor, exits_with, instructions_in, irlsp};
use serde_json::json;

/// The instructions of a function `@f` with one block, in Intel's syntax.
fn instructions(signature: &str, body: &str) -> String {
    let module = format!("declare i32 @g(i32)\ndefine {signature} {{\n{body}\n}}");
    instructions_in(&irlsp(["asm", "-", "--syntax", "intel"], module).success())
}

#[test]
fn common_idioms_take_few_instructions() {
    for (signature, body, expected) in [
        ("i32 @f()", "ret i32 0", "xor eax, eax; ret"),
        (
            "i64 @f(i64 %a, i64 %b)",
            "%s = shl i64 %b, 2\n%r = add i64 %a, %s\nret i64 %r",
            "lea rax, [rdi + 4*rsi]; ret",
        ),
        (
            "void @f(ptr %p)",
            "%a = load i32, ptr %p\n%b = add i32 %a, 1\nstore i32 %b, ptr %p\nret void",
            "add dword ptr [rdi], 1; ret",
        ),
        (
            "i64 @f(ptr %p, i64 %i)",
            "%j = add i64 %i, 1\n%e = getelementptr i16, ptr %p, i64 %j\n%v = load i16, ptr %e\n%r = sext i16 %v to i64\nret i64 %r",
            "movsx rax, word ptr [rdi + 2*rsi + 2]; ret",
        ),
        ("i32 @f(i32 %a)", "%r = tail call i32 @g(i32 %a)\nret i32 %r", "jmp g@PLT"),
        (
            "double @f(double %a)",
            "%r = fmul double %a, 1.5\nret double %r",
            "mulsd xmm0, qword ptr [rip + .Lc0_0] # 1.5; ret",
        ),
        (
            "<4 x i32> @f(<4 x i32> %a, <4 x i32> %b)",
            "%r = add <4 x i32> %a, %b\nret <4 x i32> %r",
            "paddd xmm0, xmm1; ret",
        ),
    ] {
        assert_eq!(instructions(signature, body), expected);
    }
    assert!(!instructions("i32 @f(i32 %a)", "%r = srem i32 %a, 10\nret i32 %r").contains("div"));
}

#[test]
fn a_large_frame_is_probed_on_request() {
    let body = "%slot = alloca [9000 x i8]\nstore volatile i8 0, ptr %slot\nret void";
    let probe = "sub r11, 4096; test qword ptr [rsp + r11], r11";
    assert!(instructions("void @f() \"probe-stack\"=\"inline-asm\"", body).contains(probe));
    assert!(!instructions("void @f()", body).contains(probe));
}

#[test]
fn a_preview_has_demangled_names_and_no_directives() {
    let mut editor = Editor::with(
        "declare void @_ZN3lib4stepEi(i32)\ndefine double @f(i32 %n) {\nentry:\n  \
        switch i32 %n, label %a [ i32 0, label %b i32 1, label %c i32 2, label %b i32 3, label %c ]\n\
        a:\n  ret double 0.5\nb:\n  call void @_ZN3lib4stepEi(i32 1)\n  br label %a\nc:\n  ret double 2.0\n}\n",
    );
    let preview = editor.ask_at("irlsp/nativePreview", "|switch", json!({})).unwrap();
    let text = preview["text"].as_str().unwrap();
    assert!(text.contains("_ZN3lib4stepEi@PLT  # lib::step(int)") && text.contains("\t# 3: .c"), "{text}");
    assert!(!text.contains("\n\t."), "{text}");
}

#[test]
fn a_preview_counts_each_loop_and_explains_each_mnemonic() {
    let mut editor = Editor::with(
        "define i64 @f(i64 %n) {\nentry:\n  br label %loop\nloop:\n  %i = phi i64 [ %n, %entry ], [ %next, %loop ]\n  \
        %sum = phi i64 [ 0, %entry ], [ %more, %loop ]\n  %more = add i64 %sum, %i\n  %next = add i64 %i, -1\n  \
        %done = icmp eq i64 %next, 0\n  br i1 %done, label %end, label %loop\nend:\n  ret i64 %more\n}\n",
    );
    let preview = editor.ask_at("irlsp/nativePreview", "|%more =", json!({ "syntax": "att" })).unwrap();
    assert!(preview["text"].as_str().unwrap().contains(".loop:  # loop: 3 instructions per iteration\n"), "{preview}");
    assert_eq!(preview["mnemonics"]["addq"], "Adds.");
    assert_eq!(preview["mnemonics"]["jne"], "Jumps if the two differed, or the result was not zero.");
}

#[test]
fn a_path_that_calls_nothing_saves_no_register() {
    let body = "%zero = icmp eq i32 %a, 0\nbr i1 %zero, label %end, label %work\nwork:\n%x = call i32 @g(i32 %a)\n\
        %y = call i32 @g(i32 %a)\n%sum = add i32 %x, %y\nbr label %end\nend:\n%r = phi i32 [ 0, %0 ], [ %sum, %work ]\nret i32 %r";
    let code = instructions("i32 @f(i32 %a)", body);
    assert!(code.starts_with("test edi, edi; j") && code.contains("xor eax, eax; ret"), "{code}");
}

#[test]
fn more_live_values_than_allocation_can_follow_still_arrive() {
    let count = 2500;
    let loads: String = (0..count).map(|n| format!("  %v{n} = call i32 @same(i32 {n})\n")).collect();
    let step =
        |n: u32| format!("b{n}:\n  %c{n} = icmp eq i32 %v{n}, {n}\n  br i1 %c{n}, label %b{}, label %bad\n", n + 1);
    let module = format!(
        "define i32 @same(i32 %n) {{\n  ret i32 %n\n}}\ndefine i32 @main() {{\n{loads}  br label %b0\n{}b{count}:\n  ret i32 0\nbad:\n  ret i32 1\n}}",
        (0..count).map(step).collect::<String>()
    );
    assert!(harness::run_natively(&module, "").is_none_or(|finished| finished.status == Some(0)));
}

#[test]
fn hover_says_where_a_value_lives() {
    let mut editor = Editor::with(
        "define i32 @f(ptr %p) {\n  %slot = alloca i64\n  store volatile i64 1, ptr %slot\n  \
        %field = getelementptr i8, ptr %p, i64 4\n  %v = load i32, ptr %field\n  ret i32 %v\n}\n",
    );
    for (marked, words) in [
        ("|%p) {", "in `rdi`"),
        ("|%v =", "in `eax`"),
        ("|%slot =", "the address of `[rsp - 16]`"),
        ("|%field =", "folded into its users"),
    ] {
        let hover = editor.hover(marked);
        assert!(hover.contains(words), "{hover}");
    }
}

#[test]
fn the_stages_are_listed_and_timed() {
    let listed = irlsp(["passes"], "").success();
    let timed = irlsp(["asm", "-", "--time-passes"], "define void @f() {\n  ret void\n}").stderr;
    for stage in ["legalize", "combine", "select", "allocate", "peephole", "emit"] {
        assert!(
            listed.contains(&format!("\n  {stage} ")) && timed.contains(&format!("%  {stage}\n")),
            "{listed}{timed}"
        );
    }
}

#[test]
fn a_compare_is_not_repeated_in_the_next_block() {
    let body = "%less = icmp slt i32 %a, %b\nbr i1 %less, label %low, label %rest\nrest:\n%same = icmp eq i32 %a, %b\n\
        br i1 %same, label %equal, label %high\nlow:\nret i32 1\nequal:\nret i32 2\nhigh:\nret i32 3";
    let code = instructions("i32 @f(i32 %a, i32 %b)", body);
    assert_eq!(code.matches("cmp").count(), 1, "{code}");
}

#[test]
fn a_short_way_is_computed_whatever_the_condition_and_the_hints_say_so() {
    let body = "entry:\n  %c = icmp ult i32 %a, %b\n  br i1 %c, label %more, label %end\nmore:\n  %sum = add i32 %a, 7\n  br label %end\n\
        end:\n  %r = phi i32 [ %sum, %more ], [ %b, %entry ]\n  ret i32 %r";
    let code = instructions("i32 @f(i32 %a, i32 %b)", body);
    assert!(code.contains("cmov") && !code.contains("; j"), "{code}");
    let hints = Editor::with(&format!("define i32 @f(i32 %a, i32 %b) {{\n{body}\n}}\n")).hint_labels();
    assert_eq!(hints, ["#1", "no branch: falls through", "not emitted", "#2"]);
}

#[test]
fn the_cold_end_of_a_function_is_set_apart_and_can_be_unwound() {
    let calls = "  call i32 @getpid()\n".repeat(30);
    let module = format!(
        "declare i32 @getpid()\ndeclare void @pthread_exit(ptr) noreturn\ndeclare i32 @__gcc_personality_v0(...)\ndeclare void @exit(i32)\n\
        define void @f(i1 %c) {{\n  call i32 @getpid()\n  br i1 %c, label %rare, label %end\nend:\n  ret void\nrare:\n{calls}  \
        call void @pthread_exit(ptr null)\n  unreachable\n}}\n\
        define i32 @main() personality ptr @__gcc_personality_v0 {{\n  invoke void @f(i1 true) to label %end unwind label %pad\n\
        end:\n  ret i32 1\npad:\n  landingpad {{ ptr, i32 }} cleanup\n  call void @exit(i32 5)\n  unreachable\n}}"
    );
    assert!(
        irlsp(["asm", "-"], &module).success().contains(".text.unlikely,\"ax\",@progbits\n\t.type f.cold$,@function")
    );
    exits_with(5, &module, "");
}
