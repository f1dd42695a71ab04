//! Navigation, hover and structure.

use harness::{Editor, Scratch, modern};
use serde_json::{Value, json};

const TEXT: &str = r#"%point = type { i8, i64 }

declare i64 @strlen(ptr) #0

; Two lines
; of comment.
define i64 @_ZN3geo4sizeEv(ptr %points, i64 %n) !dbg !2 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = getelementptr inbounds %point, ptr %points, i64 %i, i32 1
  store double 0x3FF8000000000000, ptr %y, !dbg !3
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 10
  br i1 %more, label %loop, label %"the `end`"
"the `end`":
  %len = call i64 @strlen(ptr %points)
  %most = call i64 @llvm.umax.i64(i64 %len, i64 %n)
  ret i64 %most
}

attributes #0 = { nounwind }

!1 = !DIFile(filename: "geo.c", directory: "")
!2 = distinct !DISubprogram(name: "size", file: !1)
!3 = !DILocation(line: 7, column: 3, scope: !2)
"#;

fn names(list: &Value, pointer: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|entry| entry.pointer(pointer).unwrap().as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_kind_of_name_leads_to_its_definition_even_in_broken_text() {
    let mut editor = Editor::with(&TEXT.replace("add nuw", "ad nuw"));
    for (from, to) in [
        ("[ %ne|xt", "%next ="),
        ("label %lo|op", "loop:"),
        ("inbounds %po|int", "%point ="),
        ("ptr) #|0", "#0 ="),
        ("!dbg !|3", "!3 ="),
        ("nsw i64 %|i", "%i ="),
    ] {
        let found = editor.ask_at("textDocument/definition", from, json!({})).unwrap();
        assert_eq!(found[0]["range"]["start"], editor.position(to), "from {from}");
    }
    let highlights = editor.ask_at("textDocument/documentHighlight", "%|i =", json!({})).unwrap();
    assert_eq!(
        highlights.as_array().unwrap().iter().map(|found| found["kind"].as_u64().unwrap()).collect::<Vec<_>>(),
        [3, 2, 2]
    );
}

#[test]
fn hovers_explain_what_is_under_the_cursor() {
    let mut editor = Editor::with(TEXT);
    for (at, wanted) in [
        ("%|y =", "`%y` has type `ptr` and points at `i64`"),
        ("%|y =", "Byte offset from `%points`: `8 + 16 × %i`"),
        ("%po|int =", "| 1 | 8 | 8 | `i64` |"),
        ("%po|int =", "Size 16, alignment 8 (assuming x86-64 Linux"),
        ("type |{", "Size 16"),
        ("0x3F|F8", "= `1.5`"),
        ("ptr) #|0", "`nounwind`: No exception leaves it."),
        ("!dbg !|3", "`geo.c:7:3` in `size`"),
        ("@_Z|N3geo", "`geo::size()`"),
        ("lo|op:", "Immediate dominator: `%entry`"),
        ("lo|op:", "Trip count: `10`"),
        ("\n\"the |`end`\":", "Block ``%\"the `end`\"``"),
        ("nu|w", "LangRef.html#add-instruction"),
        ("ic|mp", "LangRef.html#icmp-instruction"),
        ("@llvm.um|ax", "LangRef.html#llvm-umax-intrinsic"),
        ("@str|len", "C library: `strlen(text)`"),
    ] {
        let hover = editor.hover(at);
        assert!(hover.contains(wanted), "at {at}: {hover}");
    }
}

#[test]
fn the_outline_folds_selections_and_calls_follow_the_structure() {
    let mut editor = Editor::with(TEXT);
    let symbols = editor.ask("textDocument/documentSymbol", json!({})).unwrap();
    assert_eq!(names(&symbols, "/name"), ["%point", "@strlen", "geo::size()"]);
    assert_eq!(names(&symbols[2]["children"], "/name")[..2], ["%entry", "%loop"]);

    let folds = editor.ask("textDocument/foldingRange", json!({})).unwrap();
    let folds: Vec<_> = folds
        .as_array()
        .unwrap()
        .iter()
        .map(|fold| (fold["startLine"].as_u64().unwrap(), fold["endLine"].as_u64().unwrap()))
        .collect();
    assert_eq!(folds, [(6, 19), (24, 26), (7, 8), (9, 15), (16, 19), (4, 5)]);

    let selection =
        editor.ask("textDocument/selectionRange", json!({ "positions": [editor.position("ret i64 %mo|st")] })).unwrap();
    assert_eq!(
        [&selection[0]["range"], &selection[0]["parent"]["range"]].map(|range| editor.text_at(range)),
        ["%most", "ret i64 %most"]
    );

    let root = editor.ask_at("textDocument/prepareCallHierarchy", "@str|len", json!({})).unwrap();
    let callers = editor.request("callHierarchy/incomingCalls", json!({ "item": root[0] })).unwrap();
    assert_eq!(names(&callers, "/from/name"), ["geo::size()"]);
    assert_eq!(
        names(
            &editor.request("callHierarchy/outgoingCalls", json!({ "item": callers[0]["from"] })).unwrap(),
            "/to/name"
        ),
        ["@strlen"]
    );
}

#[test]
fn semantic_tokens_tell_types_labels_and_parameters_apart() {
    let mut editor = Editor::with("%t = type i8\ndefine void @f(%t %t) {\nb:\n  br label %b ; x\n}");
    let tokens = editor.ask("textDocument/semanticTokens/full", json!({})).unwrap();
    let legend = &editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let classes: Vec<&str> = tokens["data"]
        .as_array()
        .unwrap()
        .chunks(5)
        .map(|token| legend[token[3].as_u64().unwrap() as usize].as_str().unwrap())
        .collect();
    assert_eq!(
        classes.join(" "),
        "type keyword type keyword type function type parameter label keyword type label comment"
    );
}

#[test]
fn a_search_that_has_much_to_read_shows_progress() {
    let scratch = Scratch::default();
    scratch.write("large.ll", format!("; {}\n@needle = global i8 0\n", "x".repeat(2 << 20)));
    (0..300).for_each(|number| _ = scratch.write(&format!("small{number}.ll"), ""));
    let mut initialize = modern();
    initialize["rootUri"] = json!(format!("file://{}", scratch.path("").display()));
    initialize["capabilities"]["window"]["workDoneProgress"] = true.into();
    let mut editor = Editor::start(initialize);
    let id = editor.send_request("workspace/symbol", json!({ "query": "needle" }));
    let create = editor.wait_for(|message| message["method"] == "window/workDoneProgress/create");
    editor.send_body(&json!({ "jsonrpc": "2.0", "id": create["id"], "result": null }).to_string());
    assert_eq!(editor.expect("$/progress")["value"]["title"], "Reading IR files");
    let percentages = std::iter::from_fn(|| editor.expect("$/progress")["value"]["percentage"].as_u64());
    assert_eq!(percentages.collect::<Vec<_>>(), Vec::from_iter(0..100));
    assert_eq!(names(&editor.reply(id).unwrap(), "/name"), ["@needle"]);
}

#[test]
fn an_external_symbol_is_followed_across_the_workspace() {
    let scratch = Scratch::default();
    scratch.write("lib/strings.ll", "\ndefine i64 @strlen(ptr %s) {\n  ret i64 0\n}\n");
    scratch.write("private.ll", "define internal i64 @strlen(ptr %s) {\n  ret i64 0\n}\n");
    let mut initialize = modern();
    initialize["rootUri"] = json!(format!("file://{}", scratch.path("").display()));
    let mut editor = Editor::start(initialize);
    editor.open(TEXT);
    let files = |list: &Value, pointer| {
        names(list, pointer).iter().map(|uri| uri.rsplit(['/', ':']).next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(
        files(&editor.ask_at("textDocument/definition", "declare i64 @str|len", json!({})).unwrap(), "/uri"),
        ["strings.ll"]
    );
    let references = editor
        .ask_at("textDocument/references", "@str|len", json!({ "context": { "includeDeclaration": true } }))
        .unwrap();
    assert_eq!(files(&references, "/uri"), ["test.ll", "test.ll", "strings.ll"]);
    assert_eq!(
        files(&editor.request("workspace/symbol", json!({ "query": "STRL" })).unwrap(), "/location/uri"),
        ["strings.ll", "private.ll"]
    );
    assert_eq!(
        names(&editor.request("workspace/symbol", json!({ "query": "geo size" })).unwrap(), "/name"),
        ["geo::size()"]
    );
}

#[test]
fn the_nearest_settings_file_counts_and_is_read_again() {
    let scratch = Scratch::default();
    scratch.write("irlsp.toml", "llvm-version = 23");
    scratch.write("old/irlsp.toml", "llvm-version = 14");
    let mut editor = Editor::start(modern());
    editor.uri = format!("file://{}", scratch.path("old/deep/a.ll").display());
    editor.open("@g = global ptr null");
    assert_eq!(editor.errors()[0]["code"], "version");
    scratch.write("old/irlsp.toml", "llvm-version = 99");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(editor.errors().is_empty());
    assert!(
        editor.expect("window/showMessage")["message"]
            .as_str()
            .unwrap()
            .ends_with("`llvm-version` takes a number from 14 to 23, not 99")
    );
}
