//! Passes, rewrites, hints and previews, as an editor gets them.

use harness::{Editor, modern, run_program};
use serde_json::{Value, json};

const COLLATZ: &str = include_str!("../../examples/collatz.ll");

/// Each hint, after the code on its line.
fn hints(editor: &mut Editor) -> Vec<String> {
    let hints = editor.ask("textDocument/inlayHint", json!({ "range": editor.everything() })).unwrap();
    let line = |hint: &Value| {
        editor.text.lines().nth(hint["position"]["line"].as_u64().unwrap() as usize).unwrap().trim().to_owned()
    };
    hints
        .as_array()
        .unwrap()
        .iter()
        .map(|hint| format!("{} «{}»", line(hint), hint["label"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_pass_is_offered_only_while_it_changes_something() {
    let mut editor = Editor::with(COLLATZ);
    for pass in ["(ssa)", "(jump)", "(layout)"] {
        editor.run_action("body:", pass);
        assert_eq!(editor.errors(), [] as [Value; 0]);
        assert!(
            !editor
                .actions("body:")
                .iter()
                .any(|action| action["title"].as_str().unwrap().contains(pass) && action.get("disabled").is_none())
        );
    }
    assert!(editor.text.contains("  ; Halve an even number") && !editor.text.contains("alloca"));
    assert_eq!(run_program(&editor.text).success(), "27 takes 111 steps\n");
}

#[test]
fn a_branch_is_inverted_with_its_compare() {
    let mut editor = Editor::with(COLLATZ);
    editor.run_action("br i1 %is.even", "Invert branch");
    assert!(editor.text.contains("icmp ne i64 %low, 0") && editor.text.contains(", label %odd, label %even"));
}

#[test]
fn a_loop_is_split_after_its_counter_is_promoted_or_the_reason_is_given() {
    let function = |flag: &str| {
        format!(
            "declare void @low()\ndeclare void @high()\ndefine void @f(i32 %end, i32 %border) {{\nentry:\n  %slot = alloca i32\n  store i32 0, ptr %slot\n  \
             br label %head\nhead:\n  %i = load i32, ptr %slot\n  %more = icmp slt i32 %i, %end\n  br i1 %more, label %body, label %out\n\
             body:\n  %early = icmp slt i32 {flag}, %border\n  br i1 %early, label %a, label %b\na:\n  call void @low()\n  br label %step\n\
             b:\n  call void @high()\n  br label %step\nstep:\n  %next = add nsw i32 %i, 1\n  store i32 %next, ptr %slot\n  br label %head\nout:\n  ret void\n}}\n"
        )
    };
    let mut editor = Editor::with(&function("%i"));
    editor.run_action("body:", "after promoting stack slots (ssa, lsplit)");
    assert!(editor.errors().is_empty() && !editor.text.contains("%early ="), "{}", editor.text);
    let mut editor = Editor::with(&function("%end"));
    assert!(editor.action("body:", "(lsplit)")["disabled"]["reason"].is_string());
    assert!(!editor.actions("out:").iter().any(|action| action["kind"] == "refactor.rewrite.pass.lsplit"));
}

#[test]
fn hints_give_the_order_that_the_preview_has() {
    let mut editor = Editor::with(COLLATZ);
    let hints = hints(&mut editor);
    for wanted in
        ["entry: «#1»", "br label %test «jumps to %test»", "step: «#4»", "test: «#5»", "br label %test «falls through»"]
    {
        assert!(hints.iter().any(|hint| hint == wanted), "no {wanted} in {hints:#?}");
    }
    let preview = editor.ask_at("irlsp/nativePreview", "body:", json!({})).unwrap();
    let code: Vec<&str> = preview["text"].as_str().unwrap().split('\n').collect();
    assert_eq!(
        (&preview["function"], &preview["backend"], preview["sourceLines"].as_array().unwrap().len()),
        (&json!("steps"), &json!("builtin"), code.len())
    );
    let place = |text: &str| code.iter().position(|line| line.contains(text)).unwrap();
    assert!(place(".step:") < place(".test:"));
    assert_eq!(preview["sourceLines"][place("lea")], editor.position("%triple =")["line"]);
    assert!(code[place("jne") - 1].contains("test"), "the compare is fused with its branch: {code:#?}");
}

#[test]
fn an_error_in_one_function_leaves_the_others_working() {
    let mut editor = Editor::with(&COLLATZ.replace("ret i32 0", "ret i32 %nothing"));
    assert_eq!(editor.errors().len(), 1);
    assert!(hints(&mut editor).len() > 8);
    assert!(editor.ask_at("irlsp/nativePreview", "body:", json!({})).is_ok());
    assert!(
        editor.ask_at("irlsp/nativePreview", "%nothing", json!({})).unwrap_err()["message"]
            .as_str()
            .unwrap()
            .contains("`@main` has an error")
    );
    editor.run_action("body:", "(jump)");
    assert!(!editor.text.contains("step:"));
}

#[test]
fn a_code_lens_opens_the_preview_in_any_editor() {
    let mut editor = Editor::with(COLLATZ);
    let lenses = editor.ask("textDocument/codeLens", json!({})).unwrap();
    editor.request("workspace/executeCommand", lenses[1]["command"].clone()).unwrap();
    let shown = editor.expect("window/showDocument");
    assert!(
        std::fs::read_to_string(shown["uri"].as_str().unwrap().strip_prefix("file://").unwrap())
            .unwrap()
            .contains("printf@PLT")
    );
}

#[test]
fn a_preview_names_what_the_back_end_lacks_and_its_line() {
    let mut editor = Editor::with("define void @f() {\n  call ghccc void @f()\n  ret void\n}\n");
    let error = editor.ask_at("irlsp/nativePreview", "ret", json!({ "backend": "builtin" })).unwrap_err();
    assert_eq!(error["message"], "line 2: the built-in back end does not support the calling convention `ghccc`");
}

#[test]
fn the_other_hints_have_switches() {
    let mut initialize = modern();
    initialize["initializationOptions"] =
        json!({ "hints": { "emitOrder": false, "types": true, "pointees": true, "parameters": true } });
    let mut editor = Editor::start(initialize);
    editor.open("declare i32 @puts(ptr)\ndefine void @f() {\n  %s = alloca i8\n  call i32 @puts(ptr %s)\n  br label %b\nb:\n  ret void\n}\n");
    assert_eq!(hints(&mut editor), ["%s = alloca i8 «: ptr → i8»", "call i32 @puts(ptr %s) «text:»"]);
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "irlsp": { "hints": { "emitOrder": false, "predecessors": true, "type": true } } } }),
    );
    assert_eq!(hints(&mut editor), ["b: «← %0»"]);
    assert!(
        editor.expect("window/showMessage")["message"]
            .as_str()
            .unwrap()
            .contains("`hints.type` is no setting; did you mean `hints.types`?")
    );
}

