//! Single rules of the verifier, from the files in `tests/rules/`.
//!
//! A line is a module with `«wrong|right»` at the one place that decides, under the `[code]` of its error. One that
//! starts with parameters has the body of a function `@f`, and perhaps after `##` the rest of its module.

use std::fs;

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

/// Each module, with the code of its error if it has one.
fn cases() -> Vec<(String, Option<String>)> {
    let mut cases = Vec::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap() {
        let (text, mut code) = (fs::read_to_string(file.unwrap().path()).unwrap(), String::new());
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let Some((before, rest)) = line.split_once('«') else {
                code = line.to_owned();
                continue;
            };
            let (choice, after) = rest.split_once('»').unwrap();
            let (wrong, right) = choice.split_once('|').unwrap();
            cases.push((module(&format!("{before}{wrong}{after}")), Some(code.clone())));
            cases.push((module(&format!("{before}{right}{after}")), None));
        }
    }
    cases
}

#[test]
fn each_rule_rejects_the_wrong_form_and_accepts_the_right_one() {
    let (scratch, cases) = (Scratch::default(), cases());
    for (number, (module, _)) in cases.iter().enumerate() {
        scratch.write(&format!("case{number}.ll"), module);
    }
    let report = scratch.irlsp(["--check", "--format", "short", "."]).stdout;
    let mut wrong = String::new();
    for (number, (module, code)) in cases.iter().enumerate() {
        let own = |line: &&str| line.contains(&format!("case{number}.ll:")) && line.contains(": error[");
        let errors: Vec<&str> = report.lines().filter(own).collect();
        if !code.as_ref().map_or(errors.is_empty(), |code| errors.iter().any(|error| error.contains(code))) {
            wrong += &format!("expected {code:?}, found {errors:?} in {module}\n");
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
    for (module, code) in cases() {
        let verdict = run(std::process::Command::new("llvm-as-22").arg("--disable-output"), &module);
        if (verdict.status == Some(0)) != code.is_none() {
            wrong += &format!("expected {code:?} in {module}{}\n", verdict.stderr);
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
