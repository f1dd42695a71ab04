//! What an editor shows is what it gets: one run of a pass, one back end and one LLVM.

use harness::{Editor, Scratch, irlsp, optional_tool};
use serde_json::{Value, json};

const BORDERED: &str = "define i32 @f(i32 noundef %n, i32 noundef %k) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %go = icmp slt i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %low = icmp slt i32 %i, %k
  br i1 %low, label %then, label %else
then:
  %plus = add i32 %sum, %i ; below the border
  ; still below
  br label %latch
else:
  %minus = sub i32 %sum, %i ; above it
  br label %latch
latch:
  %new = phi i32 [ %plus, %then ], [ %minus, %else ]
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %sum
}
";

#[test]
fn a_passs_row_diff_and_edit_agree() {
    let mut editor = Editor::with(BORDERED);
    let listed = editor.ask_at("irlsp/passes", "define", json!({})).unwrap();
    for row in listed["passes"].as_array().unwrap().iter().filter(|row| !row["changes"].is_null()) {
        let result = editor.ask_at("irlsp/runPass", "define", json!({ "pass": row["name"] })).unwrap();
        assert_eq!(row["changes"], !result["edit"].is_null(), "{row}");
    }
    let result = editor.ask_at("irlsp/runPass", "define", json!({ "pass": "lsplit" })).unwrap();
    editor.apply(&result["edit"]);
    let shown = result["after"].as_str().unwrap();
    assert!(shown.contains("branch_weights") && editor.text.lines().all(|line| shown.contains(line)), "{shown}");
    let (first, second) = editor.text.split_once("\nhead:").unwrap();
    assert!(
        first.contains("below the border") && first.contains("still below") && second.contains("above it"),
        "{shown}"
    );
}

#[test]
fn remarks_are_filtered_and_name_what_their_step_has() {
    let remarks = |flag| irlsp(["opt", "-", "-O2", flag], BORDERED).stderr;
    assert!(remarks("--remarks").contains("[lsplit]") && !remarks("--remarks").contains("[jump]"));
    assert!(remarks("--remarks=all").contains("[jump]"));
    let filtered = remarks("--remarks=missed,cunroll");
    assert!(!filtered.is_empty() && filtered.lines().all(|line| line.contains("missed[cunroll]")), "{filtered}");

    let mut editor = Editor::with(
        "define void @f(i1 %0, ptr %1) {\n  %3 = alloca i1\n  store i1 %0, ptr %3\n  br label %4\n4:\n  %5 = load i1, ptr %3\n  \
         store volatile i8 0, ptr %1\n  br i1 %5, label %4, label %6\n6:\n  ret void\n}\n",
    );
    let pipeline = editor.ask_at("irlsp/pipeline", "ret", json!({})).unwrap();
    let (mut before, mut named) = (pipeline["before"].as_str().unwrap(), 0);
    for step in pipeline["steps"].as_array().unwrap() {
        let after = step["text"].as_str().unwrap();
        let messages = step["remarks"].as_array().unwrap().iter().map(|remark| remark["message"].as_str().unwrap());
        for name in messages.flat_map(|message| message.split('`')).filter(|word| word.starts_with('%')) {
            named += 1;
            assert!(before.contains(name) || after.contains(name), "no {name} in {after}");
        }
        before = after;
    }
    assert!(named > 1);
}

#[test]
fn hints_graph_and_preview_have_one_order() {
    let Some(_) = optional_tool("llc-22") else { return };
    for target in ["riscv64-linux-gnu", "x86_64-pc-windows-msvc", "wasm32-unknown-unknown", "amdgcn-amd-amdhsa"] {
        let mut editor = Editor::with(&format!("target triple = \"{target}\"\n{BORDERED}"));
        let hinted: Vec<String> =
            editor.hint_labels().into_iter().filter(|label| label.starts_with(['#', 'n'])).collect();
        let graph = editor.ask_at("irlsp/controlFlowGraph", "define", json!({})).unwrap();
        let preview = editor.ask_at("irlsp/nativePreview", "define", json!({})).unwrap();
        assert!(
            preview["text"].as_str().unwrap().contains(&format!("by {}", graph["order"].as_str().unwrap())),
            "{graph}"
        );
        assert_eq!(hinted.len(), graph["blocks"].as_array().unwrap().len());
        for (block, hint) in graph["blocks"].as_array().unwrap().iter().zip(hinted) {
            assert_eq!(hint, block["place"].as_u64().map_or("not emitted".to_owned(), |place| format!("#{place}")));
            let [first, last] = ["start", "end"].map(|side| block["range"][side]["line"].as_u64());
            let has_code =
                preview["sourceLines"].as_array().unwrap().iter().any(|line| (first..=last).contains(&line.as_u64()));
            assert!(!has_code || !block["place"].is_null(), "{target}: {block}");
        }
    }
}