#[test]
fn numbers_are_repaired_or_named() {
    let mut editor =
        Editor::with("define i32 @f(i32) {\n  %7 = add i32 %0, 1\n  %2 = mul i32 %7, 2\n  ret i32 %2\n}\n");
    let fix = editor.action("%2 =", "Renumber");
    editor.apply(&fix["edit"]);
    assert_eq!(editor.text, "define i32 @f(i32) {\n  %2 = add i32 %0, 1\n  %3 = mul i32 %2, 2\n  ret i32 %3\n}\n");
    editor.run_action("ret", "Name all");
    assert_eq!(
        editor.text,
        "define i32 @f(i32 %arg) {\nentry:\n  %add = add i32 %arg, 1\n  %mul = mul i32 %add, 2\n  ret i32 %mul\n}\n"
    );
}

#[test]
fn the_graph_and_the_pipeline_are_given_as_data() {
    let mut editor = Editor::with(COLLATZ);
    let graph = editor.ask_at("irlsp/controlFlowGraph", "body:", json!({})).unwrap();
    assert_eq!((&graph["blocks"][1]["name"], &graph["blocks"][1]["loopDepth"]), (&json!("%test"), &json!(1)));
    assert!(
        graph["edges"]
            .as_array()
            .unwrap()
            .contains(&json!({ "from": 6, "to": 1, "label": "", "fallsThrough": true, "back": true }))
    );
    let pipeline = editor.ask_at("irlsp/pipeline", "body:", json!({ "level": "Og" })).unwrap();
    assert_eq!(pipeline["steps"][0]["pass"], "ssa");
    let result = editor.ask_at("irlsp/runPass", "body:", json!({ "pass": "ssa" })).unwrap();
    assert_eq!(result["after"], pipeline["steps"][0]["text"]);
}

