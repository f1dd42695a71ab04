//! `irlsp run`

use std::fs;
use std::path::Path;
use std::process::Command;

use harness::{Finished, Scratch, irlsp, optimize, optional_tool, run, run_program, seeds};

use crate::pipeline_random::program;

fn interpret(module: &str, arguments: &[&str]) -> Finished {
    irlsp(["run", "-", "--format", "short"].iter().chain(arguments), module)
}

fn main_with(body: &str) -> String {
    format!("define i32 @main() {{\n{body}\n  ret i32 0\n}}\n")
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
        interpret(example, &[]).assert_says(120, &format!("error[{code}]"));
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
    irlsp(["run", "-"], module).assert_says(120, "`%more` is poison");
}

#[test]
fn random_programs_print_what_they_print_natively() {
    for seed in seeds(2) {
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
    for name in ["library.c", "edges.c", "exceptions.cpp"] {
        let (source, scratch) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/run").join(name), Scratch::default());
        let clang = |flags: &[&str]| run(Command::new("clang-22").arg("-w").arg(&source).args(flags), "").success();
        clang(&["-lm", "-lstdc++", "-o", scratch.path("native").to_str().unwrap()]);
        let expected = run(&mut Command::new(scratch.path("native")), "");
        for flags in [&["-O0"][..], &["-O2"], &["-O2", "-Xclang", "-disable-llvm-passes", "-D_FORTIFY_SOURCE=2"]] {
            let module = clang(&[flags, &["-S", "-emit-llvm", "-o", "-"]].concat());
            assert_eq!(interpret(&module, &[]), expected, "{name} {flags:?}");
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
    call(&["1"]).assert_says(121, "`@both` takes 2 arguments, and got 1");
    call(&["1", "2"]).assert_says(121, "`%pair` is `<2 x double>`, and `2` is no value of that type");
    interpret(module, &["--function", "bath"]).assert_says(121, "did you mean `@both`?");
    interpret(module, &[]).assert_says(121, "no file defines `@main`");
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
    scratch.irlsp(["run", "main.ll"]).assert_says(121, "no file defines `@more`");
    scratch.irlsp(["run", "main.ll", "main.ll"]).assert_says(121, "`@main` is defined twice");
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
    interpret(module, &["--", "a"]).assert_says(121, ":4:3: error: irlsp cannot run inline assembly");
    interpret(module, &["--", "a", "b"]).assert_says(121, "`<vscale x 2 x i8>`");
    irlsp(["run", "-"], main_with("ret i8 %none")).assert_says(121, "`%none`");
}

#[test]
fn each_limit_is_named() {
    interpret(&main_with("br label %l\nl: br label %l"), &["--steps", "99"]).assert_says(121, "limit of 99 steps");
    let deep = interpret(&main_with("call i32 @main()"), &[]);
    deep.assert_says(121, "limit of 200000 that have not returned");
    deep.assert_says(121, "`@main` is called here, 199999 times over");
    let mutual = format!("define void @f() {{ call i32 @main() ret void }}\n{}", main_with("call void @f()"));
    assert!(interpret(&mutual, &["--max-depth", "99"]).stderr.lines().count() < 30);
    let sort = "@all = global [100000 x i8] zeroinitializer\ndeclare void @qsort(ptr, i64, i64, ptr)
define i32 @same() { ret i32 0 }\n"
        .to_owned()
        + &main_with("call void @qsort(ptr @all, i64 100000, i64 1, ptr @same)");
    interpret(&sort, &["--steps", "99"]).assert_says(121, "limit of 99 steps");
    interpret(&sort, &["--max-memory", "1"]).assert_says(121, "limit of 1 MiB");
    interpret(&main_with("alloca i64, i64 -1"), &[]).assert_says(121, "limit of 1024 MiB");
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
    write(&[], "outside").assert_says(0, "was denied `outside`");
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

#[test]
fn a_stream_stores_only_its_own_writes_in_the_file_that_it_opened() {
    if optional_tool("clang-22").is_none() {
        return;
    }
    let (source, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/run/files.c"), Scratch::default());
    let module = run(Command::new("clang-22").arg(source).args(["-S", "-emit-llvm", "-o", "-"]), "").success();
    scratch.write("files.ll", &module);
    assert_eq!(scratch.irlsp(["run", "files.ll", "--folder", "."]).success(), "8\n4 one\n4 two\n");
    assert_eq!(["log", "both", "final"].map(|name| scratch.read(name)), ["one\ntwo\n", "aXbdY", "draft"]);
    assert!(!scratch.path("draft").exists() && !scratch.path("gone").exists());
}

#[test]
fn what_front_ends_write_gives_what_the_reference_says() {
    let atomic = |op: &str, old: u8| {
        format!("%p = alloca i8\nstore i8 {old}, ptr %p\natomicrmw {op} ptr %p, i8 3 monotonic\n%r = load i8, ptr %p")
    };
    let steps = [
        ("uinc_wrap", 2, 3),
        ("uinc_wrap", 3, 0),
        ("udec_wrap", 0, 3),
        ("udec_wrap", 3, 2),
        ("udec_wrap", 9, 3),
        ("usub_cond", 3, 0),
        ("usub_cond", 2, 2),
    ];
    let others = [
        ("%v = load {}, ptr null\n%f = freeze {} %v\nstore {} %f, ptr null\n%r = add i8 0, 0", 0),
        ("%v = call double @llvm.exp10(double 2.0)\n%r = fptoui double %v to i8", 100),
        (
            "%v = call {float, float} @llvm.sincos(float 0.0)\n%c = extractvalue {float, float} %v, 1
%r = fptoui float %c to i8",
            1,
        ),
        (
            "%v = call <2 x ptr> @llvm.ptrmask(<2 x ptr> splat (ptr inttoptr (i64 7 to ptr)), <2 x i64> <i64 1, i64 6>)
%p = extractelement <2 x ptr> %v, i8 1\n%r = ptrtoint ptr %p to i8",
            6,
        ),
        (
            "%p = alloca i8\ncall void @llvm.memset.element.unordered.atomic(ptr align 1 %p, i8 5, i64 1, i32 1)
%r = load i8, ptr %p",
            5,
        ),
        (
            "%p = alloca ptr\ncall void @llvm.gcroot(ptr %p, ptr null)\n%v = call ptr @llvm.gcread(ptr null, ptr %p)
call void @llvm.gcwrite(ptr %v, ptr null, ptr %p)\n%r = ptrtoint ptr %v to i8",
            0,
        ),
        ("%p = call ptr @llvm.returnaddress(i32 0)\n%r = ptrtoint ptr %p to i8", 0),
        ("%r = call i8 (...) @first(i8 9)", 9),
        ("%n = call i32 (ptr, ...) @printf(ptr @format, i8 65, i16 -3)\n%r = trunc i32 %n to i8", 3),
    ];
    let rest = "@format = constant [6 x i8] c\"%c%hd\\00\"\ndeclare i32 @printf(ptr, ...)
define i8 @first(...) memory(none) {\n%list = alloca [3 x ptr]\ncall void @llvm.va_start(ptr %list)
%first = va_arg ptr %list, i8\nret i8 %first\n}\n";
    let steps = steps.map(|(op, old, new)| (atomic(op, old), new));
    for (body, status) in steps.into_iter().chain(others.map(|(body, status)| (body.to_owned(), status))) {
        let finished =
            interpret(&format!("{rest}define i8 @main() gc \"shadow-stack\" {{\n{body}\nret i8 %r\n}}"), &[]);
        assert_eq!(finished.status, Some(status), "{body}: {finished:?}");
    }
}

#[test]
fn an_exception_may_be_thrown_anew_inside_its_handler() {
    let module = "declare ptr @__cxa_allocate_exception(i64)\ndeclare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)\ndeclare void @__cxa_end_catch()
define void @main() personality ptr null {\n  %object = call ptr @__cxa_allocate_exception(i64 4)
  invoke void @__cxa_throw(ptr %object, ptr null, ptr null) to label %done unwind label %first
first:\n  landingpad { ptr, i32 } catch ptr null\n  call ptr @__cxa_begin_catch(ptr %object)
  invoke void @__cxa_throw(ptr %object, ptr null, ptr null) to label %done unwind label %second
second:\n  landingpad { ptr, i32 } catch ptr null\n  call void @__cxa_end_catch()\n  br label %done
done:\n  ret void\n}";
    interpret(module, &[]).success();
}

#[test]
fn a_missing_result_is_harmless_until_it_is_used() {
    let module = |status| {
        format!("define void @g() {{ ret void }}\ndefine i32 @main() {{ %r = call i32 @g() ret i32 {status} }}")
    };
    interpret(&module("0"), &[]).success();
    interpret(&module("%r"), &[]).assert_says(120, "the result of this function, which has none");
}

#[test]
fn freed_addresses_are_reused_once_they_run_out() {
    let body = "br label %again
again:
  %done = phi i8 [ 0, %0 ], [ %more, %again ]
  %block = call ptr @malloc(i16 9000)
  store i8 0, ptr %block
  call void @free(ptr %block)
  %more = add i8 %done, 1
  switch i8 %more, label %again [ i8 50, label %end ]
end:";
    let head = "target datalayout = \"p:16:16\"\ndeclare ptr @malloc(i16)\ndeclare void @free(ptr)\n";
    interpret(&format!("{head}{}", main_with(body)), &[]).success();
}

#[test]
fn vector_and_constrained_intrinsics_give_what_the_reference_says() {
    let (low, high) = ("<4 x i8> <i8 1, i8 2, i8 3, i8 4>", "<4 x i8> <i8 5, i8 6, i8 7, i8 8>");
    let (mask, strict) = ("<4 x i1> <i1 0, i1 1, i1 0, i1 1>", r#"metadata !"fpexcept.strict""#);
    let rounded = format!(r#"metadata !"round.dynamic", {strict}"#);
    let cases = [
        ("<2 x i8>", format!("vector.extract({low}, i64 2)"), "{ 3, 4 }"),
        ("<4 x i8>", format!("vector.insert({low}, <2 x i8> <i8 9, i8 poison>, i64 2)"), "{ 1, 2, 9, poison }"),
        ("<4 x i8>", format!("vector.splice({low}, {high}, i32 -1)"), "{ 4, 5, 6, 7 }"),
        ("<4 x i8>", format!("vector.splice.left({low}, {high}, i32 1)"), "{ 2, 3, 4, 5 }"),
        ("<4 x i8>", format!("vector.splice.right({low}, {high}, i32 4)"), "{ 1, 2, 3, 4 }"),
        ("<8 x i8>", format!("vector.interleave2({low}, {high})"), "{ 1, 5, 2, 6, 3, 7, 4, 8 }"),
        ("{ <2 x i8>, <2 x i8> }", format!("vector.deinterleave2({low})"), "{ 1, 3, 2, 4 }"),
        ("<3 x i8>", "stepvector()".to_owned(), "{ 0, 1, 2 }"),
        ("<3 x i1>", "get.active.lane.mask(i64 -2, i64 -1)".to_owned(), "{ true, false, false }"),
        ("<4 x i8>", format!("masked.expandload(ptr @bytes, {mask}, {low})"), "{ 1, 10, 3, 20 }"),
        ("void", format!("masked.compressstore({low}, ptr @bytes, {mask})"), "{ 2, 4, 30, 40 }"),
        ("void", "experimental.memset.pattern(ptr @bytes, i16 258, i64 2, i1 false)".to_owned(), "{ 2, 1, 2, 1 }"),
        ("double", format!("experimental.constrained.fdiv(double 1.0, double 4.0, {rounded})"), "0.25"),
        ("double", format!("experimental.constrained.sqrt(double 6.25, {rounded})"), "2.5"),
        ("i1", format!(r#"experimental.constrained.fcmps(float 1.0, float 2.0, metadata !"olt", {strict})"#), "true"),
    ];
    for (ty, call, expected) in cases {
        let (result, body) = match ty {
            "void" => ("<4 x i8>", format!("call void @llvm.{call}\n%r = load <4 x i8>, ptr @bytes")),
            _ => (ty, format!("%r = call {ty} @llvm.{call} strictfp")),
        };
        let module = format!(
            "@bytes = global <4 x i8> <i8 10, i8 20, i8 30, i8 40>
define {result} @f() strictfp {{\n{body}\nret {result} %r\n}}"
        );
        assert_eq!(interpret(&module, &["--function", "f"]).success().trim_end(), expected, "{call}");
    }
}

#[test]
fn what_may_only_be_written_can_be_read_back() {
    let module = "define i32 @echo(ptr writeonly %p) memory(argmem: write) {
  store i32 5, ptr %p\n  %back = load i32, ptr %p\n  ret i32 %back\n}
define i32 @main() {\n  %slot = alloca i32\n  %r = call i32 @echo(ptr %slot)\n  ret i32 %r\n}";
    assert_eq!(interpret(module, &[]).status, Some(5));
}

#[test]
fn values_that_share_a_register_stay_apart() {
    let module = "define i32 @f(i8 %n) {
  %slot = alloca i8\n  %late = alloca i8\n  store i8 %n, ptr %slot
  %old = load i8, ptr %slot\n  %wide = zext i8 %old to i32\n  store i8 0, ptr %slot
  %is_set = icmp ult i32 %wide, 9\n  br i1 %is_set, label %set, label %use
set:\n  store i8 1, ptr %late\n  br label %use
use:\n  %one = load i8, ptr %late\n  %more = zext i8 %one to i32\n  %sum = add i32 %wide, %more\n  ret i32 %sum\n}
define i32 @main(i32 %count) {\n  call i32 @f(i8 1)\n  %few = trunc i32 %count to i8\n  %n = mul i8 %few, 7
  %r = call i32 @f(i8 %n)\n  ret i32 %r\n}";
    assert_eq!(interpret(module, &[]).status, Some(8));
    interpret(module, &["--", "a"]).assert_says(120, "this slot, where nothing was stored");
}

#[test]
fn a_variable_argument_is_an_argument_for_a_memory_attribute() {
    let module = |read| {
        format!(
            "@given = global i32 5\n@other = global i32 6
define i32 @first(...) memory(argmem: read) {{\n  %list = alloca [3 x ptr]\n  call void @llvm.va_start(ptr %list)
  %p = va_arg ptr %list, ptr\n  %r = load i32, ptr {read}\n  ret i32 %r\n}}
define i32 @main() {{\n  %r = call i32 (...) @first(ptr @given)\n  ret i32 %r\n}}"
        )
    };
    assert_eq!(interpret(&module("%p"), &[]).status, Some(5));
    interpret(&module("@other"), &[]).assert_says(120, "which a `memory` attribute rules out");
}
