//! Proofs in the editor: the lens, a counterexample, "Compare with a copy", and passes.

use std::path::Path;

use harness::{Adapter, Editor, Scratch, modern, optional_tool};
use serde_json::{Value, json};

/// Only `%x = 127` tells them apart.
const FOLD: &str = include_str!("../../editors/fixtures/fold.ll");
const SCALE: &str = include_str!("../../editors/fixtures/scale.ll");
const HARD: &str = include_str!("../../editors/fixtures/hard.ll");

fn plugin(mut settings: Value) -> Value {
    let mut initialize = modern();
    let refreshes = json!({ "refreshSupport": true });
    initialize["capabilities"]["workspace"]["codeLens"] = refreshes.clone();
    initialize["capabilities"]["workspace"]["inlayHint"] = refreshes;
    initialize["capabilities"]["experimental"] = json!({ "irlspStepThrough": true });
    settings["hints"] = json!({ "emitOrder": false });
    initialize["initializationOptions"] = settings;
    initialize
}

fn open(text: &str, settings: Value) -> Editor {
    let mut editor = Editor::start(plugin(settings));
    editor.open(text);
    editor
}

fn lenses(editor: &mut Editor) -> Vec<Value> {
    editor.ask("textDocument/codeLens", json!({})).unwrap().as_array().unwrap().clone()
}

fn titles(editor: &mut Editor) -> Vec<String> {
    let commands = lenses(editor).into_iter().map(|mut lens| lens["command"].take());
    let own =
        commands.filter(|it| it["command"] == "irlsp.server.prove" || it["command"] == "irlsp.server.stepThrough");
    own.map(|command| command["title"].as_str().unwrap().to_owned()).collect()
}

/// Asks again only when it is told to, as an editor does.
fn settled(editor: &mut Editor, still_open: usize) -> Vec<String> {
    loop {
        let titles = titles(editor);
        if titles.iter().filter(|title| *title == "proving…").count() <= still_open {
            return titles;
        }
        editor.expect("workspace/codeLens/refresh");
    }
}

fn refutation(editor: &mut Editor) -> Value {
    std::iter::repeat_with(|| editor.errors()).find_map(|errors| errors.into_iter().next()).unwrap()
}

fn prove(editor: &mut Editor, marked: &str) -> Value {
    editor.ask_at("irlsp/prove", marked, json!({})).unwrap()
}

#[test]
fn a_counterexample_is_a_lens_a_diagnostic_and_hints_until_the_pair_is_mended() {
    let mut editor = open(FOLD, json!({}));
    let message = "the source returns false, and the target true";
    assert_eq!(settled(&mut editor, 0), [&format!("refuted: {message}"), "Step through @src", "Step through @tgt"]);
    assert_eq!(lenses(&mut editor)[0]["command"]["title"], "Native code");
    let found = refutation(&mut editor);
    assert_eq!(found["message"], format!("`@tgt` does not refine `@src`: {message}\nfor %x = 127"));
    assert_eq!((&found["code"], editor.text_at(&found["range"])), (&json!("refuted"), "%more = icmp ne i8 %flip, %x"));
    editor.expect("workspace/inlayHint/refresh");
    assert_eq!(editor.hint_labels(), ["= 127", "= -128", "= false", "= 127", "= -128", "= true"]);

    editor.replace("add i8", "add nsw i8");
    assert_eq!(settled(&mut editor, 0), ["proved"]);
    assert_eq!((editor.errors().len(), editor.hint_labels().len()), (0, 0));
    editor.replace("i8 %x, -1", "i8 %y, -1");
    assert_eq!(titles(&mut editor), ["unknown: `@tgt` has an error"]);
    editor.replace("@tgt", "@other");
    assert_eq!(titles(&mut editor), ["no @tgt to compare with"]);
    editor.replace("@src", "@src_open");
    assert_eq!(titles(&mut editor), [""; 0]);
    let refusal = editor.ask_at("irlsp/prove", "%next", json!({})).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("nothing to prove"), "{refusal}");
}

