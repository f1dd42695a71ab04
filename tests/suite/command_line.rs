//! Exit statuses, output formats and bad input.

use harness::{Scratch, irlsp};

const COLLATZ: &str = include_str!("../../examples/collatz.ll");
const MISTAKES: &str = include_str!("../../examples/mistakes.ll");

#[test]
fn check_lists_every_error_at_its_place() {
    let finished = irlsp(["--format", "short", "--check", "-"], MISTAKES);
    let starts: Vec<&str> = finished.stdout.lines().map(|line| line.split("]: ").next().unwrap()).collect();
    assert_eq!(
        starts,
        [
            "<stdin>:13:11: error[dominance",
            "<stdin>:17:30: error[type-mismatch",
            "<stdin>:18:11: error[undefined-value"
        ]
    );
    assert_eq!(finished.status, Some(1));
    let human = irlsp(["check", "-"], MISTAKES);
    assert!(human.stdout.contains("`%flipped` is defined here") && !human.stdout.contains('\x1b'), "{}", human.stdout);
    assert!(human.stderr.contains("checked 1 file: 3 errors"));
    assert_eq!(irlsp(["--check", "-"], COLLATZ).success(), "");
}

#[test]
fn check_goes_on_past_a_path_that_it_cannot_read() {
    let scratch = Scratch::default();
    scratch.write("empty/notes.txt", "");
    scratch.write("code.ll", b"BC\xC0\xDE\x35\x14");
    scratch.write("tree/deep/bad.ll", MISTAKES);
    let finished = scratch.irlsp(["--check", "--format", "short", "missing.ll", "empty", "code.ll", "tree"]);
    assert_eq!(finished.stdout.lines().count(), 3);
    for words in ["cannot read missing.ll", "the folder empty has no .ll file", "`llvm-dis`"] {
        finished.assert_says(2, words);
    }
}

#[test]
fn an_unknown_pass_or_function_names_the_nearest() {
    irlsp(["opt", "-", "--passes", "jmup"], COLLATZ).assert_says(2, "`jump`");
    irlsp(["asm", "-", "--function", "stesp"], COLLATZ).assert_says(2, "did you mean `@steps`?");
    irlsp(["cfg", "-", "--function", "puts"], COLLATZ).assert_says(2, "not a function with a body");
}

#[test]
fn nothing_is_written_for_a_file_with_errors() {
    let scratch = Scratch::default();
    scratch.write("bad.ll", MISTAKES);
    for command in [&["opt", "--passes", "jump"][..], &["asm"]] {
        let finished = scratch.irlsp(command.iter().chain(&["bad.ll", "-o", "bad.ll"]));
        assert!(
            finished.status == Some(1) && finished.stdout.is_empty() && finished.stderr.contains("error[dominance]"),
            "{finished:#?}"
        );
    }
    assert_eq!(scratch.read("bad.ll"), MISTAKES);
}

#[cfg(unix)]
#[test]
fn the_output_may_replace_the_input_through_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::default();
    let real = scratch.write("real.ll", COLLATZ.replace('\n', "\r\n"));
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640))
        .and_then(|()| symlink(&real, scratch.path("link.ll")))
        .unwrap();
    scratch.irlsp(["opt", "link.ll", "--passes", "ssa,jump", "-o", "link.ll"]).success();
    assert_eq!(
        scratch.read("real.ll"),
        irlsp(["opt", "-", "--passes", "ssa,jump"], COLLATZ).success().replace('\n', "\r\n")
    );
    assert!(scratch.path("link.ll").is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 2);
    scratch.irlsp(["asm", "real.ll", "-o", "no/such/folder.s"]).assert_says(2, "cannot write no/such/folder.s");
}

#[test]
fn fmt_checks_rewrites_and_renumbers() {
    let scratch = Scratch::default();
    scratch.write("a.ll", "define i8 @f() { %5=add i8 1,1 %2=add i8 %5,1 ret i8 %2 }");
    let checked = scratch.irlsp(["fmt", "--check", "."]);
    assert_eq!((checked.status, &checked.stdout[..]), (Some(1), "./a.ll\n"));
    scratch.irlsp(["fmt", "--renumber", "a.ll"]).success();
    assert_eq!(scratch.read("a.ll"), "define i8 @f() {\n  %1 = add i8 1, 1\n  %2 = add i8 %1, 1\n  ret i8 %2\n}\n");
    scratch.irlsp(["fmt", "--check", "."]).success();
}

