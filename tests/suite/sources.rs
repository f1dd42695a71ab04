//! From debug locations to source files, and back.

use harness::{Editor, Scratch, file_uri, modern};
use serde_json::{Value, json};

const MODULE: &str = r#"define i32 @outer(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !9, !DIExpression(), !7)
    #dbg_value(i32 0, !9, !DIExpression(), !7)
  %square = mul i32 %x, %x, !dbg !6
  %sum = add i32 %square, 1, !dbg !8
  ret i32 %sum, !dbg !8
}

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "src/main (1).c", directory: "/build/elsewhere")
!2 = !DIFile(filename: "/build/elsewhere/include/square.h", directory: "")
!3 = distinct !DISubprogram(name: "outer", file: !1, line: 2, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "square", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 1, column: 30, scope: !4, inlinedAt: !7)
!7 = distinct !DILocation(line: 3, column: 11, scope: !3)
!8 = !DILocation(line: 4, column: 3, scope: !3)
!9 = !DILocalVariable(name: "x", scope: !3)
"#;

fn project() -> (Scratch, [String; 2]) {
    let scratch = Scratch::default();
    scratch.write("irlsp.toml", "[source.remap]\n\"/build/elsewhere\" = \"Checkout\"\n");
    scratch.write("out/a.ll", MODULE);
    let files = ["Checkout/include/square.h", "Checkout/src/main (1).c"].map(|name| file_uri(&scratch.write(name, "")));
    (scratch, files)
}

#[test]
fn each_frame_of_the_inline_stack_links_to_its_remapped_line() {
    let (scratch, [header, main]) = project();
    let mut editor = Editor::with_file(&scratch.path("out/a.ll"), json!({}));
    let hover = editor.hover("!d|bg !6");
    let stack = format!(
        "[`/build/elsewhere/include/square.h:1:30`](<{header}#L1,30>) in `square`  \ninlined at [`src/main (1).c:3:11`](<{main}#L3,11>) in `outer`"
    );
    assert!(hover.contains(&stack), "{hover}");
    let frames = editor.ask_at("textDocument/declaration", "%square =", json!({})).unwrap();
    assert_eq!(
        (&frames[1]["uri"], &frames[1]["range"]["start"]),
        (&json!(main), &json!({ "line": 2, "character": 10 }))
    );
}

#[test]
fn a_functions_first_line_leads_to_its_first_line_in_the_source() {
    let (scratch, [_, main]) = project();
    let mut editor = Editor::with_file(&scratch.path("out/a.ll"), json!({}));
    let frames = editor.ask_at("textDocument/declaration", "define", json!({})).unwrap();
    assert_eq!((&frames[0]["uri"], &frames[0]["range"]["start"]["line"]), (&json!(main), &json!(1)));
}

#[test]
fn a_file_that_is_not_here_is_named_and_not_linked() {
    let mut editor = Editor::with(MODULE);
    let hover = editor.hover("!dbg !|8");
    assert!(hover.ends_with("\n`src/main (1).c:4:3` in `outer`"), "{hover}");
    let refusal = editor.ask_at("textDocument/declaration", "%sum =", json!({})).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("source.remap"));
}

#[cfg(unix)]
#[test]
fn rusts_own_paths_lead_to_the_installed_sources() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::default();
    let rustc = scratch.write("bin/rustc", format!("#!/bin/sh\necho '{}'\n", scratch.path("toolchain").display()));
    std::fs::set_permissions(rustc, std::fs::Permissions::from_mode(0o755)).unwrap();
    let installed = scratch.write("toolchain/lib/rustlib/src/rust/library/core/src/num.rs", "");
    let mut editor = Editor::start_with(modern(), |server| _ = server.env("PATH", scratch.path("bin")));
    editor.open(&MODULE.replace("/build/elsewhere/include/square.h", "/rustc/0123abcd/library/core/src/num.rs"));
    let frames = editor.ask_at("textDocument/declaration", "%square =", json!({})).unwrap();
    assert_eq!(frames[0]["uri"], file_uri(&installed));
}

#[test]
fn a_source_line_leads_to_its_code_in_open_and_in_closed_files() {
    let (scratch, [header, main]) = project();
    let mut initialize = modern();
    initialize["rootUri"] = json!(file_uri(&scratch.path("")));
    for mut editor in [Editor::with_file(&scratch.path("out/a.ll"), json!({})), Editor::start(initialize)] {
        let mut find = |uri: &str, line: u32| {
            let found = editor.request("irlsp/findSourceLine", json!({ "uri": uri, "line": line })).unwrap();
            let place = |place: &Value| json!([place["location"]["range"]["start"]["line"], place["inlined"]]);
            found["places"].as_array().unwrap().iter().map(place).collect::<Value>()
        };
        assert_eq!(find(&header, 0), json!([[3, true]]));
        assert_eq!(find(&main, 2), json!([[3, false]]));
        assert_eq!(find(&main, 3), json!([[4, false]]));
        assert_eq!(find(&main, 1), json!([[0, false]]), "the line that names the function");
        assert_eq!(find(&main, 0), json!([]));
    }
}

#[test]
fn debug_records_and_the_metadata_at_the_end_fold() {
    let folds = Editor::with(MODULE).folds();
    assert!(folds.contains(&(1, 2)) && folds.contains(&(8, 17)), "{folds:?}");
}
