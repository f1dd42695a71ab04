//! `irlsp run`

use std::fs;
use std::path::Path;
use std::process::Command;

use harness::{Finished, Scratch, irlsp, optional_tool, run, run_program};

use crate::pipeline_random::{optimize, program, seeds};

fn interpret(module: &str, arguments: &[&str]) -> Finished {
    irlsp(["run", "-", "--format", "short"].iter().chain(arguments), module)
}

fn main_with(body: &str) -> String {
    format!("define i32 @main() {{\n{body}\n  ret i32 0\n}}\n")
}

#[track_caller]
fn assert_stops(finished: &Finished, status: i32, words: &str) {
    assert!(finished.status == Some(status) && finished.stderr.contains(words), "{finished:?}");
}

#[test]
fn each_explained_example_stops_with_its_code() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let page = fs::read_to_string(root.join("docs/undefined-behaviour.md")).unwrap();
    assert!(page == fs::read_to_string(root.join("server/src/cli/undefined.md")).unwrap(), "the two pages differ");
    for section in page.split("\n### ").skip(1) {
        let code = section.lines().next().unwrap();
        let explanation = irlsp(["explain", code], "").success();
        let example = explanation.split("```").nth(1).unwrap().strip_prefix("llvm").unwrap();
        assert_stops(&interpret(example, &[]), 120, &format!("error[{code}]"));
    }
}

#[test]
fn a_report_has_the_origin_the_calls_and_the_source_line() {
    let module = r#"define i8 @grow(i8 %x) {
  %more = add nuw i8 %x, 200
  ret i8 %more
}
define void @test(i8 %x) !dbg !1 {
  %more = call i8 @grow(i8 %x)
  switch i8 %more, label %done [], !dbg !DILocation(line: 12, scope: !1)
done:
  ret void
}
define void @main() {
  call void @test(i8 100)
  ret void
}
!1 = distinct !DISubprogram(name: "test", file: !2, unit: !3, spFlags: DISPFlagDefinition)
!2 = !DIFile(filename: "test.c", directory: "")
!3 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
"#;
    assert_eq!(
        interpret(module, &[]).stderr,
        "<stdin>:7:3: error[ub-poison]: the value that chooses the target is poison (test.c:12)
<stdin>:2:3: note: the poison is made here, because it overflows, and is `nuw`
<stdin>:12:3: note: `@test` is called here
"
    );
    assert_stops(&irlsp(["run", "-"], module), 120, "`%more` is poison");
}

#[test]
fn random_programs_print_what_they_print_natively() {
    for seed in seeds() {
        let written = program(seed);
        let expected = run_program(&written);
        for module in [optimize(&written, &["-O2"]), written] {
            assert_eq!(interpret(&module, &[]), expected, "seed {seed}");
        }
    }
}

#[test]
fn c_and_cxx_programs_print_what_they_print_natively() {
    if optional_tool("clang-22").is_none() {
        return;
    }
    for name in ["library.c", "exceptions.cpp"] {
        let (source, scratch) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/run").join(name), Scratch::default());
        let clang = |flags: &[&str]| run(Command::new("clang-22").arg("-w").arg(&source).args(flags), "").success();
        clang(&["-lm", "-lstdc++", "-o", scratch.path("native").to_str().unwrap()]);
        let expected = run(&mut Command::new(scratch.path("native")), "");
        for level in ["-O0", "-O2"] {
            assert_eq!(interpret(&clang(&[level, "-S", "-emit-llvm", "-o", "-"]), &[]), expected, "{name} {level}");
        }
    }
}

#[test]
fn a_function_takes_arguments_and_its_result_is_printed() {
    let module = "define { i128, double } @both(i128 %n, <2 x double> %pair) {
  %square = mul nsw i128 %n, %n
  %sum = call double @llvm.vector.reduce.fadd(double 0.0, <2 x double> %pair)
  %first = insertvalue { i128, double } poison, i128 %square, 0
  %both = insertvalue { i128, double } %first, double %sum, 1
  ret { i128, double } %both
}";
    let call = |arguments: &[&str]| interpret(module, &[&["--function", "both", "--"], arguments].concat());
    assert_eq!(call(&["-4294967296", "1.5,2"]).success(), "{ 18446744073709551616, 3.5 }\n");
    assert_eq!(call(&["0x10000000000000000", "<0, 0>"]).success(), "{ poison, 0.0 }\n");
    assert_stops(&call(&["1"]), 121, "`@both` takes 2 arguments, and got 1");
    assert_stops(&call(&["1", "2"]), 121, "`%pair` is `<2 x double>`, and `2` is no value of that type");
    assert_stops(&interpret(module, &["--function", "bath"]), 121, "did you mean `@both`?");
    assert_stops(&interpret(module, &[]), 121, "no file defines `@main`");
}

