//! Single rules of the verifier, from the files in `tests/rules/`.
//!
//! A line is a module with `«wrong|right»` at the one place that decides, under the `[code]` of its error. One that
//! starts with parameters has the body of a function `@f`, and perhaps after `##` the rest of its module.
//! A code may be followed by the version that judges, in place of 22, and by one that lacks the rule: `22, not 19`.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use harness::{Scratch, optional_tool, run};

fn module(line: &str) -> String {
    if !line.starts_with('(') {
        return format!("{line}\n");
    }
    let (function, after) = line.split_once("##").unwrap_or((line, ""));
    let mut depth = 0;
    let end = function.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    });
    let (params, body) = function.split_at(end.unwrap() + 1);
    format!("define void @f{params} {{\n{body}\n  ret void\n}}\n{after}\n")
}

struct Case {
    module: String,
    version: String,
    /// The code of its error, if it has one.
    code: Option<String>,
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap() {
        let (text, mut heading) = (fs::read_to_string(file.unwrap().path()).unwrap(), String::new());
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let Some((before, rest)) = line.split_once('«') else {
                heading = line.to_owned();
                continue;
            };
            let (choice, after) = rest.split_once('»').unwrap();
            let (wrong, right) = choice.split_once('|').unwrap();
            let (code, versions) = heading.split_once(' ').unwrap_or((&heading, "22"));
            let (version, without) =
                versions.split_once(", not ").map_or((versions, None), |(one, other)| (one, Some(other)));
            let case = |form: &str, version: &str, code: Option<&str>| Case {
                module: module(&format!("{before}{form}{after}")),
                version: version.to_owned(),
                code: code.map(str::to_owned),
            };
            cases.extend([case(wrong, version, Some(code)), case(right, version, None)]);
            cases.extend(without.map(|without| case(wrong, without, None)));
        }
    }
    cases
}

#[test]
fn each_rule_rejects_the_wrong_form_and_accepts_the_right_one() {
    let (cases, mut wrong) = (cases(), String::new());
    for version in cases.iter().map(|case| &case.version).collect::<BTreeSet<_>>() {
        let scratch = Scratch::default();
        let own = || cases.iter().filter(|case| case.version == *version).enumerate();
        for (number, case) in own() {
            scratch.write(&format!("case{number}.ll"), &case.module);
        }
        let report = scratch.irlsp(["--check", "--llvm-version", version, "--format", "short", "."]).stdout;
        for (number, Case { module, code, .. }) in own() {
            let is_its_error = |line: &&str| line.contains(&format!("case{number}.ll:")) && line.contains(": error[");
            let errors: Vec<&str> = report.lines().filter(is_its_error).collect();
            if !code.as_ref().map_or(errors.is_empty(), |code| errors.iter().any(|error| error.contains(code))) {
                wrong += &format!("LLVM {version}: expected {code:?}, found {errors:?} in {module}\n");
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn llvm_agrees_with_each_rule() {
    if optional_tool("llvm-as-22").is_none() {
        return;
    }
    let mut wrong = String::new();
    for Case { module, version, code } in cases() {
        // The other versions judge their rules where they happen to be installed.
        let assembler = || Command::new(format!("llvm-as-{version}"));
        if version != "22" && assembler().arg("--version").output().is_err() {
            continue;
        }
        let verdict = run(assembler().arg("--disable-output"), &module);
        if (verdict.status == Some(0)) != code.is_none() {
            wrong += &format!("LLVM {version}: expected {code:?} in {module}{}\n", verdict.stderr);
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
