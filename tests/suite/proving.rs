//! `irlsp prove` and `irlsp opt --prove-each`.
//!
//! In the files under `proofs` the comment above each `@src` gives its verdict, and perhaps a part of the reason.
//! `not proved` allows `refuted` and `unknown`.

use std::fs;
use std::path::Path;

use harness::{Finished, Scratch, irlsp, optional_tool};
use serde_json::{Value, json};

/// No verdict here may rest on the speed of the machine.
const AMPLE: [&str; 2] = ["--timeout", "600"];

const WRONG: &str = "\
define i8 @src(i8 noundef %x) {
  %sum = add i8 %x, 1
  %half = lshr i8 %sum, 1
  ret i8 %half
}
define i8 @tgt(i8 noundef %x) {
  %sum = add nuw i8 %x, 1
  %half = lshr i8 %sum, 1
  ret i8 %half
}
";

fn results(finished: &Finished) -> Vec<Value> {
    finished.json()["results"].as_array().unwrap().clone()
}

fn prove(text: &str, more: &[&str]) -> Vec<Value> {
    results(&irlsp(["prove", "-", "--format", "json"].iter().chain(&AMPLE).chain(more), text))
}

fn check_proofs(more: &[&str], checks_reasons: bool) {
    let paths = |folder| {
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap().map(|entry| entry.unwrap().path())
    };
    for path in paths("proofs").chain(paths("proofs/corners")).filter(|path| path.is_file()) {
        let text = fs::read_to_string(&path).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        let found = prove(&text, more);
        assert_eq!(
            found.len(),
            lines.iter().filter(|line| line.starts_with("define") && line.contains("@src")).count()
        );
        for result in found {
            let comment = lines[result["position"]["line"].as_u64().unwrap() as usize - 2].strip_prefix("; ").unwrap();
            if comment == "not proved" {
                assert!(result["verdict"] == "refuted" || result["verdict"] == "unknown", "{path:?}: {result:#}");
                continue;
            }
            let (verdict, reason) = comment.split_once(": ").unwrap_or((comment, ""));
            let has_reason = result["reason"].as_str().unwrap_or_default().contains(reason);
            assert!(
                result["verdict"] == verdict && (has_reason || !checks_reasons),
                "{path:?} expects `{comment}`: {result:#}"
            );
        }
    }
}

#[test]
fn each_pair_gets_its_verdict() {
    check_proofs(&[], true);
}

#[test]
fn z3_gives_the_same_verdicts() {
    if optional_tool("z3").is_some() {
        check_proofs(&["--solver", "z3"], false);
    }
}

#[test]
fn a_counterexample_has_its_place_and_every_value() {
    let value = |name, value| json!({ "name": name, "value": value });
    let expected = json!({
        "position": { "file": "<stdin>", "line": 7, "column": 3 },
        "inputs": [value("%x", "-1")],
        "memory": [],
        "source": [value("%sum", "0"), value("%half", "0")],
        "target": [value("%sum", "poison"), value("%half", "poison")],
        "replayed": true,
    });
    assert_eq!(prove(WRONG, &[])[0]["counterexample"], expected);
    let shown = irlsp(["prove", "-"], WRONG.replace('\n', "\r\n"));
    assert_eq!(shown.status, Some(1));
    for part in ["@src: the source returns 0, and the target poison", "<stdin>:7:3", "%x = -1"] {
        assert!(shown.stdout.contains(part), "{}", shown.stdout);
    }
}

#[test]
fn a_counterexample_in_memory_is_replayed() {
    let function = |name, result| {
        format!(
            "define i8 @{name}(ptr noundef %p) {{\n%q = load ptr, ptr %p, !noundef !{{}}\n%v = load i8, ptr %q, !noundef !{{}}\n%c = icmp eq i8 %v, 77\n%r = select i1 %c, i8 {result}, i8 0\nret i8 %r\n}}\n"
        )
    };
    let found = &prove(&(function("src", 1) + &function("tgt", 2)), &[])[0]["counterexample"];
    assert!(found["replayed"] == true && found["memory"].to_string().contains("holds 4d"), "{found:#}");
}

