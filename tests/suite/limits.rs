//! Inputs that are huge, deep or endless, and outputs that cannot be written.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::Duration;

use harness::{Editor, Finished, Scratch, irlsp_path, run};
use serde_json::json;

const COLLATZ: &str = include_str!("../../examples/collatz.ll");

/// Runs irlsp on two threads, under one of the shell's limits.
fn limited(limit: &str, arguments: &[&str], input: &str) -> Finished {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit}; exec \"$@\""), "sh"]).arg(irlsp_path()).args(arguments);
    run(shell.env("RAYON_NUM_THREADS", "2"), input)
}

const LITTLE_MEMORY: &str = "-v 400000";

#[test]
fn what_is_huge_or_endless_only_in_meaning_costs_no_more_than_its_text() {
    let doubling: String = (1..60).map(|n| format!("%t{n} = type {{ %t{0}, %t{0} }}\n", n - 1)).collect();
    let in_function = |body: &str| format!("define void @f(ptr %p, ptr %q) {{\n{body}\nret void\n}}\n");
    for text in [
        "@g = global [4294967296 x i64] zeroinitializer\n".to_owned()
            + &in_function("%v = load i64, ptr @g\nstore i64 %v, ptr %p"),
        "@g = constant i8388608 -1\n".to_owned() + &in_function("%v = load i8, ptr @g\nstore i8 %v, ptr %p"),
        in_function(
            "%a = load i8388608, ptr %p\n%b = mul i8388608 %a, -1\n%c = udiv i8388608 -1, -3\n%d = xor i8388608 %b, %c\nstore i8388608 %d, ptr %q",
        ),
        in_function(
            "%s = alloca [4294967296 x i64]\nstore [4294967296 x i64] zeroinitializer, ptr %s\n%v = load [4294967296 x i64], ptr %s\nstore [4294967296 x i64] %v, ptr %p",
        ),
        in_function("%v = add <16777216 x i32> splat (i32 1), splat (i32 2)\nstore <16777216 x i32> %v, ptr %p"),
        "@g = global <16777216 x i32> splat (i32 1)\n@h = global <16777217 x i3> splat (i3 1)\n".to_owned()
            + &in_function(""),
        format!("%t0 = type {{ i8 }}\n{doubling}@g = global %t59 zeroinitializer\n")
            + &in_function("%s = alloca %t59\n%v = load %t59, ptr %p\nstore %t59 %v, ptr %s"),
        "%a = type { %b }\n%b = type { %a }\n".to_owned() + &in_function("%s = alloca %a"),
        in_function("store i8 0, ptr %p, !dbg !0, !tbaa !1, !alias.scope !1")
            + "!0 = distinct !DILocation(scope: !2, inlinedAt: !0)\n!1 = !{!1, !1, i64 0}\n!2 = distinct !DILexicalBlock(scope: !2)\n",
    ] {
        for command in [
            &["--check", "-"][..],
            &["opt", "-O2", "-"],
            &["asm", "-"],
            &["fmt", "-"],
            &["extract", "-", "--function", "f"],
        ] {
            let finished = limited(LITTLE_MEMORY, command, &text);
            let is_small = finished.stdout.len() + finished.stderr.len() < text.len() + 2000;
            let is_clean =
                finished.status.is_some() && !finished.stderr.contains("memory") && !finished.stderr.contains("fault");
            assert!(is_small && is_clean, "{command:?} on\n{text}\n{:?} {:.500}", finished.status, finished.stderr);
        }
        let mut editor = Editor::with(&text);
        for (line, column) in (0..text.lines().count()).flat_map(|line| [1, 8, 16, 24].map(|column| (line, column))) {
            editor.ask("textDocument/hover", json!({ "position": { "line": line, "character": column } })).unwrap();
        }
        editor.actions("ret void");
    }
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    let deep = |open: &str, inside: &str, close: &str| [&open.repeat(100_000), inside, &close.repeat(100_000)].concat();
    for text in [
        format!("@g = external global {}", deep("[1 x ", "i8", "]")),
        format!("@g = external global {}", deep("{", "i8", "}")),
        format!("@g = global ptr {}", deep("getelementptr (i8, ptr ", "null", ")")),
        format!("!0 = {}", deep("!{", "null", "}")),
    ] {
        let finished = limited(LITTLE_MEMORY, &["--check", "--format", "short", "-"], &text);
        assert!(finished.stdout.contains("error[limit]") && finished.stdout.lines().count() == 1, "{finished:?}");
    }
}

