//! The logs of `-print-after-all`, `-print-before-all` and `-print-changed`.

use harness::{Editor, optional_tool, run};
use serde_json::{Value, json};

const LOG: &str = "a.c:1:1: warning: something [-Wsomething]
; *** IR Dump After First on f ***
define i32 @f(i32 %0) #0 {
  br label %2

2:
  %3 = phi i32 [ 0, %1 ], [ %5, %2 ]
  %4 = mul i32 %0, 7, !dbg !5
  %5 = add i32 %3, %4
  %6 = icmp ult i32 %5, 99
  br i1 %6, label %2, label %7

7:
  %8 = add i32 %5, 0
  ret i32 %8
}
; *** IR Dump After Idle on loop %<unnamed loop> in function f ***

; Preheader:
  br label %2

; Loop:
2:
  %3 = phi i32 [ 0, %1 ], [ %5, %2 ]
  %4 = mul i32 %0, 7, !dbg !9
  %5 = add i32 %3, %4
  %6 = icmp ult i32 %5, 99
  br i1 %6, label %2, label %7
; *** IR Dump After Widen on loop %<unnamed loop> in function f ***

; Preheader:
  br label %2

; Loop:
2:
  %3 = phi i32 [ 0, %1 ], [ %6, %2 ]
  %4 = mul i32 %0, 7, !dbg !9
  %5 = freeze i32 %4
  %6 = add i32 %3, %5
  %7 = icmp ult i32 %6, 99
  br i1 %7, label %2, label %8
; *** IR Dump After Quiet on f ***
define i32 @f(i32 %0) #1 {
  br label %2

2:
  %3 = phi i32 [ 0, %1 ], [ %6, %2 ]
  %4 = mul i32 %0, 7, !dbg !5
  %5 = freeze i32 %4
  %6 = add i32 %3, %5
  %7 = icmp ult i32 %6, 99
  br i1 %7, label %2, label %8

8:
  %9 = add i32 %6, 0
  ret i32 %9
}
*** IR Dump After Tidy up (tidy) ***
define i32 @f(i32 %0) #1 {
  br label %2

2:
  %3 = phi i32 [ 0, %1 ], [ %6, %2 ]
  %4 = mul i32 %0, 7, !dbg !5
  %5 = freeze i32 %4
  %6 = add i32 %3, %5
  %7 = icmp ult i32 %6, 99
  br i1 %7, label %2, label %8

8:
  ret i32 %6
}
# *** IR Dump After Select (isel) ***:
# Machine code for function f: IsSSA
bb.0:
  RET 0, $eax
1 warning generated.
";

fn changes(editor: &mut Editor) -> Vec<(String, Value)> {
    let log = editor.ask("irlsp/passLog", json!({})).unwrap();
    let step = |step: &Value| (step["pass"].as_str().unwrap().to_owned(), step["changed"].clone());
    log["steps"].as_array().unwrap().iter().map(step).collect()
}

#[test]
fn each_dump_has_its_own_navigation_and_no_false_errors() {
    for text in [LOG.to_owned(), LOG.replace('\n', "\r\n")] {
        assert_eq!(Editor::with(&text).diagnostics(), [] as [Value; 0]);
    }
    let mut editor = Editor::with(LOG);
    assert_eq!(editor.ask("irlsp/documentKind", json!({})).unwrap()["kind"], "log");
    let found = editor.ask_at("textDocument/definition", "%3, %|5\n  %7", json!({})).unwrap();
    assert_eq!(found[0]["range"]["start"], editor.position("%5 = freeze"));
    assert!(editor.ask_at("irlsp/nativePreview", "ret i32 %9", json!({})).is_ok());
    editor.replace("ret i32 %9", "ret i32 %19");
    assert_eq!(editor.errors().iter().map(|error| editor.text_at(&error["range"])).collect::<Vec<_>>(), ["%19"]);
}

#[test]
fn the_outline_marks_the_passes_that_changed_something() {
    let mut editor = Editor::with(LOG);
    let symbols = editor.ask("textDocument/documentSymbol", json!({})).unwrap();
    let names: Vec<_> = symbols.as_array().unwrap().iter().map(|symbol| symbol["name"].as_str().unwrap()).collect();
    let in_loop = "on loop %<unnamed loop> in function f";
    assert_eq!(
        names,
        [
            "First on f",
            &format!("Idle {in_loop}"),
            &format!("● Widen {in_loop}"),
            "Quiet on f",
            "● Tidy up (tidy)",
            "Select (isel)"
        ]
    );
    assert_eq!(symbols[0]["children"][0]["name"], "@f");
    assert!(editor.folds().contains(&(1, 15)));
}

