//! `irlsp opt` and `irlsp passes`: the flags, the messages, and the pass reference.

use std::fmt::Write;
use std::process::Command;
use std::{env, fs};

use harness::{Finished, irlsp, irlsp_path, optimize, run};

use crate::file_tests::pass_names;
use crate::pipeline_random::program;

const TWO_FUNCTIONS: &str = "\
define i32 @plain() {
  %x = add i32 1, 2
  ret i32 %x
}

define i32 @frozen() noinline optnone {
  %y = add i32 3, 4
  ret i32 %y
}
";

fn opt(arguments: &str) -> Finished {
    irlsp(["opt", "-"].into_iter().chain(arguments.split_whitespace()), TWO_FUNCTIONS)
}

/// Whether each of the two functions was folded.
fn folded(arguments: &str) -> [bool; 2] {
    let output = opt(arguments).success();
    ["ret i32 3", "ret i32 7"].map(|line| output.contains(line))
}

#[track_caller]
fn assert_refused(arguments: &str, words: &[&str]) {
    let Finished { status, stdout, stderr } = opt(arguments);
    assert_eq!((status, &stdout[..]), (Some(2), ""));
    assert!(words.iter().all(|word| stderr.contains(word)), "{stderr}");
}

#[test]
fn the_lowest_level_changes_nothing() {
    assert_eq!(opt("-O0"), Finished { status: Some(0), stdout: TWO_FUNCTIONS.to_owned(), stderr: String::new() });
}

#[test]
fn optnone_is_skipped_and_the_way_round_is_named() {
    assert_eq!(folded("-O2"), [true, false]);
    assert_eq!(opt("-O2").stderr, "irlsp: skipped `@frozen`, which is `optnone`; --ignore-optnone includes it\n");
    assert_eq!(folded("-Og --ignore-optnone"), [true, true]);
    assert_eq!(folded("-O1 --ignore-optnone --function frozen"), [false, true]);
}

#[test]
fn a_pass_an_instance_or_a_group_can_be_disabled() {
    assert_eq!(folded("-Og --disable ccp"), [false, false]);
    assert_eq!(folded("-O2 --disable early,main --disable late"), [false, false]);
    assert!(opt("-O2 --disable ccp1,forwprop,vrp --print-changed").stderr.contains("@plain after ccp2"));
}

#[test]
fn a_wrong_name_gets_the_right_one() {
    assert_refused("--passes ssa,copyprp", &["`copyprp`", "did you mean `copyprop`"]);
    assert_refused("--passes mem2reg", &["`ssa`", "`llvm:mem2reg`"]);
    assert_refused("-O2 --disable copyprop9", &["`copyprop9`", "did you mean"]);
    assert_refused("-O2 --function plan", &["did you mean `@plain`"]);
    assert_refused("-O3", &["-O0, -Og, -O1 and -O2"]);
    assert_refused("-O2 --passes ssa", &["--passes"]);
}

#[test]
fn steps_remarks_and_times_go_to_standard_error() {
    let report = |flag: &str| opt(&format!("--passes ccp,ccp --function plain {flag}")).stderr;
    assert_eq!(report("--print-changed"), "; *** @plain after ccp1 ***\ndefine i32 @plain() {\n  ret i32 3\n}\n\n");
    assert_eq!(report("--remarks"), "<stdin>:2:3: done[ccp]: `%x` is always `3`\n");
    let times = report("--time-passes");
    assert_eq!(times.lines().filter_map(|line| line.rsplit(' ').next()).collect::<Vec<_>>(), ["ccp1", "ccp2", "total"]);
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    let on = |threads: &str| {
        let mut command = Command::new(irlsp_path());
        run(
            command.args(["opt", "-", "-O2", "--remarks", "--print-changed"]).env("RAYON_NUM_THREADS", threads),
            program(7),
        )
    };
    let alone = on("1");
    assert!(alone.status == Some(0) && alone == on("5"));
}

#[test]
fn a_file_that_needs_pointee_types_keeps_them() {
    let module = |constant: &str| {
        format!(
            "@g = global i32 0\n@h = global i64 {constant}\n\
             define i32* @f(i32* %p) {{\n  %slot = alloca i32*\n  store i32* %p, i32** %slot\n  br label %next\n\
             next:\n  %q = load i32*, i32** %slot\n  ret i32* %q\n}}\n"
        )
    };
    assert!(optimize(&module("1"), &["-Og"]).contains("ret i32* %p"));
    // Only LLVM 14 has this constant expression, and it checks pointee types.
    let finished = irlsp(["opt", "-", "-Og"], module("udiv (i64 ptrtoint (i32* @g to i64), i64 2)"));
    assert!(
        finished.stderr.contains("skipped `ssa`") && finished.stderr.contains("Upgrade old syntax"),
        "{}",
        finished.stderr
    );
    assert!(finished.stdout.contains("load i32*, i32** %slot") && !finished.stdout.contains("next:"));
}