#[test]
fn the_status_is_that_of_the_worst_verdict() {
    let pair = |suffix: &str, body: &str| {
        format!("define void @src{suffix}() {{ ret void }}\ndefine void @tgt{suffix}() {{ {body} }}\n")
    };
    let (proved, bounded, refuted) = (
        pair("", "ret void"),
        pair("2", "br label %a\na: %more = freeze i1 poison\nbr i1 %more, label %a, label %b\nb: ret void"),
        pair("_x", "unreachable"),
    );
    let status =
        |parts: &[&str], more: &[&str]| irlsp(["prove", "-"].iter().chain(more), parts.concat()).status.unwrap();
    assert_eq!(
        [status(&[&proved], &[]), status(&[&proved, &bounded], &[]), status(&[&bounded, &refuted], &[])],
        [0, 2, 1]
    );
    assert_eq!(status(&[&proved, &refuted], &["--function", "tgt"]), 0);
    assert_eq!(irlsp(["prove", "-", "--unroll", "3"], &bounded).stdout, "@src2: checked up to 3 iterations\n");
}

#[test]
fn what_cannot_be_compared_is_named() {
    let lone = "define void @src_a() { ret void }\n";
    let refusals: [(&[&str], &str, &str); 5] = [
        (&[], lone, "`@src_a` has no `@tgt_a`"),
        (&[], "", "there is nothing to prove"),
        (&[], "define i8 @src() { ret i16 0 }", "error"),
        (&["--function", "scr_a"], lone, "did you mean `@src_a`"),
        (&["--timeout", "0"], WRONG, "above 0"),
    ];
    for (more, text, part) in refusals {
        let finished = irlsp(["prove", "-"].iter().chain(more), text);
        finished.assert_says(2, part);
    }
}

#[test]
fn two_files_are_compared_by_name() {
    let scratch = Scratch::default();
    let text = |value, extra| {
        format!(
            "define i8 @same() {{ ret i8 1 }}\ndefine i8 @other() {{ ret i8 {value} }}\ndefine void @{extra}() {{ ret void }}\n"
        )
    };
    scratch.write("a.ll", text(1, "old"));
    scratch.write("b.ll", text(2, "new"));
    let finished = scratch.irlsp(["prove", "a.ll", "b.ll", "--format", "json"]);
    let found = results(&finished);
    assert_eq!(
        found.iter().map(|it| [&it["function"], &it["verdict"]]).collect::<Vec<_>>(),
        [["same", "proved"], ["other", "refuted"]]
    );
    assert_eq!(found[1]["counterexample"]["position"]["file"], "b.ll");
    assert!(
        finished.stderr.contains("only the first file defines `@old`")
            && finished.stderr.contains("only the second file defines `@new`")
    );
}

#[test]
fn what_two_files_disagree_on_stands_in_the_way_of_a_proof() {
    let function =
        "declare void @use(ptr)\n@t = constant ptr @g\ndefine void @f(%T %x) {\ncall void @use(ptr @t)\nret void\n}\n";
    let (ty, global) = ("%T = type { i8 }", "@g = constant i8 1, align 16");
    let changes = [
        ("%T = type { i16, i32 }", global, "the types differ"),
        (ty, "@g = constant i8 2, align 16", "`@g` differs"),
        (ty, "@g = constant i8 1, align 1", "`@g` differs"),
        (ty, "@g = thread_local constant i8 1, align 16", "`@g` differs"),
        (ty, "@g = constant i8 1, align 32", "proved"),
    ];
    let scratch = Scratch::default();
    scratch.write("a.ll", format!("{ty}\n{global}\n{function}"));
    for (ty, global, part) in changes {
        scratch.write("b.ll", format!("{ty}\n{global}\n{function}"));
        let finished = scratch.irlsp(["prove", "a.ll", "b.ll"]);
        assert!(finished.stdout.contains(part), "{finished:?}");
    }
}

#[test]
fn a_hard_question_ends_at_the_time_limit() {
    let text = "define i1 @src(i128 %x, i128 %y) {\n%a = zext i128 %x to i256\n%b = zext i128 %y to i256\n%p = mul i256 %a, %b\n\
        %r = icmp eq i256 %p, 57896044618658097711785492504343953926634992332820282019728792003956564819949\nret i1 %r\n}\n\
        define i1 @tgt(i128 %x, i128 %y) { ret i1 false }";
    assert_eq!(
        irlsp(["prove", "-", "--timeout", "0.2"], text).stdout,
        "@src: unknown: the time limit of 0.2 s was reached\n"
    );
}