#[test]
fn a_pair_is_noticed_when_its_last_letter_is_typed() {
    let mut editor = open(&FOLD.replace("@src", "@sr"), json!({}));
    assert_eq!(titles(&mut editor), [""; 0]);
    let end = editor.position("@sr|");
    editor.apply(&json!([{ "range": { "start": end, "end": end }, "newText": "c" }]));
    assert_eq!(refutation(&mut editor)["code"], "refuted");
}

#[test]
fn a_verdict_outlasts_edits_that_do_not_concern_it() {
    let mut editor = open(&format!("{FOLD}{SCALE}"), json!({}));
    refutation(&mut editor);
    for (old, new) in [("; Is", "\n\n; Is"), ("4242", "17"), ("  %flip", "  ; A note.\n  %flip")] {
        editor.replace(old, new);
        let [found] = &editor.errors()[..] else { panic!("the first diagnostics have it") };
        assert_eq!(editor.text_at(&found["range"]), "%more = icmp ne i8 %flip, %x");
    }
    editor.replace("add i8", "add nsw i8");
    assert_eq!(settled(&mut editor, 0), ["proved"]);
    editor.replace("add nsw i8", "add i8");
    assert_eq!(editor.errors().len(), 1, "an edit that is undone needs no new proof");
}

#[test]
fn a_verdict_follows_all_that_the_pair_leads_to() {
    let text = "%T = type { i8, i8 }\n@k = constant %T { i8 1, i8 2 }\n\
        define i8 @second() {\n  %p = getelementptr %T, ptr @k, i32 0, i32 1\n  %v = load i8, ptr %p, !range !0\n  ret i8 %v\n}\n\
        define i8 @src() {\n  ret i8 2\n}\n\
        define i8 @tgt() {\n  %v = call i8 @second()\n  ret i8 %v\n}\n!0 = !{i8 0, i8 9}\n";
    let mut editor = open(text, json!({}));
    for (old, new) in [("i8 1, i8 2", "i8 1, i8 3"), ("i32 0, i32 1", "i32 0, i32 0"), ("i8 0, i8 9", "i8 5, i8 9")] {
        assert_eq!(prove(&mut editor, "@src")["verdict"], "proved");
        editor.replace(old, new);
        assert_ne!(prove(&mut editor, "@src")["verdict"], "proved", "{new}");
        editor.replace(new, old);
    }
}

#[test]
fn a_hard_pair_holds_up_nothing_and_an_edit_cancels_it() {
    let mut editor = open(&format!("{HARD}{FOLD}"), json!({ "prove": { "timeout": 3600 } }));
    let titles = settled(&mut editor, 1);
    assert!(titles[0] == "proving…" && titles[1].starts_with("refuted"), "{titles:?}");
    let place = json!({ "textDocument": { "uri": editor.uri }, "position": editor.position("%q =") });
    let id = editor.send_request("irlsp/prove", place);
    editor.replace("ret i64 %all", "ret i64 %x");
    assert_eq!(editor.reply(id).unwrap_err()["code"], -32801);
    assert_eq!(settled(&mut editor, 0)[0], "proved");

    editor.replace("ret i64 %x", "ret i64 %all");
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "prove": { "timeout": 1 } } }));
    assert_eq!(settled(&mut editor, 0)[0], "unknown: the time limit of 1 s was reached");
}