/// A pass that recursed on these would overflow its stack, and a quadratic one would not end.
#[test]
fn very_large_functions_are_optimized() {
    const SIZE: usize = 20_000;
    let mut module = String::new();
    let mut function = |name: &str, start: &str, part: &dyn Fn(usize, usize) -> String, end: &str| {
        writeln!(module, "define i32 @{name}(i32 %x, i1 %c) {{\nentry:\n%s = alloca i32\nstore i32 1, ptr %s\n{start}")
            .unwrap();
        (0..SIZE).for_each(|n| writeln!(module, "{}", part(n, n + 1)).unwrap());
        writeln!(module, "b{SIZE}:\n{end}\n%r = load i32, ptr %s\nret i32 %r\n}}").unwrap();
    };
    function("chain", "br label %b0", &|n, next| format!("b{n}: br label %b{next}"), "");
    let nest = |n, next| format!("b{n}: br i1 %c, label %b{next}, label %e{n}\ne{next}: br label %e{n}");
    function("nest", "br label %b0", &nest, &format!("br label %e{SIZE}\ne0:"));
    let cases: String = (0..SIZE).map(|n| format!("i32 {n}, label %b{n}\n")).collect();
    let switch = format!("switch i32 %x, label %b{SIZE} [\n{cases}]");
    function("cases", &switch, &|n, _| format!("b{n}: store i32 1, ptr %s br label %b{SIZE}"), "");
    function("fallthrough", &switch, &|n, next| format!("b{n}: br label %b{next}"), "");
    let dead_loops = |n, next| {
        format!(
            "b{n}: br i1 %k{n}, label %l{n}, label %j{n}\nl{n}: br i1 %c, label %l{n}, label %j{n}\n\
             j{n}: %k{next} = phi i1 [ false, %b{n} ], [ true, %l{n} ] br label %b{next}"
        )
    };
    function("dead_loops", "br label %go\ngo: %k0 = phi i1 [ false, %entry ] br label %b0", &dead_loops, "");
    let output = optimize(&module, &["-O1"]);
    assert!(output.matches("ret i32 1").count() == 5 && output.lines().count() < 30, "{output:.2000}");
}

#[test]
fn a_slot_is_promoted_through_a_very_deep_nest_of_loops() {
    const DEPTH: usize = 20_000;
    let mut module = "define i32 @f(i1 %c) {\n%s = alloca i32\nstore i32 1, ptr %s\nbr label %h0\n".to_owned();
    for (n, next) in (0..DEPTH).zip(1..) {
        writeln!(module, "h{n}: br label %h{next}\nl{next}: br i1 %c, label %h{n}, label %l{n}").unwrap();
    }
    module += &format!("h{DEPTH}: %old = load i32, ptr %s\n%new = add i32 %old, 1\nstore i32 %new, ptr %s\n");
    module += &format!("br label %l{DEPTH}\nl0: %r = load i32, ptr %s\nret i32 %r\n}}\n");
    let output = optimize(&module, &["--passes", "ssa"]);
    assert!(output.matches(" = phi ").count() == DEPTH && output.contains("ret i32 %new"));
}

/// Each pass has a section with two blocks of IR: a function before, and after. `IRLSP_REFRESH=1` rewrites the second.
#[test]
fn the_pass_reference_is_true() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/passes.md");
    let mut reference = fs::read_to_string(path).unwrap();
    let mut expect = |heading: &str, block: usize, actual: &dyn Fn(&str) -> String| {
        let start = reference.find(&format!("# {heading}\n")).unwrap_or_else(|| panic!("no section {heading}"));
        let section = reference[start..].split("\n#").next().unwrap().to_owned();
        let blocks: Vec<_> = section.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap().1).collect();
        let (written, actual) = (blocks[block], actual(blocks[0]));
        assert!(block == 0 || actual != blocks[0], "the example of {heading} shows no change");
        if actual != written {
            assert!(env::var_os("IRLSP_REFRESH").is_some(), "{heading} is out of date; run with IRLSP_REFRESH=1");
            let at = start + section.rfind(&format!("{written}```")).unwrap();
            reference.replace_range(at..at + written.len(), &actual);
            fs::write(path, &reference).unwrap();
        }
    };
    for pass in pass_names() {
        expect(&format!("`{pass}`"), 1, &|before| optimize(before, &["--passes", &pass]));
    }
    let listing = irlsp(["passes"], "").success();
    expect("Pipelines", 0, &|_| listing.split("\n\n").find(|part| part.starts_with("-O2")).unwrap().to_owned() + "\n");
}

#[test]
fn the_comment_that_lists_a_functions_attributes_follows_them() {
    let text = "; Function Attrs: cold\ndefine i32 @f() #0 {\n  ret i32 0\n}\nattributes #0 = { cold \"key\" }\n";
    let result = irlsp(["opt", "-", "--passes", "pure-const"], text).success();
    let comment = result.lines().next().unwrap();
    assert!(comment.ends_with(" cold") && comment.contains("nounwind") && !comment.contains("key"), "{result}");
}

#[test]
fn a_long_chain_of_only_calls_is_inlined_in_pieces() {
    let link = |number: usize| {
        let (linkage, next) = (if number == 0 { "" } else { "internal " }, number + 1);
        let work = "  call void @work()\n".repeat(10);
        format!("define {linkage}void @f{number}() {{\n{work}  call void @f{next}()\n  ret void\n}}\n")
    };
    let text = (0..40).map(link).collect::<String>() + "declare void @f40()\ndeclare void @work()\n";
    let inlined = optimize(&text, &["--passes", "inline,globaldce"]);
    let left: Vec<_> = inlined.lines().filter(|line| line.starts_with("define")).collect();
    assert_eq!(left, ["define void @f0() {", "define internal void @f16() {", "define internal void @f32() {"]);
}

/// Not among the cases, since LLVM 22 does not know the attribute.
#[test]
fn no_pass_looks_into_a_noipa_function_for_its_caller() {
    let text = "define internal i8 @odd(i8 %x) noipa {
  %odd = or i8 %x, 1
  ret i8 %odd
}

define i8 @three() {
  %unused = call i8 @odd(i8 2)
  %three = call i8 @odd(i8 2)
  ret i8 %three
}
";
    let optimized = irlsp(["opt", "-", "-O2", "--llvm-version", "23"], text).success();
    let (before_header, body) = text.split_once("@three() {").unwrap();
    assert!(optimized.starts_with(before_header) && optimized.replace("tail ", "").ends_with(body), "{optimized}");
}