#[test]
fn a_step_shows_what_its_pass_changed() {
    let step = Editor::with(LOG).ask("irlsp/passLogStep", json!({ "index": 2 })).unwrap();
    let [before, after] = ["before", "after"].map(|side| step[side].as_str().unwrap());
    assert!(before.contains("%4 = mul i32 %0, 7, !dbg !_\n  %5 = add"), "{before}");
    assert!(after.contains("!dbg !_\n  %5 = freeze") && !after.contains("ret"), "{after}");
}

#[test]
fn an_aligned_step_hides_the_numbers_that_have_shifted() {
    let aligned = |log: &str, index: usize| {
        let step = Editor::with(log).ask("irlsp/passLogStep", json!({ "index": index })).unwrap();
        ["before", "after"].map(|side| step["aligned"][side].as_str().unwrap().to_owned())
    };
    let [before, after] = aligned(LOG, 2);
    let widened = before.replace("  %5 = add i32 %3, %4", "  %new.5 = freeze i32 %4\n  %5 = add i32 %3, %new.5");
    // The exit is no part of this dump, so nothing says that it is the same block.
    assert_eq!(after, widened.replace("label %7", "label %8"));

    let dump = |pass, attributes, first, [a, b]: [u8; 2]| {
        format!(
            "; *** IR Dump After {pass} on f ***\n; Function Attrs: {attributes}\ndefine i8 @f(i8 %0) #{a} {{\n{first}  \
             switch i8 %0, label %{a} [\n    i8 1, label %{b}\n  ]\n\n{a}:   ; preds = %1\n  ret i8 1, !dbg !{a}\n\n\
             {b}:   ; preds = %1\n  ret i8 2\n}}\n"
        )
    };
    let log = dump("First", "cold", "  %2 = freeze i8 %0\n", [3, 4]) + &dump("Second", "hot", "", [2, 3]);
    let [before, after] = aligned(&log, 1);
    assert!(before.contains("[\n    i8 1, label %4\n  ]\n\n3:\n  ret i8 1, !dbg !_"), "{before}");
    assert_eq!(after, before.replace("  %2 = freeze i8 %0\n", "").replace("cold", "hot"));
}

#[test]
fn a_line_leads_to_the_pass_that_added_or_removed_it() {
    let mut editor = Editor::with(LOG);
    let mut trace =
        |marked, direction| editor.command_at("traceLine", marked, json!({ "direction": direction })).unwrap();
    let last_freeze = "|%5 = freeze i32 %4\n  %6 = add i32 %3, %5\n  %7 = icmp ult i32 %6, 99\n  br i1 %7, label %2, label %8\n\n8:\n  ret";
    assert_eq!(trace(last_freeze, "added")["index"], 2);
    assert_eq!(trace("%8 = add i32 %5, 0", "removed")["index"], 4);
    assert_eq!(trace("%9 = add", "added")["index"], Value::Null);
    assert_eq!(trace("%4 = mul", "removed")["index"], Value::Null);
    assert_eq!(editor.expect("window/showDocument")["selection"]["start"], editor.position("  %5 = freeze"));
}

#[test]
fn lines_that_differ_only_in_their_numbers_are_told_apart() {
    let dump = |pass, body| {
        format!(
            "; *** IR Dump After {pass} on f ***\ndefine void @f(ptr %0, ptr %1, i8 %2, i8 %3) {{\n{body}  ret void\n}}\n"
        )
    };
    let log = [
        dump("First", "  store i8 %2, ptr %0\n  store i8 %3, ptr %1\n  store i8 %3, ptr %0\n"),
        dump("Second", "  store i8 %3, ptr %1\n  store i8 %3, ptr %0\n"),
        dump("Third", "  store i8 %3, ptr %1, align 4\n  store i8 %3, ptr %0\n"),
        dump("Fourth", "  store i8 %3, ptr %0\n"),
    ];
    let mut editor = Editor::with(&log.concat());
    let mut fate =
        |marked| editor.command_at("traceLine", marked, json!({ "direction": "removed" })).unwrap()["message"].clone();
    assert_eq!(fate("store i8 %2, ptr %0"), "This line is removed by Second on f");
    assert_eq!(fate("store i8 %3, ptr %0"), "No pass in the log removes this line");
    assert_eq!(fate("store i8 %3, ptr %1"), "This line is changed by Third on f, and removed by Fourth on f");
}

