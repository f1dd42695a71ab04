//! irlsp's speed and memory, as ratios to LLVM 22 in the same run. `docs/speed.md` says how to run it.

mod commands;
mod editing;
mod growth;
mod inputs;

use std::path::PathBuf;

use harness::Scratch;

const JOBS: [&str; 8] = ["check", "diff", "opt", "asm", "size", "keystroke", "growth", "day"];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let (jobs, files): (Vec<&str>, Vec<&str>) = words.iter().map(String::as_str).partition(|word| JOBS.contains(word));
    let scratch = Scratch::default();
    let or_generated = |functions| match files[..] {
        [] => vec![scratch.write("generated.ll", inputs::many_functions(functions))],
        _ => files.iter().map(PathBuf::from).collect(),
    };
    for job in JOBS.into_iter().filter(|job| jobs.is_empty() || jobs.contains(job)) {
        println!("== {job}");
        match job {
            "check" => or_generated(50_000).iter().for_each(|file| commands::check(file)),
            "diff" => or_generated(50_000).iter().for_each(|file| commands::diff(file, &scratch)),
            "opt" => or_generated(2000).iter().for_each(|file| commands::opt(file, &scratch)),
            "asm" => or_generated(10_000).iter().for_each(|file| commands::asm(file, &scratch)),
            "size" => or_generated(1000).iter().for_each(|file| commands::size(file, &scratch)),
            "keystroke" => or_generated(50_000).iter().for_each(|file| editing::keystrokes(file)),
            "growth" => growth::run(&scratch),
            _ => or_generated(10_000).iter().for_each(|file| editing::long_day(file)),
        }
    }
}
