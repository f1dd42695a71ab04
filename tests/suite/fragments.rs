//! A function cut from a larger module.

use harness::{Editor, irlsp, optional_tool, run};
use serde_json::{Value, json};

const PASTED: &str = r#"; Function Attrs: nounwind
define internal i32 @report(i32 noundef %n) #3 comdat personality ptr @unwinder !dbg !40 {
entry:
    #dbg_value(i32 %n, !41, !DIExpression(), !42)
  %old = load i32, ptr @calls, align 4, !dbg !42, !tbaa !7
  %new = add i32 %old, 1 ; one more
  store i32 %new, ptr @calls, align 4, !tbaa !7
  %own = call ptr @llvm.threadlocal.address.p0(ptr @depth)
  br label %print

print:
  %said = call i32 (ptr, ...) @printf(ptr noundef @.str.4, i32 %n) #9, !dbg !43
  %small = call fastcc zeroext i8 @narrow(i8 zeroext 1, ptr nonnull %own)
  ret i32 %said
}
"#;

const NEEDS_LAYOUT: &str = "define i32 @get(ptr %p) #0 {
  %field = getelementptr %struct.node, ptr %p, i64 0, i32 2
  %twice = add i32 1, 1
  store i32 %twice, ptr %field, !tbaa !3
  call void @touch(ptr %p)
  ret i32 0
}
";