const CALLER: &str = "\
define internal i32 @twice(i32 %x) noinline {
  %sum = add i32 %x, %x
  ret i32 %sum
}

define i32 @main() {
  %slot = alloca i32
  store i32 21, ptr %slot
  %half = load i32, ptr %slot
  ; The answer.
  %all = call i32 @twice(i32 %half)
  %unused = mul i32 %all, %all
  ret i32 %all
}
";

#[test]
fn the_call_at_the_cursor_is_inlined_under_its_comment() {
    let mut editor = Editor::with(CALLER);
    editor.run_action("call i32", "Inline this call");
    assert!(editor.text.contains("  ; The answer.\n  %sum = add i32 %half, %half\n"), "{}", editor.text);
    editor.run_action("%slot = alloca", "Optimize function (-O2)");
    assert!(editor.text.ends_with("  ; The answer.\n  ret i32 42\n}\n"), "{}", editor.text);
}

#[test]
fn the_passes_that_change_the_cursors_line_come_first() {
    let mut editor = Editor::with(CALLER);
    let mut first = |marked| {
        let kinds = editor.actions(marked).into_iter().map(|action| action["kind"].as_str().unwrap().to_owned());
        kinds.filter_map(|kind| Some(kind.strip_prefix("refactor.rewrite.pass.")?.to_owned())).next().unwrap()
    };
    assert_eq!(first("%slot = alloca"), "ssa");
    assert!(["dce", "cddce", "forwprop"].contains(&&first("%unused")[..]));
}

#[test]
fn a_long_menu_groups_its_passes_and_asks_which() {
    let filler: String = (0..1100).map(|number| format!("  %unused{number} = add i32 %x, {number}\n")).collect();
    let body = "  %one = mul i32 %x, %x\n  %other = mul i32 %x, %x\n  ret i32 %other\n}\n";
    let mut editor = Editor::with(&format!("define i32 @long(i32 %x) {{\n{filler}{body}"));
    let actions = editor.actions("%other");
    let listed = actions.iter().filter(|action| action["kind"].as_str().unwrap().starts_with("refactor.rewrite.pass"));
    assert!((6..=12).contains(&listed.count()), "{actions:#?}");

    let group = editor.action("%other", "more passes on values");
    let id = editor.send_request("workspace/executeCommand", group["command"].clone());
    let question = editor.wait_for(|message| message["method"] == "window/showMessageRequest");
    let items = question["params"]["actions"].as_array().unwrap();
    let answer = items.iter().find(|item| item["title"].as_str().unwrap().ends_with("(fre)")).unwrap();
    editor.send_body(&json!({ "jsonrpc": "2.0", "id": question["id"], "result": answer }).to_string());
    let edit = editor.expect("workspace/applyEdit")["edit"].take();
    editor.apply(&edit);
    assert!(editor.reply(id).is_ok() && editor.text.ends_with("  ret i32 %one\n}\n"));
}

#[test]
fn a_module_is_optimized_with_progress_unless_that_is_cancelled() {
    let mut initialize = modern();
    initialize["capabilities"]["window"]["workDoneProgress"] = true.into();
    let mut editor = Editor::start(initialize);
    editor.open(&format!("; Outside any function.\n{CALLER}"));
    let command = editor.action("Outside", "Optimize module (-O2)")["command"].clone();
    for is_cancelled in [true, false] {
        let id = editor.send_request("workspace/executeCommand", command.clone());
        let create = editor.wait_for(|message| message["method"] == "window/workDoneProgress/create");
        if is_cancelled {
            editor.notify("window/workDoneProgress/cancel", create["params"].clone());
        }
        editor.send_body(&json!({ "jsonrpc": "2.0", "id": create["id"], "result": null }).to_string());
        assert_eq!(editor.expect("$/progress")["value"]["cancellable"], true);
        editor.wait_for(|message| message["params"]["value"]["kind"] == "end");
        if is_cancelled {
            assert_eq!(editor.reply(id).unwrap_err()["code"], -32800);
        }
    }
    let edit = editor.expect("workspace/applyEdit");
    editor.apply(&edit["edit"]);
    assert!(!editor.text.contains("alloca") && editor.text.contains("; The answer."), "{}", editor.text);
}