#[test]
fn loops_and_memory_are_in_a_counterexample() {
    let counting = |name, step| {
        format!(
            "define i8 @{name}(ptr noundef %p) {{\nentry:\n  %n = load i8, ptr %p, !noundef !{{}}\n  br label %loop\nloop:\n  \
             %i = phi i8 [ 0, %entry ], [ %next, %loop ]\n  %next = add i8 %i, 1\n  %again = icmp ult i8 %i, %n\n  \
             br i1 %again, label %loop, label %done\ndone:\n  %three = icmp eq i8 %next, 3\n  \
             %r = select i1 %three, i8 {step}, i8 0\n  ret i8 %r\n}}\n"
        )
    };
    let mut editor = open(&(counting("src", 10) + &counting("tgt", 20)), json!({ "prove": { "unroll": 4 } }));
    let message = refutation(&mut editor)["message"].take();
    assert!(message.as_str().unwrap().contains("\nwhere object 1 has"), "{message}");
    assert_eq!(editor.hint_labels()[1..7], ["= 2", "= 2", "= 3", "= false", "= true", "= 10"]);
    editor.replace("%three, i8 20", "%three, i8 10");
    editor.replace("icmp ult i8 %i, %n", "icmp ne i8 %i, %n");
    assert_eq!(settled(&mut editor, 0), ["checked up to 4 iterations"]);
}

#[test]
fn the_debugger_steps_through_either_side_and_never_shows_the_harness() {
    let reading = |name, last| format!("define i8 @{name}(ptr noundef %p) {{\n  %v = load i8, ptr %p\n  {last}\n}}\n");
    let text = reading("src", "ret i8 0") + &reading("tgt", "%r = udiv i8 0, %v\n  ret i8 %r") + "; No line end.";
    let harnesses = prove(&mut Editor::with(&text), "@src")["counterexample"]["harnesses"].take();
    let start = |function, side: &str| {
        let launch = json!({ "function": function, "harness": harnesses[side], "stopOnEntry": true });
        let mut adapter = Adapter::launch(&text, launch).unwrap();
        assert_eq!(adapter.go("configurationDone"), "step: %v = load i8, ptr %p");
        adapter
    };
    let mut source = start("src", "source");
    assert_eq!(source.ask("stackTrace", json!({})).unwrap()["stackFrames"][1]["line"], 1);
    let moves = ["stepBack", "next", "reverseContinue", "next", "next"].map(|motion| source.go(motion));
    let [load, ret] = ["step: %v = load i8, ptr %p", "step: ret i8 0"];
    assert_eq!(moves, [load, ret, load, ret, "exited 0"]);
    assert_eq!(start("tgt", "target").go("continue"), "exception: %r = udiv i8 0, %v");

    let other =
        Adapter::launch(&text.replace("@tgt", "@new"), json!({ "function": "tgt", "harness": harnesses["target"] }));
    assert!(other.is_err_and(|why| why.contains("does not fit")));
    let fragment = prove(&mut Editor::with(&format!("; irlsp: fragment\n{text}")), "@src")["counterexample"].take();
    assert!(
        fragment["harnesses"].is_null() && fragment["obstacle"].as_str().unwrap().contains("fragment"),
        "{fragment}"
    );
}

#[test]
fn a_client_with_no_plugin_resolves_the_lens_and_is_told_the_verdict() {
    let mut initialize = modern();
    initialize["initializationOptions"] = json!({ "prove": { "timeout": 1 } });
    let mut editor = Editor::start(initialize);
    assert_eq!(editor.capabilities["codeLensProvider"]["resolveProvider"], true);
    editor.open(HARD);
    let lens = lenses(&mut editor).pop().unwrap();
    let command = editor.request("codeLens/resolve", lens).unwrap()["command"].take();
    assert_eq!(command["title"], "unknown: the time limit of 1 s was reached");
    editor.request("workspace/executeCommand", command).unwrap();
    assert_eq!(editor.told(), "`@src9` to `@tgt9`: unknown: the time limit of 1 s was reached");
    assert!(editor.request("codeLens/resolve", json!({ "range": editor.everything(), "data": 3 })).is_err());
}

