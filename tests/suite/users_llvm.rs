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
fn an_alignment_that_a_pass_raised_is_written_and_an_implied_one_is_not() {
    if optional_tool("opt-22").is_none() {
        return;
    }
    let input = "define void @f(<4 x i32> %v) {\n  %a = alloca [4 x i32]\n  %b = alloca { i8 }\n  %c = alloca i64\n  \
                 store i64 0, ptr %c\n  store <4 x i32> %v, ptr %a, align 4\n  ret void\n}\n";
    let raised = input.replace("[4 x i32]", "[4 x i32], align 16").replace("align 4", "align 16");
    assert_eq!(irlsp(["opt", "-", "--passes", "llvm:infer-alignment"], input).success(), raised);
}

#[test]
fn comments_stay_on_their_lines_in_a_very_long_function() {
    if optional_tool("opt-22").is_none() {
        return;
    }
    let function = |unused: fn(usize) -> String| {
        let body: String = (0..6000).map(|n| format!("{}  store i32 {n}, ptr %p ; {n}\n", unused(n))).collect();
        format!("define void @f(ptr %p) {{\n{body}  ret void\n}}\n")
    };
    let input = function(|n| format!("  %v{n} = add i32 1, 2\n"));
    assert!(irlsp(["opt", "-", "--passes", "llvm:dce"], &input).success() == function(|_| String::new()));
}

#[test]
fn offsets_in_a_file_with_no_target_are_those_of_x86_64() {
    if optional_tool("opt-22").is_none() {
        return;
    }
    let input = "define ptr @f(ptr %p) {\n  %q = getelementptr { i32, i64 }, ptr %p, i32 0, i32 1\n  ret ptr %q\n}\n";
    let output = irlsp(["opt", "-", "--passes", "llvm:instcombine"], input).success();
    assert!(output.contains("getelementptr i8, ptr %p, i64 8\n") && !output.contains("datalayout"), "{output}");
}

#[test]
fn a_new_library_call_is_not_bound_to_a_variable_of_its_name() {
    if optional_tool("opt-22").is_none() {
        return;
    }
    let input = format!("{MODULE}@puts = internal global i32 0\n");
    let refused = irlsp(["opt", "-", "--passes", "llvm:instcombine", "--ignore-optnone", "--function", "f"], &input);
    assert!(refused.stdout.is_empty() && refused.stderr.contains("`@puts`, which is a variable"), "{refused:?}");
}

#[test]
fn a_name_like_one_of_llcs_own_does_not_shorten_the_preview() {
    if optional_tool("llc-22").is_none() {
        return;
    }
    let mut editor = Editor::with(
        "declare void @func_end0()\ndeclare void @DEBUG_VALUE()\n\
         define void @f() {\n  call void @func_end0()\n  call void @DEBUG_VALUE()\n  ret void\n}\n",
    );
    let preview = editor.ask_at("irlsp/nativePreview", "ret void", json!({ "backend": "llc" })).unwrap();
    let text = preview["text"].as_str().unwrap();
    assert!(["func_end0", "DEBUG_VALUE", "ret"].iter().all(|word| text.contains(word)), "{text}");
    assert!(!text.contains("tmp") && !text.contains("Lfunc_end"), "{text}");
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
    let text = format!("target triple = \"riscv64-linux-gnu\"\n{}", MODULE);
    let mut editor = Editor::with(&text);
    let preview = editor.ask_at("irlsp/nativePreview", "%v = load", json!({})).unwrap();
    let lines: Vec<&str> = preview["text"].as_str().unwrap().lines().collect();
    assert!(preview["backend"] == "llc" && lines[0].starts_with("# riscv64-linux-gnu, by llc "), "{preview}");
    assert!(!lines.iter().any(|line| line.contains(".loc") || line.contains(".cfi")), "{lines:#?}");
    let load = lines.iter().position(|line| line.contains("lw")).unwrap();
    assert_eq!(preview["sourceLines"][load], editor.position("%v = load")["line"]);
    let refusal = editor.ask_at("irlsp/nativePreview", "%v = load", json!({ "backend": "builtin" })).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("riscv64"));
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
    finished.assert_says(2, "your editor's settings");
}

#[test]
fn one_function_is_sent_with_its_aliases_and_comes_back_with_its_notes() {
    let Some(_) = optional_tool("opt-22") else { return };
    let text = "@g = global i32 0\n@a = alias i32, ptr @g\ndefine i32 @f() {\n  store i32 1, ptr @g\n  br label %next\n\
                next: ; preds = %0 ; my note\n  store i32 2, ptr @a\n  %v = load i32, ptr @g\n  ret i32 %v\n}\n";
    let result = irlsp(["opt", "-", "--function", "f", "--passes", "llvm:gvn"], text).success();
    assert!(!result.contains("ret i32 1") && result.contains("my note"), "{result}");
}

#[test]
fn removing_a_numbered_global_leaves_no_gap_that_old_versions_reject() {
    let Some(_) = optional_tool("opt-22") else { return };
    let text = "@0 = internal global i32 1\n@1 = global i32 2\n@user = global ptr @1\n";
    let result = irlsp(["opt", "-", "--passes", "llvm:globaldce"], text).success();
    assert_eq!(result, "@0 = global i32 2\n@user = global ptr @0\n");
}
