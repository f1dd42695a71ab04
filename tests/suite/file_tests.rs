//! The cases in `cases/<pass>/*.ll`, each with its expectation in comments at its end.
//!
//! A case is given to `irlsp opt --passes <pass>`, or to the arguments on its `; ARGS:` line. Its expectation is the
//! remarks, then each top-level definition that the output has and the input has not. LLVM must accept the output, the
//! prover must not refute it, and a case that defines `@main` must do the same before and after.
//!
//! `IRLSP_REFRESH=1` rewrites the expectations; `IRLSP_CASE=word` runs only the cases whose path has that word.

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use harness::{irlsp, optional_tool, run, run_program};

const MARKER: &str = "; ---- expected ----\n";

#[test]
fn each_case_gives_its_expectation() {
    let word = env::var("IRLSP_CASE").unwrap_or_default();
    let mut cases: Vec<(String, PathBuf)> = Vec::new();
    for pass in pass_names() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(&pass);
        let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
        let is_wanted =
            |path: &PathBuf| path.extension() == Some("ll".as_ref()) && path.to_string_lossy().contains(&word);
        cases.extend(paths.filter(is_wanted).map(|path| (pass.clone(), path)));
    }
    cases.sort();
    assert!(!cases.is_empty(), "no case matches");

    let mut failed = Vec::new();
    for batch in cases.chunks(thread::available_parallelism().map_or(1, usize::from)) {
        thread::scope(|scope| {
            let threads: Vec<_> = batch.iter().map(|(pass, path)| (path, scope.spawn(|| check(pass, path)))).collect();
            failed.extend(threads.into_iter().filter_map(|(path, thread)| thread.join().err().map(|_| path)));
        });
    }
    assert!(failed.is_empty(), "these cases failed: {failed:#?}");
}

/// From the first section of `irlsp passes`.
pub(crate) fn pass_names() -> Vec<String> {
    let listing = irlsp(["passes"], "").success();
    let rows = listing.lines().skip(1).take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    rows.map(|row| row.split_whitespace().next().unwrap().to_owned()).collect()
}

fn check(pass: &str, path: &Path) {
    let (name, text) = (path.display(), fs::read_to_string(path).unwrap());
    let (input, expected) = text.split_once(MARKER).unwrap_or((&text, ""));
    let own_arguments = input.lines().find_map(|line| line.strip_prefix("; ARGS:"));
    let arguments = own_arguments.map_or(vec!["--passes", pass], |words| words.split_whitespace().collect());
    let finished = irlsp(["opt", "-", "--remarks=all", "--verify-each"].iter().chain(&arguments), input);
    assert_eq!(finished.status, Some(0), "{name}: {}", finished.stderr);
    let output = finished.stdout;

    // Time may run out on a slow machine, which refutes nothing.
    let proof = irlsp(["opt", "-", "--prove-each", "--timeout", "1", "--unroll", "2"].iter().chain(&arguments), input);
    assert!(proof.status == Some(0) && !proof.stderr.contains("fault in irlsp"), "{name}: {}", proof.stderr);

    let actual = expectation(input, &output, &finished.stderr);
    if env::var_os("IRLSP_REFRESH").is_none() {
        assert!(actual == expected, "{name} gives this; if it is right, run with IRLSP_REFRESH=1:\n{actual}");
    } else if actual != expected {
        fs::write(path, format!("{}\n\n{MARKER}{actual}", input.trim_end())).unwrap();
    }
    if let Some(mut assembler) = optional_tool("llvm-as-22") {
        let verdict = run(assembler.arg("-disable-output"), &output);
        assert!(verdict.status == Some(0) && verdict.stderr.is_empty(), "{name}: {}", verdict.stderr);
    }
    if input.lines().any(|line| line.starts_with("define") && line.contains("@main(")) {
        let before = run_program(input);
        assert!(before.status.is_some() && before.stderr.is_empty(), "{name} does not run: {before:?}");
        assert_eq!(run_program(&output), before, "{name} does something else after the pass");
    }
}

fn expectation(input: &str, output: &str, remarks: &str) -> String {
    let old = definitions(input);
    let mut lines: Vec<&str> = remarks.lines().map(|line| line.strip_prefix("<stdin>:").unwrap_or(line)).collect();
    for new in definitions(output).into_iter().filter(|definition| !old.contains(definition)) {
        lines.extend((new.len() > 1).then_some("").into_iter().chain(new));
    }
    lines.extend((input == output).then_some("unchanged"));
    lines.iter().map(|line| format!("; {line}").trim_end().to_owned() + "\n").collect()
}

/// The lines of each function, and each other line that is no comment.
fn definitions(text: &str) -> Vec<Vec<&str>> {
    let (mut all, mut in_function) = (Vec::<Vec<&str>>::new(), false);
    for line in text.lines() {
        match all.last_mut() {
            Some(function) if in_function => function.push(line),
            _ if line.is_empty() || line.starts_with(';') => {}
            _ => all.push(vec![line]),
        }
        in_function = (in_function || line.starts_with("define")) && !line.starts_with('}');
    }
    all
}