#[test]
fn with_the_lens_off_a_pair_is_proved_only_on_request() {
    let mut editor = open(FOLD, json!({ "prove": { "codeLens": false } }));
    assert_eq!((editor.errors().len(), titles(&mut editor).len()), (0, 0));
    assert_eq!(editor.ask("irlsp/documentKind", json!({})).unwrap()["hasPairs"], false);
    assert_eq!(prove(&mut editor, "; Is")["verdict"], "refuted");
    assert_eq!(editor.errors().len(), 1);
}

#[test]
fn a_missing_solver_is_named() {
    let mut editor = Editor::start_with(plugin(json!({ "prove": { "solver": "cvc5" } })), |it| _ = it.env("PATH", ""));
    editor.open(FOLD);
    assert_eq!(settled(&mut editor, 0), ["unknown: there is no `cvc5` on the PATH"]);
}

#[test]
fn a_copy_keeps_the_text_and_is_valid_and_proved() {
    let text = include_str!("../../editors/fixtures/debug.ll")
        .replace(
            "define i32 @four(i32 %x) !dbg",
            "$four = comdat any\n@tgt = global i8 0\ndefine i32 @four(i32 %x) comdat !dbg",
        )
        .replace("call i32 @twice(i32 %inner)", "call i32 @four(i32 %inner)")
        .replace("entry:\n  %inner", "entry: ; Mine.\n    #dbg_value(i32 %x, !10, !DIExpression(), !9)\n  %inner")
        .replace("%outer, !dbg !9\n}", "%outer, !dbg !9\n} ; The end.")
        + "!10 = !DILocalVariable(name: \"x\", scope: !4)\n";
    for newline in ["\n", "\r\n"] {
        let mut editor = open(&text.replace('\n', newline), json!({}));
        editor.run_action("%inner =", "Compare with a copy");
        let body = "(i32 %x) {\nentry: ; Mine.\n  %inner = shl nsw i32 %x, 1\n  %outer = call i32 @four(i32 %inner)\n  ret i32 %outer\n}";
        let added = format!("The end.\n\ndefine i32 @src2{body}\n\ndefine i32 @tgt2{body}");
        assert_eq!(editor.text, text.replace("The end.", &added).replace('\n', newline));
        assert!(
            editor.diagnostics().iter().all(|found| found["code"] != "invalid-debug-info" && found["severity"] != 1)
        );
        assert_eq!(settled(&mut editor, 0), ["proved"]);

        let again = editor.ask_at("irlsp/compare", "@twice", json!({})).unwrap();
        editor.apply(&again["edit"]);
        let line = editor.text.lines().nth(again["targetLine"].as_u64().unwrap() as usize).unwrap();
        assert_eq!((line, &again["target"]), ("define i32 @tgt3(i32 %x) {", &json!("tgt3")));
        if let Some(mut opt) = optional_tool("opt-22") {
            let verified = harness::run(opt.arg("--disable-output"), &editor.text);
            assert!(verified.status == Some(0) && verified.stderr.is_empty(), "{verified:?}");
        }
    }
}

#[test]
fn a_lone_source_gets_its_target_with_its_own_labels_and_no_check_lines() {
    let body = |name| format!("() {{\n  indirectbr ptr blockaddress(@{name}, %on), [label %on]\non:\n  ret void\n}}");
    let source = format!("; RUN: true\ndefine void @src{}", body("src").replace("on:", "; CHECK: ret\non:"));
    let mut editor = open(&source, json!({}));
    editor.run_action("indirectbr", "Compare with a copy");
    assert_eq!(editor.text, format!("{source}\n\ndefine void @tgt{}", body("tgt")));
    editor.replace("ret void", "ret i8 %none");
    assert!(editor.actions("indirectbr").iter().all(|action| action["title"] != "Compare with a copy"));
    assert!(editor.ask_at("irlsp/compare", "indirectbr", json!({})).is_err());
}