/// Inputs that are only assumed go through the circuits, where constants would be folded.
#[test]
fn the_prover_agrees_with_the_interpreter() {
    const OPERATIONS: &str = "add,add nsw,sub nuw,mul,mul nsw,mul nuw,udiv,sdiv,urem,srem,sdiv exact,shl,shl nsw,lshr exact,ashr,and,\
        or disjoint,xor,smin,umax,sadd.sat,usub.sat,ushl.sat,fshl,ctpop,ctlz,cttz,abs,bitreverse";
    let (operations, numbers) = (OPERATIONS.split(',').collect::<Vec<_>>(), [0, 1, 2, 3, -1, -4, -3]);
    let (mut pairs, mut expected) = (String::new(), Vec::new());
    for (at, operation) in operations.iter().cycle().take(4 * operations.len()).enumerate() {
        let ty = ["i3", "i8", "i13", "i16"][at / operations.len()];
        let [x, y] = [at * 3 + at / 7, at * 5 + at / 4].map(|turn| numbers[turn % numbers.len()].to_string());
        let call = |rest: &str| format!("call {ty} @llvm.{operation}.{ty}({ty} %x{rest})");
        let instruction = match *operation {
            "fshl" => call(&format!(", {ty} 5, {ty} %y")),
            "ctpop" | "bitreverse" => call(""),
            "ctlz" | "cttz" | "abs" => call(", i1 true"),
            "smin" | "umax" | "sadd.sat" | "usub.sat" | "ushl.sat" => call(&format!(", {ty} %y")),
            _ => format!("{operation} {ty} %x, %y"),
        };
        let function = |name: &str, body: &str| {
            let fixed = |name, value| {
                format!("%is{name} = icmp eq {ty} %{name}, {value}\ncall void @llvm.assume(i1 %is{name})\n")
            };
            format!("define {ty} @{name}({ty} %x, {ty} %y) {{\n{}{}{body}\n}}\n", fixed("x", &x), fixed("y", &y))
        };
        let body = format!("%r = {instruction}\nret {ty} %r");
        let ran = irlsp(["run", "-", "--function", "f", "--", &x, &y], function("f", &body));
        assert!(matches!(ran.status, Some(0 | 120)), "{ran:?}");
        let known = if ran.status == Some(0) {
            format!("ret {ty} {}", ran.stdout.split_whitespace().next().unwrap())
        } else {
            "unreachable".to_owned()
        };
        for (way, [source, target]) in [[&body, &known], [&known, &body]].into_iter().enumerate() {
            pairs += &(function(&format!("src{at}_{way}"), source) + &function(&format!("tgt{at}_{way}"), target));
            expected.push(format!("{instruction} on {x} and {y}: {known}"));
        }
    }
    let found = prove(&pairs, &[]);
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).for_each(|(result, claim)| assert_eq!(result["verdict"], "proved", "{claim}"));
}

const FOLDABLE: &str = "define i8 @f(i8 %x) {\n  %s = alloca i8\n  store i8 %x, ptr %s\n  %v = load i8, ptr %s\n  %r = add i8 %v, 0\n  ret i8 %r\n}\n";

#[test]
fn each_of_our_passes_is_proved() {
    let finished = irlsp(["opt", "-", "--passes", "ssa,forwprop", "--prove-each"].iter().chain(&AMPLE), FOLDABLE);
    assert_eq!(finished.stderr, "irlsp: changes to functions: 2 proved\n");
    assert_eq!(finished.success(), "define i8 @f(i8 %x) {\n  ret i8 %x\n}\n");
}

#[test]
fn the_pass_of_llvms_that_is_refuted_is_named() {
    if optional_tool("opt-22").is_none() {
        return;
    }
    let run = |pipeline: &str, text: &str| {
        irlsp(["opt", "-", "--passes", pipeline, "--prove-each"].iter().chain(&AMPLE), text)
    };
    let right = run("llvm:function(mem2reg,instsimplify)", FOLDABLE);
    right.assert_says(0, "2 proved");
    // LLVM drops a copy of uninitialized bytes, and so leaves poison where `undef` would be.
    let text = "define void @f(ptr %p) {\n%s = alloca [7 x i8]\n%dead = add i8 1, 2\ncall void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 7, i1 false)\nret void\n}\n";
    let wrong = run("llvm:function(dce,instcombine)", text);
    assert!(
        wrong.status == Some(1) && wrong.stdout.is_empty() && wrong.stderr.contains("`llvm:InstCombinePass` on `@f`"),
        "{wrong:?}"
    );
}
