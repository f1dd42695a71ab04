//! `irlsp diff`, `irlsp bisect` and `irlsp reduce`.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use harness::{Editor, Finished, Scratch, file_uri, irlsp_path, optional_tool};
use serde_json::{Value, json};

const OLD: &str = "\
@.str = private unnamed_addr constant [2 x i8] c\"a\\00\"
declare void @use(ptr) #0
define i32 @f(i32 %x, i1 %c) {
entry:
  %a = add i32 %x, 1
  %b = mul i32 %x, 3
  br i1 %c, label %yes, label %no
yes:
  call void @use(ptr @.str), !tag !0
  br label %end
no:
  %s = sub i32 %a, %b
  br label %end
end:
  %r = phi i32 [ %a, %yes ], [ %s, %no ]
  ret i32 %r
}
attributes #0 = { nounwind cold }
!0 = !{i32 1}
";

/// The same with other names, numbers and orders.
const RENAMED: &str = "\
@.str.7 = private unnamed_addr constant [2 x i8] c\"a\\00\"
declare void @use(ptr) #4
define i32 @f(i32 %0, i1 %1) {
  %3 = add i32 %0, 1 ; a comment
  %4 = mul i32 %0, 3
  br i1 %1, label %9, label %7
5:
  %6 = phi i32 [ %8, %7 ], [ %3, %9 ]
  ret i32 %6
7:
  %8 = sub i32 %3, %4
  br label %5
9:
  call void @use(ptr @.str.7), !tag !5
  br label %5
}
attributes #4 = { cold nounwind }
!5 = !{i32 1}
";

/// Each change as its kind, its old lines and its new ones.
fn changes(finished: &Finished) -> Vec<String> {
    let show = |it: &Value| format!("{} {} {}", it["kind"].as_str().unwrap(), it["oldLines"], it["newLines"]);
    finished.json()["changes"].as_array().unwrap().iter().map(show).collect()
}

fn on_two(command: &str, old: &str, new: &str, more: &[&str]) -> Finished {
    let scratch = Scratch::default();
    scratch.write("old.ll", old);
    scratch.write("new.ll", new);
    scratch.irlsp([command, "old.ll", "new.ll"].iter().chain(more))
}