#[test]
fn a_passs_diff_comes_at_once_and_its_edit_after_the_prover() {
    let mut editor = open(SCALE, json!({}));
    let diff = editor.ask_at("irlsp/runPass", "%slot", json!({ "pass": "ssa", "forDiff": true })).unwrap();
    assert_eq!(json!([diff["edit"], diff["proof"], diff["proves"]]), json!([null, null, true]));
    let proof = editor.ask_at("irlsp/provePass", "%slot", json!({ "pass": "ssa" })).unwrap()["proof"].take();
    assert_eq!(proof, json!({ "verdict": "proved", "summary": "proved", "warning": null, "withheld": false }));
    let applied = editor.ask_at("irlsp/runPass", "%slot", json!({ "pass": "ssa" })).unwrap();
    assert!(applied["edit"].is_object() && applied["proof"] == proof && applied["after"] == diff["after"]);
    assert_eq!(editor.ask_at("irlsp/provePass", "4242", json!({ "pass": "ssa" })).unwrap()["proof"], Value::Null);

    let steps = editor.ask_at("irlsp/pipeline", "%slot", json!({})).unwrap()["steps"].as_array().unwrap().len();
    for index in 0..steps {
        assert_eq!(editor.ask_at("irlsp/proveStep", "%slot", json!({ "index": index })).unwrap()["proof"], proof);
    }
    assert!(steps > 1 && editor.ask_at("irlsp/proveStep", "%slot", json!({ "index": steps })).is_err());

    editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "prove": { "passes": false } } }));
    for method in ["irlsp/runPass", "irlsp/provePass", "irlsp/proveStep"] {
        let answer = editor.ask_at(method, "%slot", json!({ "pass": "ssa", "index": 0 })).unwrap();
        assert!(answer["proof"].is_null() && answer["proves"] != true, "{answer}");
    }
}

#[test]
fn a_client_with_no_plugin_is_told_the_verdict_on_a_diff() {
    let mut editor = Editor::with(&format!("; RUN: true\n{SCALE}"));
    let action = editor.action("%slot", "(ssa)");
    editor.request("workspace/executeCommand", action["command"].clone()).unwrap();
    assert_eq!(editor.told(), "`ssa` on `@scale`: proved");
}

#[cfg(unix)]
#[test]
fn a_wrong_result_of_llvms_is_kept_with_a_warning() {
    let Some(_) = optional_tool("opt-22") else { return };
    let faulty = Path::new(env!("CARGO_MANIFEST_DIR")).join("../editors/fixtures/faulty");
    let mut editor = open(SCALE, json!({ "llvm": { "directory": faulty } }));
    let mut proof = |pass| editor.ask_at("irlsp/provePass", "%slot", json!({ "pass": pass })).unwrap()["proof"].take();
    assert_eq!(proof("llvm:sroa")["verdict"], "proved");
    assert_eq!(proof("llvm:globalopt,sink")["verdict"], "unknown");
    let wrong = proof("llvm:function(sroa,sink)");
    assert_eq!(json!([wrong["verdict"], wrong["withheld"]]), json!(["refuted", false]));
    assert!(wrong["warning"].as_str().unwrap().contains("changes what `@scale` does"), "{wrong}");
    let applied = editor.ask_at("irlsp/runPass", "%slot", json!({ "pass": "llvm:function(sroa,sink)" })).unwrap();
    assert!(applied["edit"].is_object() && applied["proof"] == wrong);
}

#[test]
fn llvms_result_is_judged_in_the_layout_that_it_was_given() {
    let Some(_) = optional_tool("opt-22") else { return };
    let scratch = Scratch::default();
    let text = "define i64 @f(ptr %p) {\n  %q = getelementptr { i32, i64 }, ptr %p, i32 0, i32 1\n  \
                %v = load i64, ptr %q\n  ret i64 %v\n}\n";
    let mut editor = Editor::with_file(&scratch.write("a.ll", text), json!({}));
    let answer = editor.ask_at("irlsp/provePass", "%q", json!({ "pass": "llvm:instcombine" })).unwrap();
    assert_eq!(answer["proof"]["summary"], "proved");
}