fn codes(editor: &mut Editor) -> Vec<String> {
    let shown = editor.diagnostics().into_iter().filter(|found| found["severity"] != 4);
    shown.map(|found| found["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn one_notice_stands_for_all_that_is_missing_and_real_mistakes_show() {
    let mut editor = Editor::with(PASTED);
    let notice = editor.diagnostics().into_iter().find(|found| found["severity"] != 4).unwrap();
    assert_eq!((&notice["code"], &notice["severity"]), (&json!("fragment"), &json!(3)));
    assert!(notice["message"].as_str().unwrap().contains("`@calls`"), "{notice}");
    assert_eq!(editor.ask("irlsp/documentKind", json!({})).unwrap()["kind"], "fragment");
    editor.replace("i32 %old, 1", "i32 %odl, 1");
    assert_eq!(codes(&mut editor), ["fragment", "undefined-value"]);
}

#[test]
fn hints_passes_and_previews_work() {
    let mut editor = Editor::with(PASTED);
    assert!(editor.hint_labels().iter().any(|label| label.contains("falls through")));
    let preview = editor.ask_at("irlsp/nativePreview", "%new", json!({})).unwrap();
    let code = preview["text"].as_str().unwrap();
    assert!(preview["backend"] == "builtin" && code.contains("printf") && code.contains("depth@TLSGD"), "{code}");
    editor.run_action("print:", "(jump)");
    assert!(!editor.text.contains("print:") && editor.text.contains("; one more") && editor.text.contains("!tbaa !7"));
    assert_eq!(codes(&mut editor), ["fragment"]);
}

#[test]
fn the_declarations_are_written_out_as_a_module_that_llvm_accepts() {
    let mut editor = Editor::with(PASTED);
    let action = editor.action("@report", "Write out the declarations");
    editor.apply(&action["edit"]);
    for line in [
        "$report = comdat any",
        "@calls = external global i32",
        "@depth = external thread_local global [0 x i8]",
        "declare i32 @printf(ptr, ...)",
        "declare fastcc zeroext i8 @narrow(i8 zeroext, ptr)",
        "declare i32 @unwinder(...)",
        "entry:\n  %old = load i32, ptr @calls, align 4\n  %new = add i32 %old, 1 ; one more\n",
    ] {
        assert!(editor.text.contains(line), "no `{line}` in:\n{}", editor.text);
    }
    assert_eq!(codes(&mut editor), [""; 0]);
    if let Some(mut assembler) = optional_tool("llvm-as-22") {
        run(assembler.arg("-disable-output"), &editor.text).success();
    }
}

#[test]
fn llc_previews_a_fragment_with_the_right_lines() {
    let Some(_) = optional_tool("llc-22") else { return };
    let mut editor = Editor::with(PASTED);
    let preview = editor.ask_at("irlsp/nativePreview", "%new", json!({ "backend": "llc" })).unwrap();
    let call = preview["text"].as_str().unwrap().lines().position(|line| line.contains("printf")).unwrap();
    assert_eq!(preview["sourceLines"][call], editor.position("%said =")["line"]);
}

#[test]
fn a_missing_layout_is_named_and_never_made_up() {
    let mut editor = Editor::with(NEEDS_LAYOUT);
    let refusal = editor.ask_at("irlsp/nativePreview", "%field", json!({})).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("`%struct.node`"), "{refusal}");
    editor.run_action("%twice", "(ccp)");
    assert!(editor.text.contains("store i32 2, ptr %field"));
    let action = editor.action("@get", "Write out the declarations");
    editor.apply(&action["edit"]);
    assert!(editor.text.contains("declare void @touch(ptr)") && !editor.text.contains("= type"));
    assert!(editor.text.contains("; Paste the definition of %struct.node here. Its uses suggest { ?, ?, i32, ... }\n"));
    assert_eq!(codes(&mut editor), ["fragment"]);
    let compiled = irlsp(["asm", "-", "--fragment"], NEEDS_LAYOUT);
    compiled.assert_says(1, "`%struct.node`");
}

#[test]
fn missing_types_stay_distinct_and_their_values_stop_passes() {
    let fields = "define i1 @f(ptr %p) {\n  %a = getelementptr %one, ptr %p, i64 0, i32 1\n  \
                  %b = getelementptr %other, ptr %p, i64 0, i32 1\n  %same = icmp eq ptr %a, %b\n  ret i1 %same\n}\n";
    assert!(irlsp(["opt", "-", "-O2", "--fragment"], fields).success().contains("icmp eq ptr"));
    let value = "define i32 @f(ptr %p) {\n  store %one zeroinitializer, ptr %p\n  %v = load %one, ptr %p\n  \
                 %first = extractvalue %one %v, 0\n  ret i32 %first\n}\n";
    let result = irlsp(["opt", "-", "-O2", "--fragment"], value);
    assert!(result.stdout == value && result.stderr.contains("`%one`"), "{result:?}");
}

#[test]
fn a_misspelt_name_in_a_whole_module_stays_an_error() {
    let hello = "@text = constant [1 x i8] c\"\\00\"\ndeclare i32 @puts(ptr)\n";
    for module in [
        format!("{hello}define void @f() {{\n  call i32 @pust(ptr @text)\n  ret void\n}}\n"),
        format!("{hello}define void @f() #0 {{\n  call i32 @pust(ptr @text)\n  ret void\n}}\n"),
        "declare void @puts()\ndefine void @f() #0 {\n  call void @putz() #1\n  ret void\n}\n".to_owned(),
        "define void @fib() {\n  call void @fbi()\n  ret void\n}\n".to_owned(),
        "define i32 @main() {\n  call void @a()\n  call void @b()\n  call void @c()\n  ret i32 0\n}\n".to_owned(),
        "define void @walk() {\n  call void @wlak()\n  call void @wal()\n  call void @walks()\n  ret void\n}\n"
            .to_owned(),
        format!("; RUN: opt %s\n{PASTED}"),
    ] {
        assert!(codes(&mut Editor::with(&module)).contains(&"undefined-global".to_owned()), "{module}");
    }
}

#[test]
fn the_user_can_say_which_it_is() {
    let mut editor = Editor::with("define void @f() {\n  call void @elsewhere()\n  ret void\n}\n");
    let action = editor.action("@elsewhere", "as a fragment");
    editor.apply(&action["edit"]);
    assert_eq!(codes(&mut editor), ["fragment"]);
    let action = editor.action("@f", "as a whole module");
    editor.apply(&action["edit"]);
    assert!(editor.text.starts_with("; irlsp: module\ndefine"));
    assert_eq!(codes(&mut editor), ["undefined-global"]);

    let mut editor = Editor::start(json!({ "capabilities": {}, "initializationOptions": { "fragments": "never" } }));
    editor.open(PASTED);
    assert!(editor.errors().len() > 5);
}

#[test]
fn blocks_with_no_function_have_navigation_and_no_false_errors() {
    let mut editor =
        Editor::with("loop:\n  %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n  %next = add i32 %i, %step\n");
    assert_eq!(editor.errors(), [] as [Value; 0]);
    let found = editor.ask_at("textDocument/definition", "i32 %|i,", json!({})).unwrap();
    assert_eq!(found[0]["range"]["start"], editor.position("%i = phi"));
    editor.replace("add i32", "ad i32");
    assert_eq!(codes(&mut editor), ["syntax"]);
}

#[test]
fn check_is_strict_and_the_other_commands_take_a_flag() {
    let marked = format!("; irlsp: fragment\n{PASTED}");
    assert_eq!(irlsp(["--check", "-"], &marked).status, Some(1));
    let refused = irlsp(["opt", "-", "-O2"], PASTED);
    refused.assert_says(1, "--fragment");
    // The function is internal and seems unused, but its callers are in the rest of the module.
    let optimized = irlsp(["opt", "-", "-O2", "--fragment"], PASTED).success();
    assert!(optimized.contains("@report(i32 noundef %n)") && !optimized.contains("print:"), "{optimized}");
    assert!(irlsp(["asm", "-", "--fragment"], PASTED).success().contains("narrow"));
}

#[test]
fn passes_assume_nothing_of_what_is_missing() {
    let guarded = |work: &str| {
        format!(
            "define void @f(i32 %n, i1 %c, ptr noalias %p) #0 {{\nentry:\n  br label %loop\nloop:\n  \
             %i = phi i32 [ 0, %entry ], [ %next, %latch ]\n  br i1 %c, label %work, label %latch\nwork:\n  {work}\n  \
             br label %latch\nlatch:\n  %next = add i32 %i, 1\n  %more = icmp ult i32 %next, %n\n  \
             br i1 %more, label %loop, label %end\nend:\n  ret void\n}}\n"
        )
    };
    for (passes, text) in [
        ("lim", guarded("%v = load i32, ptr @weak\n  store volatile i32 %v, ptr %p")),
        ("unswitch", guarded("call void @barrier() #1")),
        (
            "vrp",
            "define i1 @f(ptr %p) #0 {\n  store i8 0, ptr %p\n  %c = icmp eq ptr %p, null\n  ret i1 %c\n}\n".into(),
        ),
        (
            "inline",
            "define void @g() #1 {\n  ret void\n}\ndefine void @f() {\n  call void @g()\n  ret void\n}\n".into(),
        ),
    ] {
        assert_eq!(irlsp(["opt", "-", "--fragment", "--passes", passes], &text).success(), text, "{passes}");
        let whole = format!("{text}@weak = external global i32\ndeclare void @barrier()\n");
        assert_ne!(irlsp(["opt", "-", "--passes", passes], &whole).success(), whole, "{passes}");
    }
}