#[test]
fn a_wrong_setting_is_named() {
    let scratch = Scratch::default();
    scratch.write("a.ll", COLLATZ);
    for (settings, words) in [
        ("llvm-verison = 22", "did you mean `llvm-version`?"),
        ("[hints]\ntypes = 1", "`hints.types` takes true or false"),
        ("\n[hints", "line 2"),
    ] {
        scratch.write("irlsp.toml", settings);
        scratch.irlsp(["--check", "a.ll"]).assert_says(2, words);
    }
}

#[test]
fn names_stay_text_in_a_graph() {
    let dot = irlsp(["cfg", "-", "--function", "f"], "define void @f() {\n\"a\\22]; x\":\n  ret void\n}").success();
    assert!(dot.contains(r#"b0 [label="%\"a\\22]; x\"  #1\l  ret void\l"];"#), "{dot}");
}

#[test]
fn an_extracted_function_declares_its_callees() {
    let module = irlsp(["extract", "-", "--function", "@main"], COLLATZ).success();
    assert!(module.contains("declare i32 @steps(i64 %start)\n") && module.contains("@format = private"), "{module}");
    irlsp(["--check", "-"], module).success();
}

#[test]
fn a_pass_says_when_it_breaks_pointee_types_and_leaves_an_old_clangs_output_alone() {
    let typed = "define i8 @f() {\n  %p = alloca i8\n  store i8 1, i8* %p\n  %v = load i8, i8* %p\n  ret i8 %v\n}\n";
    let changed = irlsp(["opt", "-", "--passes", "ssa"], typed);
    assert!(changed.stdout.contains("ret i8 1") && changed.stderr.contains("needs LLVM 17"), "{changed:#?}");
    let old = format!("{typed}!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version 14.0.6\"}}\n");
    let skipped = irlsp(["opt", "-", "--passes", "ssa"], &old);
    assert!(skipped.stdout == old && skipped.stderr.contains("is for LLVM 14"), "{skipped:#?}");
}

#[test]
fn the_manual_and_the_completions_know_every_command_and_its_flags() {
    let page = irlsp(["man"], "").success();
    assert!(page.contains(".TH irlsp 1") && page.contains("IRLSP OPT") && page.contains("ignore\\-optnone"), "{page}");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(irlsp(["completions", shell], "").success().contains("deny-warnings"), "{shell}");
    }
    assert_eq!(irlsp(["--version"], "").success(), format!("irlsp {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn exclusions_and_settings_do_not_come_from_folders_that_a_path_only_passes() {
    let scratch = Scratch::default();
    let file = scratch.write("build/project/a.ll", "oops");
    let project = file.parent().unwrap().to_str().unwrap();
    assert_eq!(irlsp(["--check", "--exclude", "build", project], "").status, Some(1));
    let excluded = irlsp(["--check", "--exclude", "a.ll", project], "");
    excluded.assert_says(0, "no file");
    scratch.write("other/irlsp.toml", "nonsense");
    assert_eq!(scratch.irlsp(["--check", "other/../build/project/a.ll"]).status, Some(1));
}

#[test]
fn globals_that_a_summary_names_stay() {
    let text = "@g = internal global i8 0\n^0 = gv: (name: \"g\")\n";
    let finished = irlsp(["opt", "-", "-O2"], text);
    assert!(finished.stdout == text && finished.stderr.contains("ThinLTO"), "{finished:?}");
}

#[test]
fn carriage_returns_stay_the_only_line_ends() {
    let text = "define i32 @f(i32 %x){\r  %s = alloca i32 ; slot\r  store i32 %x, ptr %s\r  br label %b\rb: %v = load i32, ptr %s\r  ret i32 %v\r}\r";
    for arguments in [&["opt", "-", "-O2"][..], &["fmt", "-"], &["extract", "-", "--function", "f"]] {
        let output = irlsp(arguments, text).success();
        assert!(!output.contains('\n') && output.contains("; slot\r"), "{output:?}");
    }
}

#[test]
fn an_extracted_function_survives_optimization() {
    for linkage in ["internal", "private", "linkonce_odr", "available_externally"] {
        let extracted =
            irlsp(["extract", "-", "--function", "g"], format!("define {linkage} i8 @g() {{\n  ret i8 7\n}}\n"));
        assert!(irlsp(["opt", "-", "-O2"], extracted.success()).success().contains("ret i8 7"), "{linkage}");
    }
}