#[test]
fn the_hints_follow_a_preview_that_went_to_llc() {
    let Some(_) = optional_tool("llc-22") else { return };
    let mut initialize = harness::modern();
    initialize["capabilities"]["workspace"]["inlayHint"] = json!({ "refreshSupport": true });
    let mut editor = Editor::start(initialize);
    editor.open("define ghccc void @f() {\n  ret void\n}\n");
    assert_eq!(editor.ask_at("irlsp/nativePreview", "ret", json!({})).unwrap()["backend"], "llc");
    editor.expect("workspace/inlayHint/refresh");
    let hints = editor.ask("textDocument/inlayHint", json!({ "range": editor.everything() })).unwrap();
    assert!(hints[0]["tooltip"].as_str().unwrap().contains("llc's order"), "{hints}");
}

#[test]
fn a_refusal_says_which_function_is_broken_and_one_in_resolving_is_shown() {
    let mut editor = Editor::with("define i32 @f(i32) {\n  %7 = add i32 %0, %9\n  ret i32 %7\n}\n");
    assert_eq!(editor.ask_at("irlsp/nativePreview", "ret", json!({})).unwrap_err()["data"]["function"], "f");
    let action = editor.action("ret", "Renumber");
    assert!(editor.request("codeAction/resolve", action).is_err());
    assert!(editor.told().contains("`%9` is not defined"));
}

#[test]
fn the_settings_in_effect_include_the_files() {
    let scratch = Scratch::default();
    scratch.write("irlsp.toml", "hints.types = true");
    let mut editor = Editor::with_file(&scratch.write("a/b.ll", BORDERED), json!({ "preview": { "backend": "llc" } }));
    let settings = editor.ask("irlsp/settings", json!({})).unwrap();
    assert_eq!((&settings["hints"]["types"], &settings["preview"]["backend"]), (&Value::Bool(true), &json!("llc")));
}

#[test]
fn a_late_answer_does_not_undo_newer_settings() {
    let mut initialize = harness::modern();
    initialize["capabilities"]["workspace"] =
        json!({ "configuration": true, "didChangeWatchedFiles": { "dynamicRegistration": true } });
    let mut editor = Editor::start(initialize);
    let question = editor.wait_for(|message| message["method"] == "workspace/configuration");
    editor
        .notify("workspace/didChangeConfiguration", json!({ "settings": { "irlsp": { "hints": { "types": true } } } }));
    editor.open(BORDERED);
    editor.diagnostics();
    editor.send_body(&json!({ "jsonrpc": "2.0", "id": question["id"], "result": [{}] }).to_string());
    editor.wait_for(|message| message["method"] == "client/registerCapability");
    assert_eq!(editor.ask("irlsp/settings", json!({})).unwrap()["hints"]["types"], true);
}

#[cfg(unix)]
#[test]
fn a_folder_gets_one_llvm_which_results_name() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::default();
    for (name, version) in [("opt", 14), ("opt-19", 19), ("opt-21", 21)] {
        let script = format!("#!/bin/sh\n[ \"$1\" = --version ] && echo LLVM version {version}.0.0 || cat\n");
        std::fs::set_permissions(scratch.write(&format!("llvm/{name}"), script), PermissionsExt::from_mode(0o755))
            .unwrap();
    }
    let chosen = |flags: &str| {
        let finished =
            scratch.irlsp(format!("opt ir/a.ll --passes llvm:dce --llvm-directory llvm {flags}").split_whitespace());
        finished.stderr.trim().rsplit("by ").next().unwrap().to_owned()
    };
    let written_by = |version| format!("!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version {version}.0.0\"}}\n");
    scratch.write("ir/a.ll", "@g = global i8 0\n");
    scratch.write("ir/test.ll", format!("; RUN: opt %s\n{}", written_by(14)));
    assert_eq!(chosen(""), "opt 21");
    scratch.write("ir/other.ll", written_by(18));
    assert_eq!(chosen(""), "opt 19");
    assert_eq!(chosen("--llvm-version 14"), "opt 14");
}

#[cfg(unix)]
#[test]
fn clang_stands_in_for_llc() {
    let Some(_) = optional_tool("clang-22") else { return };
    let (scratch, path) = (Scratch::default(), std::env::var_os("PATH").unwrap());
    let clang = std::env::split_paths(&path).map(|folder| folder.join("clang-22")).find(|file| file.is_file()).unwrap();
    let file = scratch.write("a.ll", format!("target triple = \"x86_64-apple-macosx\"\n{BORDERED}"));
    std::os::unix::fs::symlink(clang, scratch.path("clang")).unwrap();
    let mut editor = Editor::with_file(&file, json!({ "llvm": { "directory": scratch.path("") } }));
    let preview = editor.ask_at("irlsp/nativePreview", "define", json!({})).unwrap();
    assert!(preview["text"].as_str().unwrap().contains("by clang 22"), "{preview}");
    assert!(preview["sourceLines"].as_array().unwrap().contains(&editor.position("%next =")["line"]), "{preview}");
    assert!(editor.hint_labels().contains(&"#2".to_owned()));
}
