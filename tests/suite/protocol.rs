//! The server under clients that are odd, old or broken.

use std::io::Write;
use std::process::{Command, Stdio};

use harness::{Editor, framed, irlsp_path, modern};
use serde_json::{Value, json};

const COLLATZ: &str = include_str!("../../examples/collatz.ll");

#[test]
fn a_burst_of_edits_is_applied_in_order() {
    let (mut editor, mut random) = (Editor::with(COLLATZ), fastrand::Rng::with_seed(5));
    let lines: Vec<&str> = COLLATZ.lines().filter(|line| line.starts_with("  %")).collect();
    for round in 0..150 {
        let chosen: Vec<&str> = random.choose_multiple(lines.iter().copied(), 1 + round % 5);
        chosen.iter().zip(0..).for_each(|(line, index)| editor.replace(line, &format!("<{index}>")));
        chosen.iter().zip(0..).for_each(|(line, index)| editor.replace(&format!("<{index}>"), line));
    }
    editor.replace("ret i32 %result", "ret i32 %reslut");
    let errors = editor.errors();
    assert_eq!(errors.iter().map(|error| editor.text_at(&error["range"])).collect::<Vec<_>>(), ["%reslut"]);
}

#[test]
fn positions_count_in_the_agreed_encoding() {
    let text = "@\"😀é\" = global ptr @missing\r\n@b = global ptr @other\r";
    for (encodings, column) in [(json!(["utf-16"]), 20), (json!(["utf-8", "utf-16"]), 23)] {
        let mut editor = Editor::start(json!({ "capabilities": { "general": { "positionEncodings": encodings } } }));
        assert_eq!(editor.capabilities["positionEncoding"], encodings[0]);
        editor.open(text);
        assert_eq!(editor.errors()[0]["range"]["start"], json!({ "line": 0, "character": column }));
        editor.send_change([0, column + 1, 0, 999], "b");
        assert_eq!(editor.errors().iter().map(|error| &error["range"]["start"]["line"]).collect::<Vec<_>>(), [1]);
    }
}

#[test]
fn positions_past_the_end_or_inside_a_character_are_clamped() {
    let mut editor = Editor::with("; 😀\n");
    editor.send_change([0, 3, 0, 3], "x");
    editor.send_change([70, 0, 90, 5], "oops");
    assert_eq!(editor.errors()[0]["range"]["start"], json!({ "line": 1, "character": 0 }));
    assert_eq!(
        editor.ask("textDocument/hover", json!({ "position": { "line": 99, "character": 99 } })),
        Ok(Value::Null)
    );
}

#[test]
fn a_bad_frame_is_answered_and_the_next_is_read() {
    let mut editor = Editor::with("");
    for (frame, code) in [
        ("Content-Length: 5\r\n\r\n{oops", -32700),
        ("Content-Length: 2\r\n\r\n[]", -32600),
        ("Length: 2\r\n\r\n{}", -32700),
    ] {
        editor.send_bytes(frame.as_bytes());
        assert_eq!(editor.wait_for(|message| message.get("error").is_some())["error"]["code"], code);
    }
    let change = r#"{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":"untitled:test.ll","version":1},"contentChanges":[{"text":"; \ud83d \\ud83d\noops"}]}}"#;
    editor.send_bytes(format!("content-length: {}\r\n\r\n{change}", change.len()).as_bytes());
    editor.version = 1;
    assert_eq!(editor.errors()[0]["range"]["start"]["line"], 1);
}