fn script(scratch: &Scratch, body: &str) -> String {
    let path = scratch.write("test.sh", format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path.to_str().unwrap().to_owned()
}

#[test]
fn diff_sees_through_names_numbers_and_orders() {
    let finished = on_two("diff", OLD, &RENAMED.replace('\n', "\r\n"), &[]);
    assert_eq!((finished.status, &finished.stdout[..]), (Some(0), ""));
}

#[test]
fn diff_names_just_the_lines_that_differ() {
    let edits: [(&str, &str, &[&str]); 7] = [
        ("add i32 %0, 1", "add nsw i32 %0, 1", &["changed [5] [4]"]),
        ("sub i32 %3, %4", "sub i32 %4, %3", &["changed [12] [11]"]),
        ("!{i32 1}", "!{i32 2}", &["changed [9] [14]"]),
        ("{ cold nounwind }", "{ cold }", &["changed [2] [2]"]),
        ("  ret i32 %6", "  call void @use(ptr null)\n  ret i32 %6", &["added [] [9]"]),
        ("  call void @use(ptr @.str.7), !tag !5\n", "", &["removed [9] []"]),
        ("[ %8, %7 ], [ %3, %9 ]", "[ %3, %7 ], [ %3, %9 ]", &["changed [15] [8]"]),
    ];
    for (old, new, expected) in edits {
        let finished = on_two("diff", OLD, &RENAMED.replace(old, new), &["--format", "json"]);
        assert_eq!(changes(&finished), expected, "{new}");
        assert_eq!(finished.status, Some(1));
    }
}

#[test]
fn diff_shows_a_move_as_a_move() {
    let sunk = OLD.replace("  %b = mul i32 %x, 3\n", "").replace("no:\n", "no:\n  %b = mul i32 %x, 3\n");
    assert_eq!(on_two("diff", OLD, &sunk, &[]).stdout, "@f\n      6      11 >   %b = mul i32 %x, 3\n");
    assert_eq!(
        on_two("diff", OLD, &format!("{sunk}define void @g() {{ ret void }}"), &["--function", "g"])
            .stdout
            .matches('@')
            .count(),
        3
    );
}

#[test]
fn diff_refuses_a_file_with_errors() {
    let finished = on_two("diff", OLD, &OLD.replace("%a, %b", "%a, %z"), &[]);
    finished.assert_says(2, "new.ll:12");
}

#[test]
fn diff_says_what_has_changed_behind_a_number() {
    let listed = on_two("diff", OLD, &OLD.replace("!{i32 1}", "!{i32 2}").replace("c\"a", "c\"b"), &[]).stdout;
    assert!(listed.contains("; the content of @.str and !tag differs"), "{listed}");
    assert!(!on_two("diff", OLD, &OLD.replace("add i32", "add nsw i32"), &[]).stdout.contains("content"));
}

#[test]
fn diff_ignores_what_it_is_told_to() {
    let details = [
        ("flags", "add i32", "add nuw nsw i32"),
        ("flags", "  call", "  tail call"),
        ("metadata", ", !tag !0", ""),
        ("attributes", "ptr @.str)", "ptr align 1 dereferenceable(2) @.str) #0"),
    ];
    for (kind, old, new) in details {
        for ignored in ["flags", "metadata", "attributes"] {
            let status = on_two("diff", OLD, &OLD.replace(old, new), &["--ignore", ignored]).status;
            assert_eq!(status, Some(i32::from(ignored != kind)), "{new} with {ignored}");
        }
    }
    let load = "define i8 @f(ptr %p) {\n  %v = load i8, ptr %p, align 1\n  ret i8 %v\n}\n";
    for changed in [load.replace("load", "load volatile"), load.replace("align 1", "align 2")] {
        assert_eq!(on_two("diff", load, &changed, &["--ignore", "flags,metadata,attributes"]).status, Some(1));
    }
}

#[test]
fn diff_knows_the_numbers_that_are_not_written() {
    let written = "define i8 @f(i8 %a, i8 %b) {\n  %d = sub i8 %a, %b\n  br label %end\nend:\n  ret i8 %d\n}\n";
    let implied = "define i8 @f(i8, i8) {\n  sub i8 %0, %1\n  br label %4\n  ret i8 %3\n}\n";
    assert_eq!(on_two("diff", written, implied, &[]).stdout, "");
    let swapped = on_two("diff", implied, &implied.replace("%0, %1", "%1, %0"), &["--format", "json"]);
    assert_eq!(changes(&swapped), ["changed [2] [2]"]);
}

#[test]
fn diff_knows_a_block_address_by_its_block() {
    let table = "@t = global ptr blockaddress(@f, %one)\ndefine i8 @f(ptr %p) {\n  indirectbr ptr %p, [label %one, label %two]\n\
                 one:\n  ret i8 1\ntwo:\n  ret i8 2\n}\n";
    assert_eq!(on_two("diff", table, &table.replace("one", "first"), &[]).stdout, "");
    let other = on_two("diff", table, &table.replace("@f, %one", "@f, %two"), &["--format", "json"]);
    assert_eq!(changes(&other), ["changed [1] [1]"]);
}

#[test]
fn an_editor_gets_texts_that_differ_only_where_the_code_does() {
    let scratch = Scratch::default();
    let (old, new) = (scratch.write("old.ll", OLD), scratch.write("new.ll", RENAMED));
    let (mut editor, files) =
        (Editor::with_file(&new, json!({})), json!({ "old": file_uri(&old), "new": file_uri(&new) }));
    assert_eq!(editor.request("irlsp/diff", files.clone()).unwrap()["definitions"], json!([]));

    editor.replace("  ret i32 %6", "  %a = freeze i32 %6\n  ret i32 %a");
    editor.replace("!{i32 1}", "!{i32 2}");
    let found = &editor.request("irlsp/diff", files.clone()).unwrap()["definitions"][0];
    assert_eq!((&found["title"], &found["changes"]), (&json!("@f"), &json!(3)));
    let expected = found["aligned"]["before"]
        .as_str()
        .unwrap()
        .replace("  ret i32 %r", "  %new.a = freeze i32 %r\n  ret i32 %new.a")
        .replace("@.str), !tag !0", "@.str.7), !tag !5 ; the content of !tag differs");
    assert_eq!(found["aligned"]["after"], expected);

    scratch.write("old.ll", OLD.replace("%a, %b", "%a, %z"));
    let refusal = editor.request("irlsp/diff", files).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("old.ll has an error on line 12"), "{refusal}");
}

