//! "Run" above a function, and profiles.

use harness::{Editor, Scratch, irlsp};
use serde_json::{Value, json};

const HALVING: &str = "; args: 12
define i32 @halve(i32 %n) {
entry:
  br label %test
test: ; Until it is odd.
  %x = phi i32 [ %n, %entry ], [ %half, %again ]
  %odd = trunc i32 %x to i1
  br i1 %odd, label %done, label %again
again:
  %half = ashr exact i32 %x, 1
  br label %test
done:
  %share = sdiv i32 6, %x
  %less = sub nuw i32 %share, 1
  %rest = urem i32 7, %less
  ret i32 %share
}
";

fn without_emit_order(text: &str) -> Editor {
    let mut initialize = harness::modern();
    initialize["initializationOptions"] = json!({ "hints": { "emitOrder": false } });
    let mut editor = Editor::start(initialize);
    editor.open(text);
    editor
}

fn run_lenses(editor: &mut Editor) -> Vec<Value> {
    let lenses = editor.ask("textDocument/codeLens", json!({})).unwrap();
    let commands = lenses.as_array().unwrap().iter().map(|lens| lens["command"].clone());
    commands.filter(|command| command["command"] == "irlsp.server.run").collect()
}

#[test]
fn a_run_shows_its_result_values_and_counts_until_the_next_edit() {
    let mut editor = without_emit_order(HALVING);
    let [lens] = &run_lenses(&mut editor)[..] else { panic!("one lens is expected") };
    assert_eq!(lens["title"], "Run 12");
    assert_eq!(editor.request("workspace/executeCommand", lens.clone()).unwrap()["message"], "`@halve` returned 2");
    let expected = "= 12|returned 2|×1|×3|= 3|= true|%again ×2, %done ×1|×2|= 3|×1|= 2|= 1|= 0";
    assert_eq!(editor.hint_labels().join("|"), expected);
    let graph = editor.ask_at("irlsp/controlFlowGraph", "|entry:", json!({})).unwrap();
    assert_eq!([&graph["blocks"][1]["count"], &graph["edges"][2]["count"]], [3, 2]);

    editor.run_action("|entry:", "branch weights");
    assert!(editor.text.contains("!{!\"branch_weights\", i32 1, i32 2}") && editor.text.contains("; Until it is odd."));
    assert_eq!(editor.hint_labels(), [""; 0]);
}

#[test]
fn undefined_behaviour_is_a_diagnostic_with_its_origin() {
    let mut editor = without_emit_order(HALVING);
    editor.diagnostics();
    assert_eq!(editor.command_at("run", "|entry:", json!({ "arguments": "7" })).unwrap()["outcome"], "undefined");
    let [stop] = &editor.errors()[..] else { panic!("one error is expected") };
    assert_eq!(
        (stop["code"].as_str(), editor.text_at(&stop["range"])),
        (Some("ub-poison"), "%rest = urem i32 7, %less")
    );
    assert_eq!(editor.text_at(&stop["relatedInformation"][0]["location"]["range"]), "%less = sub nuw i32 %share, 1");
    editor.command_at("clearRun", "|entry:", json!({})).unwrap();
    assert_eq!((editor.errors().len(), editor.hint_labels().len()), (0, 0));
}

#[test]
fn missing_arguments_are_asked_for_and_an_edit_ends_an_endless_run() {
    let mut editor = Editor::with(&HALVING.replace("; args: 12\n", ""));
    assert_eq!(run_lenses(&mut editor)[0]["arguments"][0]["parameters"], "i32 %n");
    assert_eq!(editor.ask_at("irlsp/launch", "|entry:", json!({})).unwrap()["args"], Value::Null);
    for (argument, words) in [(json!({}), "`; args: …`"), (json!({ "arguments": "x" }), "no value of that type")] {
        let refusal = editor.command_at("run", "|entry:", argument).unwrap_err();
        assert!(refusal["message"].as_str().unwrap().contains(words), "{refusal}");
    }
    let argument =
        json!({ "textDocument": { "uri": editor.uri }, "position": editor.position("|entry:"), "arguments": "0" });
    let id = editor
        .send_request("workspace/executeCommand", json!({ "command": "irlsp.server.run", "arguments": [argument] }));
    editor.replace("i32 6", "i32 8");
    assert_eq!(editor.reply(id).unwrap_err()["code"], -32801);
}

#[test]
fn a_profile_becomes_weights_only_where_it_still_fits() {
    let scratch = Scratch::default();
    scratch.write("halve.ll", HALVING);
    assert_eq!(
        scratch.irlsp(["run", "halve.ll", "--function", "halve", "--profile", "counts", "--", "96"]).success(),
        "2\n"
    );
    let weighted = scratch.irlsp(["opt", "halve.ll", "--profile", "counts"]).success();
    assert!(
        weighted.contains("\"branch_weights\", i32 1, i32 5}") && weighted.contains("\"function_entry_count\", i64 1}")
    );
    let profile = scratch.path("counts").display().to_string();
    assert_eq!(irlsp(["opt", "-", "--profile", &profile], &weighted).success(), weighted);
    assert!(scratch.irlsp(["cfg", "halve.ll", "--function", "halve", "--profile", "counts"]).success().contains("×6"));

    let changed = irlsp(["opt", "-", "--profile", &profile], HALVING.replace("again", "more"));
    assert!(
        changed.status == Some(2) && changed.stderr.contains("does not fit the branches of `@halve`"),
        "{changed:?}"
    );
    assert!(scratch.irlsp(["opt", "halve.ll", "--profile", "halve.ll"]).stderr.contains("this is no profile"));
    assert_eq!(scratch.irlsp(["run", "--profile", "halve.ll", "halve.ll"]).status, Some(121));

    let mut editor = without_emit_order(HALVING);
    editor.command_at("loadProfile", "|entry:", json!({ "path": profile })).unwrap();
    assert_eq!(editor.hint_labels(), ["×1", "×6", "%again ×5, %done ×1", "×5", "×1"]);
}
