//! Files with `RUN` lines.

use harness::{Editor, Scratch, irlsp, optional_tool};
use serde_json::{Value, json};

const TEST: &str = r#"; RUN: opt -S -passes=loop-simplify < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,SIMPLE
; RUN: opt -S %s | FileCheck %s -check-prefix PLAIN

; CHECK-LABEL: @count(
; CHECK: loop.preheader:
; CHECK: br label %loop{{$}}
; SIMPLE: [[I:%.*]] = phi i32 [ [[NEXT:%.*]], %loop ], [ 0, %loop.preheader ]
; SIMPLE-NEXT: [[NEXT]] = add i32 [[I]], 1
; CHECK: loop.end:
; PLAIN: define i32 @count(
; PLAIN: [[I:%.*]] = phi
define i32 @count(i1 %c) {
entry:
  br i1 %c, label %loop, label %loop.end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %loop.end
loop.end:
  %two = add i32 1, 1
  ret i32 %two
}

; CHECK-LABEL: @count2(
; CHECK: loop:
; CHECK: call i32 @count(
define void @count2() {
loop:
  call i32 @count(i1 true)
  ret void
}
"#;

fn open(text: &str, settings: Value) -> (Editor, Scratch) {
    let scratch = Scratch::default();
    (Editor::with_file(&scratch.write("a test.ll", text), settings), scratch)
}

fn trusted(text: &str) -> (Editor, Scratch) {
    open(text, json!({ "llvm": { "trusted": true } }))
}

#[test]
fn a_pass_opens_as_a_diff_and_hints_are_off_until_asked_for() {
    let mut editor = Editor::with(TEST);
    assert_eq!(editor.hint_labels(), [""; 0]);
    assert_eq!(editor.ask_at("irlsp/runPass", "%two =", json!({ "pass": "ccp" })).unwrap()["readOnly"], true);
    let action = editor.action("%two =", "(ccp)");
    assert!(action.get("edit").is_none() && action.get("data").is_none());
    editor.request("workspace/executeCommand", action["command"].clone()).unwrap();
    let shown = editor.expect("window/showDocument");
    let diff = std::fs::read_to_string(shown["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).unwrap();
    assert!(diff.contains("-  ret i32 %two\n+  ret i32 2\n"), "{diff}");

    let (mut editor, _scratch) = open(TEST, json!({ "tests": { "applyPasses": true, "emitOrder": true } }));
    assert!(!editor.hint_labels().is_empty());
    editor.run_action("%two =", "(ccp)");
    assert!(editor.text.contains("ret i32 2"));
}

#[test]
fn a_rename_reaches_the_check_lines_of_its_own_function() {
    let (mut editor, _scratch) = trusted(TEST);
    editor.rename("define i32 @co|unt(i1", "tally");
    editor.rename("\nlo|op:\n  %i", "again");
    let checks: Vec<&str> = editor.text.lines().filter(|line| line.starts_with(';')).skip(3).collect();
    let expected = "; CHECK-LABEL: @tally(
; CHECK: again.preheader:
; CHECK: br label %again{{$}}
; SIMPLE: [[I:%.*]] = phi i32 [ [[NEXT:%.*]], %again ], [ 0, %again.preheader ]
; SIMPLE-NEXT: [[NEXT]] = add i32 [[I]], 1
; CHECK: loop.end:
; PLAIN: define i32 @tally(
; PLAIN: [[I:%.*]] = phi
; CHECK-LABEL: @count2(
; CHECK: loop:
; CHECK: call i32 @tally(";
    assert_eq!(checks.join("\n"), expected);
    if optional_tool("FileCheck-22").is_some() {
        assert_eq!(editor.command_at("runLine", "RUN: opt", json!({})).unwrap()["passed"], true);
    }
}

#[test]
fn in_assembly_a_function_is_renamed_and_a_mnemonic_is_not() {
    let checks =
        "; RUN: llc < %s | FileCheck %s\n; CHECK-LABEL: test:\n; CHECK: test eax, eax\n; CHECK: call test@PLT\n";
    let mut editor = Editor::with(&format!("{checks}define void @test() {{\n  ret void\n}}\n"));
    editor.rename("void @te|st", "probe");
    assert!(
        editor.text.contains("LABEL: probe:\n; CHECK: test eax, eax\n; CHECK: call probe@PLT\n"),
        "{}",
        editor.text
    );
}

#[test]
fn a_rename_leaves_what_only_looks_like_the_name() {
    let body = |name: &str, check: &str| format!("define i32 @{name}(i32 %edi) {{\n{check}  ret i32 %edi\n}}\n");
    let (w, g) = (body("w", ""), body("g", ""));
    for (tool, text, marked, expected) in [
        ("llc", format!("; CHECK: movl %edi, %eax\n{w}"), "(i32 %e|di", "movl %edi"),
        ("llc", format!("; CHECK: adrp w8, w\n{w}"), "i32 @|w", "adrp w8, new"),
        ("opt", format!("; CHECK-NOT: call @w3\n; CHECK: 'w' (w=5)\n{w}"), "i32 @|w", "@w3\n; CHECK: 'new' (w=5)"),
        ("opt", format!("%edi = type {{}}\n; CHECK: %edi = type\n{w}"), "(i32 %e|di", "CHECK: %edi = type"),
        ("opt", format!("; CHECK: define i32 @w(\n{w}{}", body("g", "; CHECK: %edi\n")), "@w(i32 %e|di", "CHECK: %edi"),
        (
            "opt",
            format!("{w}; CHECK: %edi\n{g}; CHECK: %edi\n"),
            "@g(i32 %e|di",
            "%edi\ndefine i32 @g(i32 %new) {\n  ret i32 %new\n}\n; CHECK: %new",
        ),
    ] {
        let mut editor = Editor::with(&format!("; RUN: {tool} < %s | FileCheck %s\n{text}"));
        editor.rename(marked, "new");
        assert!(editor.text.contains(expected), "{}", editor.text);
    }
}

#[test]
fn a_variable_is_not_renamed_to_one_that_it_would_hide() {
    let mut editor = Editor::with("; RUN: FileCheck %s\n; CHECK: [[A:a]] [[B:b]]\n; CHECK: [[B]] [[A]]\n");
    assert!(editor.ask_at("textDocument/rename", "[[|B:", json!({ "newName": "A" })).is_err());
}

#[test]
fn a_variable_has_the_definition_that_its_own_run_sees() {
    let mut editor = Editor::with(TEST);
    let definition = editor.ask_at("textDocument/definition", "i32 [[|I]], 1", json!({})).unwrap();
    assert_eq!(definition[0]["range"]["start"], editor.position("SIMPLE: [[|I:"));
    let context = json!({ "context": { "includeDeclaration": true } });
    let references = editor.ask_at("textDocument/references", "SIMPLE: [[|I:", context).unwrap();
    assert_eq!(references.as_array().unwrap().len(), 2);
    editor.rename("[[NE|XT]] =", "STEP");
    assert!(editor.text.contains("[[STEP:%.*]], %loop ]") && editor.text.contains("SIMPLE-NEXT: [[STEP]] ="));
}

#[test]
fn check_lines_fold_and_are_highlighted() {
    let mut editor = Editor::with(TEST);
    assert!(
        [(0, 2), (4, 6), (7, 8), (10, 11)].iter().all(|fold| editor.folds().contains(fold)),
        "{:?}",
        editor.folds()
    );
    let range = json!({ "start": editor.position("; SIMPLE:"), "end": editor.position("; SIMPLE: [[I:%.*]]|") });
    let tokens = editor.ask("textDocument/semanticTokens/range", json!({ "range": range })).unwrap();
    let legend = &editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let classes: Vec<_> = tokens["data"]
        .as_array()
        .unwrap()
        .chunks(5)
        .map(|token| &legend[token[3].as_u64().unwrap() as usize])
        .collect();
    assert_eq!(classes, ["comment", "keyword", "comment", "variable", "comment", "regexp", "comment"]);
}

#[test]
fn what_filecheck_would_pass_over_gets_a_warning() {
    let warning = |comment: &str| {
        let text = format!("; RUN: opt -S %s | FileCheck %s --check-prefixes=CHECK,A-B,NONE\n; {comment} ret\n");
        let report = irlsp(["--check", "--format", "short", "-"], text).success();
        report.split_once('[').and_then(|(_, rest)| rest.split_once(']')).map(|(code, _)| code.to_owned())
    };
    for comment in ["CHECK-NXET:", "CHECK_NEXT:", "CHECK-next:", "CHECK-NEXT", "CHECK :", "CHEKC:", "A-B-LABLE:"] {
        assert_eq!(warning(comment).as_deref(), Some("misspelt-directive"), "{comment}");
    }
    for comment in ["OTHER-NEXT:", "A-DAG:"] {
        assert_eq!(warning(comment).as_deref(), Some("unknown-prefix"), "{comment}");
    }
    for comment in
        ["NOTE:", "TODO:", "FIXME-NEXT:", "Check that", "CHECK that", "A-B-COUNT-3:", "CHECK{LITERAL}:", "Check:"]
    {
        assert_eq!(warning(comment), None, "{comment}");
    }
}

#[test]
fn a_run_gives_filechecks_failure_on_its_check_line() {
    let Some(_) = optional_tool("FileCheck-22") else { return };
    let (mut editor, _scratch) = trusted(TEST);
    let lenses = editor.ask("textDocument/codeLens", json!({})).unwrap();
    let lenses: Vec<_> = lenses
        .as_array()
        .unwrap()
        .iter()
        .take(4)
        .map(|lens| (&lens["command"]["title"], &lens["range"]["start"]["line"]))
        .collect();
    assert_eq!(json!(lenses), json!([["Run", 0], ["Show output", 0], ["Run", 2], ["Show output", 2]]));
    // The unsaved text is what runs.
    editor.replace("[[I]], 1", "[[I]], 2");
    assert_eq!(editor.errors(), [] as [Value; 0]);
    assert_eq!(editor.command_at("runLine", "FileCheck %s", json!({})).unwrap()["passed"], false);
    let errors = editor.errors();
    assert_eq!(editor.text_at(&errors[0]["range"]), "; SIMPLE-NEXT: [[NEXT]] = add i32 [[I]], 2");
    assert!(errors[0]["message"].as_str().unwrap().contains(r#"with "I" equal to "%i""#), "{}", errors[0]);
    editor.replace("[[I]], 2", "[[I]], 1");
    assert_eq!(editor.errors(), [] as [Value; 0]);
}

#[test]
fn the_output_is_cut_down_to_the_function_at_the_cursor() {
    let Some(_) = optional_tool("llc-22") else { return };
    let (mut editor, _scratch) =
        trusted(&format!("; RUN: llvm-as < %s | llvm-dis | llc -mtriple=x86_64-linux\n{TEST}"));
    let cursor = json!({ "cursor": editor.position("%two =") });
    let output = editor.ask_at("irlsp/runOutput", "RUN: opt", cursor.clone()).unwrap();
    let text = output["text"].as_str().unwrap();
    assert!(
        text.starts_with("define i32 @count(") && text.contains("loop.preheader:") && text.ends_with('}'),
        "{text}"
    );
    let output = editor.ask_at("irlsp/runOutput", "RUN: llvm-as", cursor).unwrap();
    let text = output["text"].as_str().unwrap();
    assert!(output["language"] == "assembly" && text.starts_with("count:") && !text.contains("count2"), "{text}");
}

#[test]
fn a_failure_that_not_expects_passes_and_another_is_shown_on_its_line() {
    let Some(_) = optional_tool("FileCheck-22") else { return };
    let (mut editor, _scratch) = trusted(
        "; RUN: not llvm-as %s -o /dev/null 2>&1 | FileCheck %s\n; RUN: opt -passes=nothing %s\n; CHECK: error: expected\noops\n",
    );
    assert_eq!(editor.command_at("runLine", "RUN: not", json!({})).unwrap()["passed"], true);
    assert_eq!(editor.command_at("runLine", "RUN: opt", json!({})).unwrap()["passed"], false);
    let failure = std::iter::repeat_with(|| editor.errors()).flatten().find(|error| error["source"] == "RUN").unwrap();
    assert_eq!(failure["range"]["start"]["line"], 1);
    let (mut editor, _scratch) = trusted("; RUN: not --crash opt -passes=nothing %s\n");
    assert_eq!(editor.command_at("runLine", "RUN: not", json!({})).unwrap()["passed"], false);
}

#[test]
fn a_line_that_needs_more_is_left_to_lit() {
    for (line, why) in [
        ("opt %s -o %t/../../out", "writes a file"),
        ("opt -S %s > %T.ll", "writes a file"),
        ("echo a > %target.txt", "writes a file"),
        ("echo -e 'a\\nb'", "runs `echo` with"),
        ("rm -r %S", "runs `rm` with"),
        ("split-file %s %S", "runs `split-file` with"),
        ("opt -S %s > out.ll", "writes a file"),
        ("llc %s", "writes a file"),
        ("opt -S %s -pass-remarks-output=remarks", "write a file"),
        ("opt -S %s -info-output-file %S/report", "write a file"),
        ("opt -S %s -passes=dot-cfg", "write a file"),
        ("opt %s -passes insert-gcov-profiling", "write a file"),
        ("llc -mattr -disable-output %S/other.ll", "write beside"),
        ("opt -print-changed=diff %s", "starts a program"),
        ("opt -load-pass-plugin=lib.so %s", "loads a plugin"),
        ("opt --load lib.so %s", "loads a plugin"),
        ("opt -exec-on-ir-change=tool %s", "starts a program"),
        ("opt @options %s", "takes its options"),
        ("opt -S %s | grep ret", "runs `grep`"),
        ("./opt -S %s", "runs `./opt`"),
        ("opt -S %s & opt -S %s", "needs a shell"),
        ("%if shell %{ opt %s %}", "depends on `shell`"),
        ("opt %loadbye -S %s", "configuration"),
        ("opt -S %s \\\n;   | FileCheck %s", "no `RUN` line to continue it"),
    ] {
        let (mut editor, _scratch) = trusted(&format!("; RUN: {line}\n"));
        let refusal = editor.command_at("runLine", "RUN", json!({})).unwrap_err();
        let message = refusal["message"].as_str().unwrap();
        assert!(message.contains(why) && message.contains("`lit`"), "{line}: {message}");
    }
}

#[test]
fn nothing_runs_without_trust_which_a_project_cannot_grant_itself() {
    let (mut editor, _scratch) = open(TEST, json!({ "llvm": { "trusted": false } }));
    assert!(editor.command_at("runLine", "RUN", json!({})).unwrap_err()["message"].as_str().unwrap().contains("trust"));

    let scratch = Scratch::default();
    scratch.write("irlsp.toml", "llvm.trusted = true");
    let mut editor = Editor::with_file(&scratch.write("a.ll", TEST), json!({}));
    let place = json!({ "textDocument": { "uri": editor.uri }, "position": editor.position("RUN") });
    let id = editor.send_request("irlsp/runOutput", place);
    let question = editor.wait_for(|message| message["method"] == "window/showMessageRequest");
    editor.send_body(&json!({ "jsonrpc": "2.0", "id": question["id"], "result": null }).to_string());
    assert!(editor.reply(id).unwrap_err()["message"].as_str().unwrap().contains("trust"));
}

fn verdict(text: &str, marked: &str) -> Value {
    trusted(text).0.command_at("runLine", marked, json!({})).unwrap()["verdict"].take()
}

const FUNCTION: &str = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}\n";

#[test]
fn a_run_line_counts_wherever_lit_finds_it_until_the_end_marker() {
    let script = "; RUN: opt -S %s | FileCheck %s\n; FIXME-RUN: opt -S %s | FileCheck %s --check-prefix=B\n\
                  ; END.\n; RUN: opt -S %s\n; CHECK: ret\n; B-LABEL: @f(\n";
    let mut editor = Editor::with(&format!("{script}{FUNCTION}"));
    assert_eq!(editor.diagnostics(), [] as [Value; 0]);
    let lenses = editor.ask("textDocument/codeLens", json!({})).unwrap();
    let runs = lenses.as_array().unwrap().iter().filter(|lens| lens["command"]["title"] == "Run");
    assert_eq!(runs.map(|lens| &lens["range"]["start"]["line"]).collect::<Vec<_>>(), [0, 1]);
    let mut plain = Editor::with("@s = constant [6 x i8] c\"; RUN:\"\n");
    assert_eq!(plain.ask("irlsp/documentKind", json!({})).unwrap()["kind"], "module");
}

#[test]
fn substitutions_and_temporary_files_work_as_in_lit() {
    let Some(_) = optional_tool("FileCheck-22") else { return };
    for (script, expected) in [
        ("RUN: opt -S %/s | FileCheck %/s", "passed"),
        ("RUN: opt -S %s -o %t.ll\n; RUN: FileCheck --input-file=%t.ll %s", "passed"),
        ("RUN: rm -rf %t && mkdir -p %t\n; RUN: opt -S < %s > %t/a; diff %t/a %t/a && FileCheck %s < %t/a", "passed"),
        ("RUN: opt -S %s -passes=instcombine > %t\n; RUN: FileCheck %s < %t", "failed"),
        ("RUN: opt -passes=nothing %s || echo mul | FileCheck %s", "passed"),
        ("RUN: opt -passes=nothing %s && echo mul | FileCheck %s", "failed"),
        (
            "DEFINE: %{pass} = instcombine\n; DEFINE: %{opt} = opt -S -passes=%{pass}\n; REDEFINE: %{pass} = verify\n; RUN: %{opt} %s | FileCheck %s",
            "passed",
        ),
        ("RUN: echo %(line+1) | FileCheck %s --check-prefix=AT\n; AT: {{^}}[[#@LINE]]{{$}}", "passed"),
        ("RUN: echo %if system-plan9 %{ add %} %else %{ mul %} | FileCheck %s", "passed"),
    ] {
        let last = script.rsplit("RUN").next().and_then(|line| line.split('|').next()).unwrap();
        assert_eq!(verdict(&format!("; {script}\n; CHECK: mul\n{FUNCTION}"), last), expected, "{script}");
    }
    let split =
        format!("; RUN: split-file %s %t\n; RUN: opt -S %t/a.ll | FileCheck %s\n; CHECK: mul\n;--- a.ll\n{FUNCTION}");
    assert_eq!(verdict(&split, "RUN: opt"), "passed");
    let escaping = trusted(&split.replace("--- a.ll", "--- ../a.ll")).0.command_at("runLine", "RUN: opt", json!({}));
    assert!(escaping.unwrap_err()["message"].as_str().unwrap().contains("out of its folder"));
}

#[test]
fn conditions_skip_a_test_or_expect_its_failure() {
    let Some(_) = optional_tool("FileCheck-22") else { return };
    for (condition, check, expected) in [
        ("REQUIRES: x86-registered-target, !system-plan9", "mul", "passed"),
        ("REQUIRES: unheard-of && pdp11-registered-target", "add", "unsupported"),
        ("REQUIRES: unheard-of", "add", "failed"),
        ("UNSUPPORTED: target={{pdp11|.*}}", "add", "unsupported"),
        ("XFAIL: *", "add", "expectedFailure"),
        ("XFAIL: *", "mul", "unexpectedPass"),
        ("XFAIL: system-plan9", "add", "failed"),
    ] {
        let text = format!("; {condition}\n; RUN: opt -S %s | FileCheck %s\n; CHECK: {check}\n{FUNCTION}");
        assert_eq!(verdict(&text, "RUN"), expected, "{condition}");
    }
}

#[test]
fn a_failed_check_starts_with_the_line_that_was_probably_meant() {
    let Some(_) = optional_tool("FileCheck-22") else { return };
    let (mut editor, _scratch) =
        trusted(&format!("; RUN: opt -S %s | FileCheck %s\n; CHECK: %y = mul i32 %x, 3\n{FUNCTION}"));
    editor.command_at("runLine", "RUN", json!({})).unwrap();
    let told = editor.told();
    assert!(told.contains("possible intended match: %y = mul i32 %x, 2") && told.contains("FileCheck 2"), "{told}");
}

#[test]
fn a_variable_is_renamed_with_all_that_filecheck_binds_to_it() {
    let scoped = "FileCheck %s --enable-var-scope";
    for (run, marked, expected) in [
        ("FileCheck %s -DTY=i32", "CHECK: [[|TY]]", "-DNEW=i32\n; CHECK: [[NEW]]"),
        ("FileCheck %s", "CHECK: [[#|N:]]\n; CHECK: [[#N:N+1]] [[#N]]", "[[#NEW:]]\n; CHECK: [[#N:NEW+1]] [[#N]]"),
        (
            "FileCheck %s --check-prefixes=C,A\n; RUN: FileCheck %s --check-prefixes=C,B",
            "A: [[R:a]]\n; B: [[R:b]]\n; C: [[|R]]",
            "A: [[NEW:a]]\n; B: [[NEW:b]]\n; C: [[NEW]]",
        ),
        (scoped, "CHECK: [[|R:a]]\n; CHECK-LABEL: b\n; CHECK: [[R]]", "[[NEW:a]]\n; CHECK-LABEL: b\n; CHECK: [[R]]"),
        (
            "FileCheck %s",
            "CHECK-NOT: [[R]]\n; see CHECK: [[|R:a]]\n; COM: CHECK: [[R]]",
            "[[NEW]]\n; see CHECK: [[NEW:a]]\n; COM: CHECK: [[R]]",
        ),
    ] {
        let mut editor = Editor::with(&format!("; RUN: {run}\n; {}\n", marked.replace('|', "")));
        editor.rename(marked, "NEW");
        assert!(editor.text.contains(expected), "{}", editor.text);
    }
}

#[test]
fn a_word_of_the_language_is_not_taken_for_a_function() {
    let function = "define i1 @oeq(float %x) {\n  %same = fcmp oeq float %x, %x\n  ret i1 %same\n}\n";
    let checks = "; RUN: opt -S %s -filter-print-funcs=oeq | FileCheck %s\n; CHECK-LABEL: @oeq(\n; CHECK: [[S:%.*]] = fcmp oeq float\n";
    let mut editor = Editor::with(&format!("{checks}{function}"));
    editor.rename("i1 @|oeq", "same");
    assert!(editor.text.contains("LABEL: @same(\n; CHECK: [[S:%.*]] = fcmp oeq float"), "{}", editor.text);
    assert!(editor.told().contains("could not follow the name for certain on line 1."));
}

#[test]
fn an_inlined_name_goes_with_the_callees_value() {
    let text = "; RUN: opt -S -passes=inline %s | FileCheck %s\ndefine i32 @inner(i32 %a) {\n  %v = add i32 %a, 1\n  ret i32 %v\n}\n\
                define i32 @outer(i32 %b) {\n; CHECK: %v = mul\n; CHECK: %v.i = add\n  %v = mul i32 %b, 2\n  \
                %r = call i32 @inner(i32 %v)\n  ret i32 %r\n}\n";
    for (marked, expected) in
        [("%|v = add", "%v = mul\n; CHECK: %w.i = add"), ("  %|v = mul", "%w = mul\n; CHECK: %v.i = add")]
    {
        let mut editor = Editor::with(text);
        editor.rename(marked, "w");
        assert!(editor.text.contains(expected), "{}", editor.text);
    }
}

#[test]
fn a_check_line_that_cannot_match_gets_a_warning() {
    for (lines, expected) in [
        ("CHECK-LABEL: @dubble(", "check-pattern"),
        ("CHECK: [[R:%.*]] = mul\n; CHECK: ret i32 [[RR]]", "check-pattern"),
        ("CHECK: [[R:%.*] = mul", "check-pattern"),
        ("CHECK: {{.* = mul", "check-pattern"),
        ("CHECK ret i32 %y", "misspelt-directive"),
        ("CHECK [[Y:%.*]] = mul", "misspelt-directive"),
        ("CHECK-LABEL: @double.cold(\n; CHECK: [[#@LINE]] [[GIVEN]]\n; CHECK call is gone", ""),
    ] {
        let text =
            format!("; RUN: opt -S %s | FileCheck %s -DGIVEN=1\n; {lines}\n{}", FUNCTION.replace("@f", "@double"));
        let found = Editor::with(&text).diagnostics();
        assert_eq!(found.iter().map(|one| one["code"].as_str().unwrap()).collect::<String>(), expected, "{lines}");
    }
}

#[test]
fn a_test_that_lit_passes_gets_no_warning() {
    let run = "RUN: opt -S %s | FileCheck %s";
    for script in [
        format!("{run}\n; CHECK: define\n; CHECK-NOT: sub [[B]]\n; CHECK-DAG: mul\n; CHECK-DAG: ret [[B:i32]]"),
        format!("{run}\n; CHECK: i[[#N\t:]]\n; CHECK: i[[#max (N, 1)]]"),
        format!("{run}\n; CHECK: define\n; CHECK-NOT{{ LITERAL }}: [[A]]"),
        format!("{run} --DA=ret -D\"B=i32\"\n; CHECK: [[A]] [[B]]"),
        format!("DEFINE: %{{v}} = TY=i32\n; {run} -D%{{v}}\n; CHECK: ret [[TY]]"),
        format!("RUN: export FILECHECK_OPTS=-DA=ret\n; {run}\n; CHECK: [[A]]"),
        "RUN: echo 'CHECK: ret' > %t\n; RUN: FileCheck %t < %s\n; RUN: FileCheck %t --input-file %s\n; CHECK: [[A]] {{"
            .into(),
        "RUN: sed s/alpha/alphb/ %s | opt -S | FileCheck %s\n; CHECK-LABEL: @alphb(".into(),
        "RUN: opt -S %s | not FileCheck %s\n; CHECK-LABEL: @alphb(".into(),
    ] {
        let text = format!("; {script}\n{}", FUNCTION.replace("@f", "@alpha"));
        assert_eq!(Editor::with(&text).diagnostics(), [] as [Value; 0], "{script}");
    }
}

#[test]
fn a_rename_names_the_lines_that_it_leaves_behind() {
    for (script, marked, new, line) in [
        ("-D#A=32 -D#B=A+A\n; CHECK: i[[#A]]", "[[#|A", "W", 1),
        ("-DT=i32 --implicit-check-not='sub [[T]]'\n; CHECK: ret [[T]]", "ret [[|T", "U", 1),
        ("-DT=i32 && FileCheck %s -DT=i8\n; CHECK: ret [[T]]", "ret [[|T", "U", 1),
        ("--check-prefixes=CHECK,%arch\n; CHECK: [[T:i32]]\n; X86: ret [[T]]", "[[|T:", "U", 3),
        ("--check-prefixes=CHECK,%arch\n; X86: ret i32 %y", "%|y =", "z", 2),
        ("\n; CHECK: ret i32 %y", "%|y =", "a$b", 2),
    ] {
        let mut editor = Editor::with(&format!("; RUN: opt -S %s | FileCheck %s {script}\n{FUNCTION}"));
        editor.rename(marked, new);
        assert!(editor.told().contains(&format!("on line {line}.")), "{script}");
    }
}

#[test]
fn a_mended_directive_stays_literal() {
    for wrong in ["CHECK-NXET{LITERAL}:", "CHECK-NEXT{LITERAL}"] {
        let mut editor = Editor::with(&format!("; RUN: FileCheck %s\n; CHECK: a\n; {wrong} [[b]]\n"));
        editor.run_action(wrong, "Change to");
        assert!(editor.text.ends_with("; CHECK-NEXT{LITERAL}: [[b]]\n"), "{}", editor.text);
    }
}