#[test]
fn a_step_of_the_pipeline_keeps_the_numbers_that_its_remarks_name() {
    let mut editor = Editor::with(
        "%T = type { i8, i8 }\ndefine i8 @f(ptr %p) {\nentry:\n  br label %4\n\n2:\n  %3 = add i8 %5, 1\n  ret i8 %3\n\n\
         4: ; preds = %entry\n  %5 = load volatile i8, ptr %p, !tag !0\n  store %T poison, ptr %p\n  br label %2\n}\n!0 = !{}\n",
    );
    let step = &editor.ask_at("irlsp/pipeline", "ret", json!({})).unwrap()["steps"][0];
    let [before, after] = ["before", "after"].map(|side| step["aligned"][side].as_str().unwrap());
    assert!(before.contains("4:\n  %5 = load") && after.ends_with("  %3 = add i8 %5, 1\n  ret i8 %3\n}\n"), "{step}");
}

const PROGRAM: &str = "\
@scale = global i32 3
define i32 @inner(i32 %0) {
  %2 = add nsw i32 %0, 1
  %3 = load i32, ptr @scale
  %4 = mul nsw i32 %2, %3
  %5 = lshr i32 %4, 1
  ret i32 %5
}
define i32 @main() {
  %1 = add nsw i32 2, 2
  %2 = call i32 @inner(i32 %1)
  ret i32 %2
}
";

#[test]
fn bisect_finds_the_change_that_makes_another_result() {
    let harmless = PROGRAM.replace(" nsw", "");
    let culprits: [(&str, &str, &[&str]); 3] = [
        ("lshr", "shl", &["changed [6] [6]"]),
        ("global i32 3", "global i32 9", &["changed [1] [1]"]),
        ("  %3 = load", "  store i32 0, ptr @scale\n  %3 = load", &["added [] [4]"]),
    ];
    for (old, new, expected) in culprits {
        let finished = on_two("bisect", PROGRAM, &harmless.replace(old, new), &["--format", "json"]);
        assert_eq!(changes(&finished), expected, "{new}");
        assert_eq!(finished.status, Some(0));
    }
    let same = on_two("bisect", PROGRAM, &harmless, &[]);
    same.assert_says(2, "both files do the same");
}

#[test]
fn bisect_finds_two_changes_that_only_fail_together() {
    let scratch = Scratch::default();
    let test = script(&scratch, "grep -q 'add i32 2, 2' \"$1\" && grep -q 'mul i32' \"$1\"");
    let finished = on_two("bisect", PROGRAM, &PROGRAM.replace(" nsw", ""), &["--test", &test, "--format", "json"]);
    assert_eq!(changes(&finished), ["changed [5] [5]", "changed [10] [10]"]);
}

#[test]
fn bisect_mixes_files_whose_numbers_differ() {
    let scratch = Scratch::default();
    let test = script(&scratch, "grep -q xor \"$1\"");
    let bad = RENAMED.replace("sub i32", "xor i32").replace("!{i32 1}", "!{i32 2}").replace("c\"a", "c\"b");
    assert_eq!(changes(&on_two("bisect", OLD, &bad, &["--test", &test, "--format", "json"])), ["changed [12] [11]"]);
}

fn reduce(scratch: &Scratch, input: &str, more: &[&str]) -> Finished {
    scratch.write("in.ll", input);
    scratch.irlsp(["reduce", "in.ll", "-o", "out.ll"].iter().chain(more))
}

#[test]
fn reduce_keeps_run_lines_and_names() {
    let scratch = Scratch::default();
    let test = script(&scratch, "grep -q 'sub i32 %' \"$1\"");
    reduce(&scratch, &format!("; RUN: opt -S %s\n; a note\n{OLD}"), &["--test", &test]).success();
    let result = scratch.read("out.ll");
    assert!(result.starts_with("; RUN: opt -S %s\n") && result.contains("%s = sub i32 %"), "{result}");
    assert!(
        result.lines().filter(|line| line.starts_with("  ")).count() == 2
            && !result.contains("@use")
            && !result.contains("note"),
        "{result}"
    );
    assert!(scratch.read("in.ll").ends_with(OLD));
}

