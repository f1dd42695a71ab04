//! Each command of `docs/tour.md` prints what the page says.

use std::process::Command;

use harness::{Scratch, irlsp_path, run};

#[test]
fn the_tour_is_true() {
    let scratch = Scratch::default();
    let example = scratch.write("gcd.ll", include_str!("../../examples/gcd.ll"));
    let blocks = include_str!("../../docs/tour.md").split("```console\n$ ").skip(1);
    let steps: Vec<&str> = blocks.flat_map(|block| block.split("\n```").next().unwrap().split("\n$ ")).collect();
    assert!(steps.len() > 5);
    for step in steps {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("irlsp() {{ \"$IRLSP\" \"$@\"; }}; {command} 2>&1")]);
        let finished = run(shell.env("IRLSP", irlsp_path()).current_dir(example.parent().unwrap()), "");
        assert_eq!(finished.stdout.trim_end(), expected, "{command}");
    }
}