#[test]
fn a_call_is_followed_through_its_changes_until_it_is_inlined() {
    let dump = |pass, line| {
        format!("; *** IR Dump After {pass} on f ***\ndefine i8 @f(i8 %0) {{\n  %2 = {line}\n  ret i8 %2\n}}\n")
    };
    let log = [
        dump("First", "call i8 @g(i8 %0)"),
        dump("Fast", "call fastcc i8 @g(i8 %0)"),
        dump("Tail", "tail call fastcc i8 @g(i8 %0)"),
        dump("Inliner", "shl i8 %0, 1"),
    ];
    let found =
        Editor::with(&log.concat()).command_at("traceLine", "call i8", json!({ "direction": "removed" })).unwrap();
    assert_eq!(found["message"], "This line is changed by Fast on f, then by Tail on f, and removed by Inliner on f");
    assert_eq!(found["title"], "Inliner on f");
}

#[test]
fn real_logs_of_each_kind_agree_on_what_changed() {
    let log = |flag| {
        let mut opt = optional_tool("opt-22")?;
        let passes = "-passes=function(sroa,instcombine<no-verify-fixpoint>,early-cse,simplifycfg,adce),function(dce)";
        let mut editor = Editor::with(
            &run(opt.args([passes, flag, "-disable-output"]), include_str!("../../examples/collatz.ll")).stderr,
        );
        assert_eq!(editor.errors(), [] as [Value; 0]);
        let changed = changes(&mut editor).into_iter().filter(|(_, changed)| changed == true);
        Some(changed.map(|(pass, _)| pass).collect::<Vec<_>>())
    };
    let Some(truth) = log("-print-changed") else { return };
    assert!(truth.len() > 2);
    assert_eq!(log("-print-before-all").unwrap(), truth);
    // Nothing shows what the first pass started from.
    let later = |passes: &[String]| passes.iter().filter(|pass| *pass != "SROAPass").cloned().collect::<Vec<_>>();
    assert_eq!(later(&log("-print-after-all").unwrap()), later(&truth));
}

#[test]
fn one_heading_hides_no_mistake_and_makes_none() {
    let heading = "; *** IR Dump After SROAPass on f ***\n";
    let [f, h] = [("f", "g"), ("h", "f")]
        .map(|(own, other)| format!("define void @{own}() {{\ncall void @{other}()\nret void\n}}\n"));
    for (text, errors) in [
        (format!("{heading}{f}"), 0),
        (format!("{heading}{f}1 warning generated.\n"), 0),
        (format!("declare void @g()\n{h}{heading}{f}"), 0),
        (format!("{heading}{f}declare void @g()\ndeclar void @k()\n{h}"), 1),
    ] {
        assert_eq!(Editor::with(&text).errors().len(), errors, "{text}");
    }
}

#[test]
fn the_lines_of_print_pass_numbers_are_no_ir() {
    let dump = " Running pass 1 APass on f\n; *** IR Dump After APass on f ***\ndefine void @f() {\n  ret void\n}\n";
    assert_eq!(Editor::with(&dump.repeat(2)).errors(), [] as [Value; 0]);
}

#[test]
fn a_pass_that_only_removes_a_function_has_changed_something() {
    let (head, function) =
        ("; ModuleID = 'a'\nsource_filename = \"a\"\n", "define internal void @f() {\n  ret void\n}\n");
    let mut editor = Editor::with(&format!(
        "; *** IR Dump After First on [module] ***\n{head}{function}; *** IR Dump After Second on f ***\n{function}\
         ; *** IR Dump After Third on [module] ***\n{head}"
    ));
    let last = editor.ask("irlsp/passLog", json!({})).unwrap()["steps"][2].take();
    assert_eq!((&last["changed"], &last["functions"]), (&json!(true), &json!(["f"])));
}
