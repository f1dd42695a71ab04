//! Single functions of a file that the editor never opens.

use harness::{Editor, Scratch, file_uri, modern};
use serde_json::{Value, json};

const FILE: &str = r#"%pair = type { i8, i64 }
@total = global i64 0

; Function Attrs: nounwind
define i64 @_ZN5shape4areaEv(ptr %p) {
  %field = getelementptr %pair, ptr %p, i64 0, i32 1
  %v = load i64, ptr %field, !range !0
  br label %done
done:
  ret i64 %v
}

define void @"odd/name é"(ptr %p) {
  %area = call i64 @_ZN5shape4areaEv(ptr %p)
  store i64 %area, ptr @total
  store i64 %typo, ptr @total
  ret void
}

!0 = !{i64 0, i64 9}
"#;

fn open(editor: &mut Editor, uri: &Value) {
    let text = editor.request("irlsp/excerpt", json!({ "uri": uri })).unwrap();
    editor.uri = uri.as_str().unwrap().to_owned();
    editor.open(text["text"].as_str().unwrap());
}

fn listed() -> (Editor, Value, Scratch) {
    let (scratch, mut editor) = (Scratch::default(), Editor::start(modern()));
    let uri = file_uri(&scratch.write("a folder/big.ll", FILE));
    let functions = editor.request("irlsp/fileFunctions", json!({ "uri": uri })).unwrap()["functions"].take();
    (editor, functions, scratch)
}

#[test]
fn a_listed_function_has_every_feature_and_the_types_of_its_file() {
    let (mut editor, functions, _scratch) = listed();
    assert_eq!((&functions[0]["title"], &functions[0]["lines"]), (&json!("shape::area()"), &json!(7)));
    open(&mut editor, &functions[0]["uri"]);
    assert!(editor.text.starts_with("; Function Attrs") && editor.text.ends_with('}'));
    assert_eq!(editor.diagnostics(), [] as [Value; 0]);
    let hover = editor.hover("%fie|ld =");
    assert!(hover.contains("`8`"), "{hover}");
    assert!(editor.hint_labels().iter().any(|label| label.contains("falls through")));
    let preview = editor.ask_at("irlsp/nativePreview", "%v =", json!({})).unwrap();
    assert!(preview["sourceLines"].as_array().unwrap().contains(&editor.position("%v =")["line"]));
    assert_eq!(editor.ask_at("irlsp/nativePreview", "; Function", json!({})).unwrap(), preview);
    let graph = editor.ask_at("irlsp/controlFlowGraph", "%v =", json!({})).unwrap();
    assert_eq!(graph["blocks"][1]["range"]["start"], editor.position("done:"));
    assert_eq!(editor.ask("textDocument/documentSymbol", json!({})).unwrap().as_array().unwrap().len(), 1);
    assert_eq!(editor.folds(), [(1, 6), (5, 6)]);
}

#[test]
fn definitions_lead_into_other_excerpts() {
    let (mut editor, functions, _scratch) = listed();
    for (marked, defined) in [("@_ZN5|shape4areaEv(", "@_ZN5shape4areaEv"), ("ptr @to|tal", "@total")] {
        open(&mut editor, &functions[1]["uri"]);
        assert_eq!(editor.errors().iter().map(|error| editor.text_at(&error["range"])).collect::<Vec<_>>(), ["%typo"]);
        let found = editor.ask_at("textDocument/definition", marked, json!({})).unwrap();
        open(&mut editor, &found[0]["uri"]);
        assert_eq!(editor.text_at(&found[0]["range"]), defined);
    }
    open(&mut editor, &functions[0]["uri"]);
    let found = editor.ask_at("textDocument/definition", "!range !|0", json!({})).unwrap();
    open(&mut editor, &found[0]["uri"]);
    assert_eq!(editor.text, "!0 = !{i64 0, i64 9}");
}

#[test]
fn nothing_offers_to_change_an_excerpt() {
    let (mut editor, functions, _scratch) = listed();
    open(&mut editor, &functions[0]["uri"]);
    let actions = editor.actions("done:");
    assert!(actions.iter().any(|action| action["command"]["command"] == "irlsp.server.showDiff"));
    assert!(actions.iter().all(|action| action.get("edit").is_none() && action.get("data").is_none()));
    assert!(editor.ask_at("textDocument/rename", "%|v =", json!({ "newName": "w" })).is_err());
}

#[test]
fn a_file_that_has_changed_is_read_again() {
    let (mut editor, functions, scratch) = listed();
    scratch.write("a folder/big.ll", "define void @other() {\n  ret void\n}\n");
    let refusal = editor.request("irlsp/excerpt", json!({ "uri": functions[0]["uri"] })).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("no longer has `@_ZN5shape4areaEv`"), "{refusal}");
}