#[test]
fn a_file_past_the_limit_or_the_memory_is_refused_in_words() {
    let scratch = Scratch::default();
    let path = scratch.path("holes.ll");
    for (len, words) in [(3 << 30, "2 GiB"), (1 << 30, "out of memory")] {
        File::create(&path).and_then(|file| file.set_len(len)).unwrap();
        let finished = limited(LITTLE_MEMORY, &["--check", path.to_str().unwrap()], "");
        finished.assert_says(2, words);
    }
}

#[test]
fn a_full_disk_is_an_error_and_leaves_the_old_file_whole() {
    let scratch = Scratch::default();
    let text =
        (0..20).map(|index| COLLATZ.replace('@', &format!("@n{index}.")).replace("  ", "   ")).collect::<String>();
    let path = scratch.write("a.ll", &text);
    let path = path.to_str().unwrap();
    for command in [&["opt", path, "-O1", "-o", path][..], &["fmt", path]] {
        let finished = limited("-f 1", command, "");
        finished.assert_says(2, "cannot write");
        assert!(scratch.read("a.ll") == text && std::fs::read_dir(scratch.path("")).unwrap().count() == 1);
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly_and_a_full_device_in_words() {
    let scratch = Scratch::default();
    let path = scratch.write("a.ll", COLLATZ);
    let path = path.to_str().unwrap();
    for command in [
        &["opt", path][..],
        &["asm", path],
        &["--check", "--format", "json", path],
        &["passes"],
        &["man"],
        &["--help"],
        &["--version"],
        &["completions", "bash"],
    ] {
        let closed = std::io::pipe().map(|(_, writer)| Stdio::from(writer)).unwrap();
        for (output, status) in [(closed, 0), (File::create("/dev/full").unwrap().into(), 2)] {
            let finished = Command::new(irlsp_path()).args(command).stdout(output).output().unwrap();
            let said = String::from_utf8_lossy(&finished.stderr);
            assert_eq!(
                (finished.status.code(), said.contains("cannot write")),
                (Some(status), status == 2),
                "{command:?}: {said}"
            );
        }
    }
}

#[test]
fn descriptors_and_links_are_written_through_and_pipes_in_a_folder_are_not_read() {
    let scratch = Scratch::default();
    scratch.write("a.ll", "; new\n");
    scratch.write("log", "; old\n");
    let script =
        r#""$0" opt a.ll -o /dev/stdout >>log; ln -s made link; "$0" opt a.ll -o link; mkfifo p.ll; "$0" --check ."#;
    run(Command::new("sh").args(["-ec", script]).arg(irlsp_path()).current_dir(scratch.path("")), "").success();
    assert_eq!([scratch.read("log"), scratch.read("made")], ["; old\n; new\n", "; new\n"]);
}

#[test]
fn a_server_gives_back_the_memory_of_many_small_files() {
    let text: String = (0..200).map(|index| COLLATZ.replace('@', &format!("@n{index}."))).collect();
    let mut editor = Editor::with(&text);
    editor.errors();
    let before = editor.memory_mib("RssAnon");
    let uris: Vec<String> = (0..40).map(|index| format!("untitled:{index}.ll")).collect();
    for uri in &uris {
        editor.uri = uri.clone();
        editor.open(&text);
        editor.errors();
    }
    let taken = editor.memory_mib("RssAnon") - before;
    uris.iter().for_each(|uri| editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } })));
    // Only a server that keeps it uses up these tries.
    let is_back = (0..1200).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        editor.memory_mib("RssAnon") - before < taken / 4.0
    });
    assert!(is_back, "it had {before} MiB, took {taken}, and still has {}", editor.memory_mib("RssAnon"));
}

#[test]
fn a_string_or_a_comment_may_span_megabytes_of_what_looks_like_functions() {
    let functions = "define void @f() {\n  ret void\n}\n".repeat(100_000);
    let scratch = Scratch::default();
    for (open, close) in [("!0 = !{!\"", "\"}"), ("/*", "*/")] {
        scratch.write("a.ll", format!("{open}\n{functions}{close}\ndefine void @f() {{ ret i8 0 }}\n"));
        let report = scratch.irlsp(["--check", "--format", "short", "a.ll"]).stdout;
        assert!(report.starts_with("a.ll:300003:") && report.lines().count() == 1, "{report}");
    }
}
