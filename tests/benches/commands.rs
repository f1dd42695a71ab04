//! Whole commands, in turns with LLVM's.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use harness::{Scratch, irlsp_path, run};

const TURNS: usize = 5;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    pub(crate) peak_mib: f64,
}

/// GNU time starts the program, since a child of this process would have our own memory counted as its peak.
pub(crate) fn cost(program: impl AsRef<OsStr>, flags: &[&str], file: &Path) -> Cost {
    let (mut command, start) = (Command::new("time"), Instant::now());
    command.arg("--format=%M").arg(program).args(flags).arg(file).stdout(Stdio::null());
    let finished = command.output().expect("this needs GNU time");
    let (seconds, said) = (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&finished.stderr));
    let has_found_differences = flags.first() == Some(&"diff") && finished.status.code() == Some(1);
    assert!(finished.status.success() || has_found_differences, "{command:?} failed: {said}");
    Cost { seconds, peak_mib: said.lines().last().unwrap().parse::<f64>().unwrap() / 1024.0 }
}

/// The value that so many hundredths of the others are at most.
pub(crate) fn percentile(mut values: Vec<f64>, hundredths: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * hundredths).div_ceil(100) - 1]
}

pub(crate) fn title(file: &Path) -> String {
    format!("{} ({:.1} MB)", file.file_name().unwrap().display(), file.metadata().unwrap().len() as f64 / 1e6)
}

fn compare(file: &Path, ours: &[&str], program: &str, theirs: &[&str]) {
    let turns: Vec<_> = (0..TURNS).map(|_| (cost(irlsp_path(), ours, file), cost(program, theirs, file))).collect();
    let median = |ratio: fn(&(Cost, Cost)) -> f64| percentile(turns.iter().map(ratio).collect(), 50);
    let (speed, memory) = (
        median(|(ours, theirs)| theirs.seconds / ours.seconds),
        median(|(ours, theirs)| ours.peak_mib / theirs.peak_mib),
    );
    println!("{}: {speed:.1} times as fast as {program}, in {memory:.2} of its memory", title(file));
}

pub(crate) fn check(file: &Path) {
    compare(file, &["--check"], "llvm-as-22", &["-disable-output"]);
}

/// Against a copy that a pass has changed, and in which every value has a name.
pub(crate) fn diff(file: &Path, scratch: &Scratch) {
    let named = scratch.path("named.ll").display().to_string();
    cost("opt-22", &["-S", "-passes=early-cse,instnamer", "-o", &named], file);
    let turn = |_| {
        cost(irlsp_path(), &["diff", &named], file).seconds / cost(irlsp_path(), &["--check", &named], file).seconds
    };
    println!("{}: {:.1} times the time of checking both", title(file), percentile((0..TURNS).map(turn).collect(), 50));
}

pub(crate) fn opt(file: &Path, scratch: &Scratch) {
    let output = scratch.path("output").display().to_string();
    compare(file, &["opt", "-O2", "-o", &output], "opt-22", &["-O2", "-S", "-o", &output]);
}

pub(crate) fn asm(file: &Path, scratch: &Scratch) {
    let output = scratch.path("output").display().to_string();
    compare(file, &["asm", "--backend", "builtin", "-o", &output], "llc-22", &["-O0", "-o", &output]);
}

/// The bytes of code, for the file's own target, against `llc -O2`'s.
pub(crate) fn size(file: &Path, scratch: &Scratch) {
    let (assembly, object) = (scratch.path("code.s").display().to_string(), scratch.path("code.o"));
    let text = std::fs::read_to_string(file).unwrap();
    let triple = text.lines().find_map(|line| line.strip_prefix("target triple = \"")?.strip_suffix('"'));
    let code_bytes = || {
        let mut assembler = Command::new("clang-22");
        run(assembler.args(["-c", "-target", triple.unwrap_or("x86_64-linux-gnu"), &assembly, "-o"]).arg(&object), "")
            .success();
        let sections = run(Command::new("llvm-size-22").arg("-A").arg(&object), "").success();
        let code = sections.lines().filter(|line| line.starts_with(".text") || line.starts_with("__text"));
        code.map(|line| line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap()).sum::<f64>()
    };
    cost(irlsp_path(), &["asm", "--backend", "builtin", "-o", &assembly], file);
    let ours = code_bytes();
    cost("llc-22", &["-O2", "--relocation-model=pic", "-o", &assembly], file);
    println!("{}: {:.2} times the code of llc -O2", title(file), ours / code_bytes());
}