#[test]
fn reduce_shrinks_a_file_with_errors_to_its_first() {
    let scratch = Scratch::default();
    reduce(&scratch, &OLD.replace("[ %a, %yes ]", "[ %s, %yes ]"), &[]).success();
    let checked = scratch.irlsp(["check", "out.ll", "--format", "short"]);
    assert!(checked.stdout.lines().next().unwrap().contains("error[dominance]"), "{checked:?}");
    assert!(!scratch.read("out.ll").contains("@use"));
}

#[test]
fn reduce_can_keep_a_program_defined() {
    let scratch = Scratch::default();
    let program = "define i32 @main() {\n  %p = alloca i32\n  store i32 5, ptr %p\n  %v = load volatile i32, ptr %p\n  %q = udiv i32 7, %v\n  ret i32 %q\n}\n";
    let test = script(&scratch, "grep -q udiv \"$1\"");
    reduce(&scratch, program, &["--test", &test, "--keep-defined"]).success();
    let ran = scratch.irlsp(["run", "out.ll"]);
    assert!(ran.stderr.is_empty() && scratch.read("out.ll").contains("udiv"), "{ran:?}");
}

#[test]
fn reduce_refuses_a_test_that_fails_or_hangs_on_the_input() {
    let scratch = Scratch::default();
    for body in ["exit 1", "sleep 600"] {
        let finished = reduce(&scratch, OLD, &["--test", &script(&scratch, body), "--test-timeout", "1"]);
        finished.assert_says(2, "on the input itself");
    }
    assert!(!scratch.path("out.ll").exists());
    assert_eq!(scratch.irlsp(["reduce", "in.ll", "-o", "./in.ll"]).status, Some(2));
}

#[test]
fn an_interrupt_reaches_a_test_that_hangs() {
    let commands = [&["reduce", "bad.ll", "-o", "out.ll", "-j", "3"][..], &["bisect", "good.ll", "bad.ll"]];
    for command in commands {
        let scratch = Scratch::default();
        scratch.write("good.ll", OLD);
        let bad = scratch.write("bad.ll", OLD.replace("sub i32", "xor i32"));
        // It cleans up when it is told to end, and its child ignores that.
        let test = script(
            &scratch,
            "cmp -s \"$1\" bad.ll && exit\n\
             trap 'echo >> cleaned; exit' TERM\n(trap '' TERM; exec sleep 600) &\necho $! $1 >> started\nwait",
        );
        scratch.write("started", "");
        let mut irlsp = Command::new(irlsp_path());
        irlsp.args(command).args(["--test", &test]).current_dir(bad.parent().unwrap()).stderr(Stdio::null());
        let mut irlsp = irlsp.spawn().unwrap();
        wait_until(|| scratch.read("started").ends_with('\n'));
        Command::new("sh").args(["-c", &format!("kill {}", irlsp.id())]).status().unwrap();
        assert_eq!(irlsp.wait().unwrap().signal(), Some(15));
        assert!(scratch.path("cleaned").exists());
        for (process, candidate) in scratch.read("started").lines().filter_map(|line| line.split_once(' ')) {
            // One that nobody has waited for stays, with no command line.
            wait_until(|| std::fs::read(format!("/proc/{process}/cmdline")).unwrap_or_default().is_empty());
            assert!(!Path::new(candidate).parent().unwrap().exists());
        }
    }
}

fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "it has not happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn reduce_has_tests_of_its_own_for_llvm() {
    if optional_tool("opt-22").is_none() {
        return;
    }
    let scratch = Scratch::default();
    reduce(&scratch, OLD, &["--crash", "trigger-crash-function"]).success();
    assert!(!scratch.read("out.ll").contains("phi") && scratch.read("out.ll").contains("define"));
    for flags in [["--crash", "gnv"], ["--refuted", "llvm:gnv"]] {
        let misspelt = reduce(&scratch, OLD, &flags);
        misspelt.assert_says(2, "'gnv'");
    }
    let copies = "define void @g(ptr %p) {\n  %s = alloca [7 x i8]\n  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 7, i1 false)\n  ret void\n}\n";
    reduce(&scratch, &format!("{OLD}{copies}"), &["--refuted", "llvm:instcombine"]).success();
    assert!(!scratch.read("out.ll").contains("@f(") && scratch.read("out.ll").contains("memcpy"));
}