#[test]
fn unknown_methods_and_documents_are_refused() {
    let mut editor = Editor::start(modern());
    assert_eq!(editor.request("irlsp/nothing", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(editor.ask("textDocument/codeLens", json!({})).unwrap_err()["code"], -32602);
}

#[test]
fn a_cancelled_request_is_answered_and_holds_up_nothing() {
    let mut editor =
        Editor::with(&(0..3000).map(|index| COLLATZ.replace('@', &format!("@n{index}."))).collect::<String>());
    let params = json!({ "textDocument": { "uri": editor.uri }, "position": editor.position("entry:") });
    let ids: Vec<u64> = (0..8).map(|_| editor.send_request("irlsp/pipeline", params.clone())).collect();
    ids.iter().for_each(|id| editor.notify("$/cancelRequest", json!({ "id": id })));
    assert!(
        ids.into_iter().all(|id| editor
            .reply(id)
            .map_or_else(|error| error["code"] == -32800, |result| result["steps"].is_array()))
    );
    assert_eq!(editor.errors(), [] as [Value; 0]);
}

#[test]
fn a_stale_action_changes_nothing() {
    let mut editor = Editor::with(COLLATZ);
    let action = editor.action("joined:", "(jump)");
    editor.replace("entry:", "entry:\n");
    assert_eq!(editor.request("codeAction/resolve", action).unwrap_err()["code"], -32801);
}

#[test]
fn a_client_with_no_optional_capability_gets_commands() {
    let mut editor = Editor::start(json!({ "capabilities": {} }));
    editor.open(COLLATZ);
    let command = editor.action("joined:", "(jump)");
    editor.request("workspace/executeCommand", command).unwrap();
    let edit = editor.expect("workspace/applyEdit");
    editor.apply(&edit["edit"]);
    assert!(!editor.text.contains("step:"));
    let command = editor.action("entry:", "native code");
    editor.request("workspace/executeCommand", command).unwrap();
    assert!(editor.expect("window/showMessage")["message"].as_str().unwrap().ends_with("steps.s"));
}

#[test]
fn the_exit_status_says_whether_a_shutdown_came_first() {
    let mut polite = Editor::start(modern());
    assert_eq!(polite.request("shutdown", Value::Null), Ok(Value::Null));
    polite.notify("exit", Value::Null);
    assert_eq!(polite.exit_status(), Some(0));

    let mut abrupt = Editor::start(modern());
    abrupt.notify("exit", Value::Null);
    assert_eq!(abrupt.exit_status(), Some(1));

    let mut vanished = Editor::with(COLLATZ);
    vanished.close_input();
    assert_eq!(vanished.exit_status(), Some(1));
}

#[test]
fn a_client_that_vanishes_during_long_work_leaves_no_server() {
    let mut editor =
        Editor::with(&(0..500).map(|index| COLLATZ.replace('@', &format!("@n{index}."))).collect::<String>());
    let action = editor.action("@n0.format", "Optimize module (-O2)");
    editor.send_request("workspace/executeCommand", action["command"].clone());
    editor.close_input();
    assert_eq!(editor.exit_status(), Some(1));
}

#[test]
fn a_client_that_never_reads_and_then_vanishes_leaves_no_server() {
    let mut server = Command::new(irlsp_path()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // The answer repeats the id, and so fills the backlog. A few more messages follow than are then taken.
    let request = json!({ "jsonrpc": "2.0", "id": "x".repeat(17 << 20), "method": "none" });
    let messages = framed(&request.to_string()) + &framed(r#"{"jsonrpc":"2.0","method":"$/none"}"#).repeat(10_020);
    server.stdin.take().unwrap().write_all(messages.as_bytes()).unwrap();
    server.stdout = None;
    assert_eq!(server.wait().unwrap().code(), Some(1));
}

#[test]
fn every_request_survives_every_position_in_broken_text() {
    let mut random = fastrand::Rng::with_seed(9);
    let methods = [
        "hover",
        "definition",
        "declaration",
        "references",
        "documentHighlight",
        "completion",
        "signatureHelp",
        "prepareRename",
        "rename",
        "prepareCallHierarchy",
        "codeAction",
        "inlayHint",
        "semanticTokens/range",
        "selectionRange",
        "rangeFormatting",
        "documentSymbol",
        "foldingRange",
        "codeLens",
    ];
    let heads =
        ["", "; RUN: opt | FileCheck %s\n; CHECK: [[A:é]] {{\n", "; *** IR Dump After A on steps ***\n", "\u{feff}"];
    let mut editor = Editor::start(modern());
    for round in 0..40 {
        let head = heads[round % heads.len()];
        let [start, end] = [random.usize(..COLLATZ.len() / 2), random.usize(COLLATZ.len() / 2..COLLATZ.len())];
        editor.open(&[head, &COLLATZ[start..end], "\n", head, &COLLATZ[..end], "😀"].concat());
        for method in methods.repeat(3) {
            let [position, other] =
                [(); 2].map(|()| json!({ "line": random.u32(..90), "character": random.u32(..30) }));
            let params = json!({
                "position": position, "positions": [position], "range": { "start": position, "end": other }, "newName": "n",
                "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
                "options": { "tabSize": 2, "insertSpaces": true },
            });
            let refusal = editor.ask(&format!("textDocument/{method}"), params.clone()).err();
            assert!(refusal.as_ref().is_none_or(|error| error["code"] == -32803), "{method} {params}: {refusal:?}");
        }
    }
}

#[test]
fn symbol_searches_do_not_lock_up_an_analysis() {
    let text: String = (0..100).map(|index| COLLATZ.replace('@', &format!("@n{index}."))).collect();
    let mut editor = Editor::start_with(modern(), |server| _ = server.env("RAYON_NUM_THREADS", "8"));
    for _ in 0..3 {
        editor.open(&text);
        let ids = [(); 20].map(|()| editor.send_request("workspace/symbol", json!({ "query": "n99.steps" })));
        assert_eq!(editor.reply(ids[19]).unwrap()[0]["name"], "@n99.steps");
    }
}

#[test]
fn a_document_that_is_opened_again_keeps_its_errors() {
    let text = (0..300).map(|index| COLLATZ.replace('@', &format!("@n{index}."))).collect::<String>() + "oops";
    let mut editor = Editor::with(&text);
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri } }));
    editor.version = 7;
    editor.open("oops");
    let next = |editor: &mut Editor| editor.expect("textDocument/publishDiagnostics")["version"].take();
    while next(&mut editor) != 7 {}
    editor.send_change([0, 0, 0, 0], " ");
    assert_eq!(next(&mut editor), 8);
}