#[test]
fn files_are_linked_by_name_and_strength() {
    let scratch = Scratch::default();
    let main = "@own = internal global i32 1\n@base = weak global i32 100\ndeclare i32 @more()
define i32 @main() {\n  %a = load i32, ptr @own\n  %b = load i32, ptr @base\n  %c = call i32 @more()
  %ab = add i32 %a, %b\n  %abc = add i32 %ab, %c\n  ret i32 %abc\n}\n";
    scratch.write("main.ll", main);
    scratch.write(
        "runtime.ll",
        "@own = internal global i32 2\n@base = global i32 40\n@more = alias i32 (), ptr @inner
define internal i32 @inner() {\n  %own = load i32, ptr @own\n  ret i32 %own\n}\n",
    );
    assert_eq!(scratch.irlsp(["run", "main.ll", "runtime.ll"]).status, Some(43));
    assert_stops(&scratch.irlsp(["run", "main.ll"]), 121, "no file defines `@more`");
    assert_stops(&scratch.irlsp(["run", "main.ll", "main.ll"]), 121, "`@main` is defined twice");
}

#[test]
fn what_cannot_be_run_is_an_error_only_once_it_is_reached() {
    let module = "define i32 @main(i32 %count) {
  switch i32 %count, label %done [ i32 2, label %assembly i32 3, label %scalable ]
assembly:
  call void asm \"nop\", \"\"()
  br label %done
scalable:
  %sum = add <vscale x 2 x i8> zeroinitializer, zeroinitializer
  br label %done
done:
  ret i32 0
}";
    interpret(module, &[]).success();
    assert_stops(&interpret(module, &["--", "a"]), 121, ":4:3: error: irlsp cannot run inline assembly");
    assert_stops(&interpret(module, &["--", "a", "b"]), 121, "`<vscale x 2 x i8>`");
    assert_stops(&irlsp(["run", "-"], main_with("ret i8 %none")), 121, "`%none`");
}

#[test]
fn each_limit_is_named() {
    assert_stops(
        &interpret(&main_with("br label %l\nl: br label %l"), &["--max-steps", "99"]),
        121,
        "limit of 99 steps",
    );
    let deep = interpret(&main_with("call i32 @main()"), &[]);
    assert_stops(&deep, 121, "limit of 200000 that have not returned");
    assert!(deep.stderr.lines().count() < 30);
    assert_stops(&interpret(&main_with("alloca i64, i64 -1"), &[]), 121, "limit of 1024 MiB");
    let tail = "define i32 @main(i32 %n) {\n  %next = add i32 %n, 1\n  switch i32 %n, label %on [ i32 99, label %end ]
on:\n  %r = musttail call i32 @main(i32 %next)\n  ret i32 %r\nend:\n  ret i32 %n\n}";
    assert_eq!(interpret(tail, &["--max-depth", "2"]).status, Some(99));
}

#[test]
fn a_program_reaches_only_the_files_in_its_folder() {
    let scratch = Scratch::default();
    scratch.write(
        "write.ll",
        "@mode = constant [2 x i8] c\"w\\00\"\ndeclare ptr @fopen(ptr, ptr)\ndeclare i32 @fputs(ptr, ptr)
define i1 @write(ptr %path) {\n  %file = call ptr @fopen(ptr %path, ptr @mode)\n  %failed = icmp eq ptr %file, null
  br i1 %failed, label %done, label %put\nput:\n  call i32 @fputs(ptr %path, ptr %file)\n  br label %done
done:\n  ret i1 %failed\n}\n",
    );
    fs::create_dir(scratch.path("inside")).unwrap();
    let write = |flags: &[&str], path: &str| {
        scratch.irlsp([&["run", "write.ll", "--function", "write"], flags, &["--", path]].concat())
    };
    assert_eq!(write(&["--folder", "inside"], "made").success(), "false\n");
    assert_eq!(scratch.read("inside/made"), "made");
    let outside = scratch.path("outside");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, scratch.path("inside/link")).unwrap();
    assert_stops(&write(&[], "outside"), 0, "was denied `outside`");
    for path in ["../outside", outside.to_str().unwrap()].into_iter().chain(cfg!(unix).then_some("link")) {
        assert_eq!(write(&["--folder", "inside"], path).success(), "true\n");
    }
    assert!(!outside.exists());
}

#[test]
fn memory_follows_the_data_layout() {
    let module = "define i8 @first() {\n  %slot = alloca i72\n  store i72 u0x010000000000000002, ptr %slot
  %first = load i8, ptr %slot\n  ret i8 %first\n}\n";
    for (layout, first) in [("e", "2\n"), ("E-p:16:16", "1\n")] {
        assert_eq!(
            interpret(&format!("target datalayout = \"{layout}\"\n{module}"), &["--function", "first"]).success(),
            first
        );
    }
}
