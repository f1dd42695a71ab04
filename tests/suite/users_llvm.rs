//! `llc` and `opt`: real ones where they are installed, and scripts that stand in for them.

use harness::{Editor, Scratch, irlsp, modern, optional_tool};
use serde_json::{Value, json};

const MODULE: &str = r#"%0 = type { i32, i32 }
@0 = private constant [4 x i8] c"hi\0A\00"
@str = global i8 0
@count = internal global i32 0

declare i32 @printf(ptr, ...)

define internal i32 @f(i32 %x, ptr %p) #7 {
  ; Doubles it.
  %a = mul i32 %x, 2 ; a shift will do
  %b = add i32 %a, 0 ; needless
  store i32 %b, ptr %p, !mine !5 ; the result
  %1 = load   i32, ptr @count
  call i32 (ptr, ...) @printf(ptr @0)
  ret i32 %1
}

define void   @other(ptr %p) nounwind {
  %v = load i32, ptr %p ; as it was
  store i32 %v, ptr @count
  ret void
}

attributes #7 = { noinline optnone }
!5 = !{!"note"}
"#;

fn other(text: &str) -> &str {
    text[text.find("define void   @other").unwrap()..].split_inclusive('}').next().unwrap()
}

#[test]
fn llvms_result_is_merged_with_comments_numbers_and_optnone_kept() {
    if optional_tool("opt-22").is_none() {
        return;
    }
    for newline in ["\n", "\r\n"] {
        let input = MODULE.replace('\n', newline);
        let output = irlsp(["opt", "-", "--passes", "llvm:instcombine", "--ignore-optnone"], &input).success();
        assert_eq!(output.matches('\n').count(), output.matches(newline).count());
        assert_eq!(other(&output), other(&input));
        let output = output.replace("\r\n", "\n");
        let body = "(i32 %x, ptr %p) #7 {\n  ; Doubles it.\n  %a = shl i32 %x, 1 ; a shift will do\n  ; needless\n  \
                    store i32 %a, ptr %p, align 4, !mine !5 ; the result\n  %1 = load   i32, ptr @count\n";
        assert!(output.contains(body) && output.contains("@puts(ptr noundef"), "{output}");
    }
    let skipped = irlsp(["opt", "-", "--passes", "llvm:instcombine"], MODULE);
    assert!(skipped.stdout == MODULE && skipped.stderr.contains("--ignore-optnone"), "{skipped:?}");
}

#[test]
fn one_function_is_not_optimized_as_if_it_were_the_whole_program() {
    if optional_tool("opt-22").is_none() {
        return;
    }
    let arguments = ["opt", "-", "--passes", "dce,llvm:default<O2>", "--ignore-optnone", "--function", "f"];
    let output = irlsp(arguments, MODULE).success();
    assert!(output.contains("define internal i32 @f(") && output.contains("i32, ptr @count\n"), "{output}");
    assert!(output.contains("@generated.1 = private") && output.contains("@str = global i8 0"), "{output}");
    assert!(!output.lines().any(|line| line.starts_with("define") && line.contains("unnamed_addr")), "{output}");
    assert_eq!(other(&output), other(MODULE));
}

#[test]
fn debug_records_come_back_as_the_calls_that_the_file_uses() {
    if optional_tool("opt-22").is_none() {
        return;
    }
    let input = include_str!("../cases/ssa/debug-intrinsics.ll").split("; ---- expected").next().unwrap();
    let output = irlsp(["opt", "-", "--passes", "llvm:mem2reg"], input).success();
    assert!(
        output.contains("call void @llvm.dbg.value(metadata i32 %x.0, metadata !5,") && !output.contains("#dbg_"),
        "{output}"
    );
    assert!(output.contains("declare void @llvm.dbg.value("), "{output}");
}