#[test]
fn a_change_is_applied_or_the_user_is_told() {
    let mut editor = Editor::with("oops");
    editor.send_change([0, 0, 0, (1 << 53) - 1], "");
    assert_eq!(editor.errors(), [] as [Value; 0]);
    editor.notify("textDocument/didChange", json!({ "textDocument": { "uri": editor.uri }, "contentChanges": 5 }));
    assert!(editor.expect("window/showMessage")["message"].as_str().unwrap().contains("open it again"));
    assert!(editor.ask("textDocument/documentSymbol", json!({})).is_err());
}

#[test]
fn a_client_gets_only_what_it_declares_and_its_own_uris() {
    let mut editor = Editor::start(json!({ "capabilities": {} }));
    assert_eq!(
        (&editor.capabilities["codeActionProvider"], &editor.capabilities["renameProvider"]),
        (&json!(true), &json!(true))
    );
    editor.uri = "file:/no where/./a.ll".to_owned();
    editor.open("define void @f() {\n  %x = add i8 1, 2\n  ret void\n}\n");
    let unused = editor.diagnostics().remove(0);
    assert!(unused["code"] == "unused-value" && unused.get("tags").is_none(), "{unused}");
    let hover = editor.ask_at("textDocument/hover", "%|x", json!({})).unwrap()["contents"].take();
    assert!(
        hover["kind"] == "plaintext" && hover["value"].as_str().unwrap().starts_with("%x = add i8 1, 2\n"),
        "{hover}"
    );
    editor.rename("%|x", "y");
    assert!(editor.text.contains("%y = add"));
    assert_eq!(editor.request("$/unheardOf", json!({})).unwrap_err()["code"], -32601);
}

#[test]
fn more_requests_than_may_run_at_once_are_all_answered() {
    let mut editor = Editor::with(COLLATZ);
    let params = json!({ "textDocument": { "uri": editor.uri } });
    let ids: Vec<u64> = (0..300).map(|_| editor.send_request("textDocument/documentSymbol", params.clone())).collect();
    assert!(ids.into_iter().all(|id| editor.reply(id).is_ok()));
}
