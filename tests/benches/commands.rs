//! Whole commands, in turns with LLVM's.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use harness::{Scratch, irlsp_path};
use wait4::Wait4;

const TURNS: usize = 5;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    pub(crate) peak_mib: f64,
}

pub(crate) fn cost(program: impl AsRef<OsStr>, flags: &[&str], file: &Path) -> Cost {
    let (mut command, start) = (Command::new(program), Instant::now());
    command.args(flags).arg(file).stdout(Stdio::null()).stderr(Stdio::null());
    let usage =
        command.spawn().and_then(|mut child| child.wait4()).unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(usage.status.success(), "{command:?} failed");
    Cost { seconds: start.elapsed().as_secs_f64(), peak_mib: usage.rusage.maxrss as f64 / f64::from(1 << 20) }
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

pub(crate) fn opt(file: &Path, scratch: &Scratch) {
    let output = scratch.path("output").display().to_string();
    compare(file, &["opt", "-O2", "-o", &output], "opt-22", &["-O2", "-S", "-o", &output]);
}

pub(crate) fn asm(file: &Path, scratch: &Scratch) {
    let output = scratch.path("output").display().to_string();
    compare(file, &["asm", "-o", &output], "llc-22", &["-O0", "-o", &output]);
}