#[test]
fn a_preview_goes_to_llc_for_another_target_and_keeps_its_line_map() {
    if optional_tool("llc-22").is_none() {
        return;
    }
    let text = format!("target triple = \"aarch64-linux-gnu\"\n{}", MODULE);
    let mut editor = Editor::with(&text);
    let preview = editor.ask_at("irlsp/nativePreview", "%v = load", json!({})).unwrap();
    let lines: Vec<&str> = preview["text"].as_str().unwrap().lines().collect();
    assert!(preview["backend"] == "llc" && lines[0].starts_with("# aarch64-linux-gnu, by llc "), "{preview}");
    assert!(!lines.iter().any(|line| line.contains(".loc") || line.contains(".cfi")), "{lines:#?}");
    let load = lines.iter().position(|line| line.contains("ldr")).unwrap();
    assert_eq!(preview["sourceLines"][load], editor.position("%v = load")["line"]);
    let refusal = editor.ask_at("irlsp/nativePreview", "%v = load", json!({ "backend": "builtin" })).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("aarch64"));
}

#[test]
fn one_setting_gives_llcs_order_in_the_hints() {
    if optional_tool("llc-22").is_none() {
        return;
    }
    let mut initialize = modern();
    initialize["initializationOptions"] = json!({ "preview": { "backend": "llc" } });
    let mut editor = Editor::start(initialize);
    editor.open(
        "declare void @g()\ndefine void @f(i1 %c) {\n  br i1 %c, label %1, label %done\n1:\n  call void @g()\n  \
         br label %done\nunused:\n  br label %done\ndone:\n  ret void\n}\n",
    );
    let hints = editor.ask("textDocument/inlayHint", json!({ "range": editor.everything() })).unwrap();
    let labels: Vec<&Value> = hints.as_array().unwrap().iter().map(|hint| &hint["label"]).collect();
    assert_eq!(labels, ["#1", "#2", "falls through", "not emitted", "#3"]);
    assert!(hints[0]["tooltip"].as_str().unwrap().contains("llc's order"));
    assert_eq!(editor.ask_at("irlsp/nativePreview", "call", json!({})).unwrap()["backend"], "llc");
    let listed = editor.ask_at("irlsp/passes", "call", json!({})).unwrap();
    assert!(listed["llvmPasses"].as_array().unwrap().iter().any(|pass| pass["name"] == "llvm:instcombine"));
    let applied = editor.ask_at("irlsp/runPass", "call", json!({ "pass": "llvm:simplifycfg" })).unwrap();
    editor.apply(&applied["edit"]);
    assert!(!editor.text.contains("unused:") && editor.text.contains(applied["after"].as_str().unwrap()));
}

#[cfg(unix)]
#[test]
fn a_missing_crashing_or_endless_program_is_named_and_changes_nothing() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::default();
    scratch.write("a.ll", MODULE);
    let attempt = |script: Option<&str>| {
        if let Some(script) = script {
            let program = scratch.write("llvm/opt-22", format!("#!/bin/sh\n{script}\n"));
            std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
        }
        let flags = "opt a.ll -o a.ll --passes llvm:x;y --llvm-directory llvm --llvm-timeout 2";
        let finished = scratch.irlsp(flags.split(' '));
        assert_eq!((finished.status, scratch.read("a.ll")), (Some(2), MODULE.to_owned()));
        finished.stderr
    };
    assert!(attempt(None).contains("there is no `opt` in llvm"));
    assert!(attempt(Some("echo \"LLVM ERROR: $3\" >&2; kill -ABRT $$")).contains("LLVM ERROR: --passes=x;y"));
    assert!(attempt(Some("exec sleep 100")).contains("was stopped after 2 s"));
    assert!(attempt(Some("echo 'define oops'")).contains("cannot read the result"));
}

#[test]
fn a_projects_settings_cannot_name_a_program() {
    let scratch = Scratch::default();
    scratch.write("a.ll", MODULE);
    scratch.write("irlsp.toml", format!("[llvm]\ndirectory = {:?}\n", scratch.path("bin")));
    let finished = scratch.irlsp(["opt", "a.ll", "--passes", "llvm:dce"]);
    assert!(finished.status == Some(2) && finished.stderr.contains("your editor's settings"), "{finished:?}");
}
