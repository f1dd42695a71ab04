//! Running a module that has a `main`.

use std::process::Command;

use crate::{Finished, Scratch, irlsp, optional_tool, run};

/// Through irlsp's back end and `cc`, linked with the C source `helpers`. `None` where that code cannot run.
pub fn run_natively(module: &str, helpers: &str) -> Option<Finished> {
    if !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        return None;
    }
    let scratch = Scratch::default();
    let mut link = Command::new("cc");
    link.arg(scratch.write("program.s", irlsp(["asm", "-"], module).success()));
    link.args((!helpers.is_empty()).then(|| scratch.write("helpers.c", helpers)));
    run(link.arg("-lm").arg("-o").arg(scratch.path("program")), "").success();
    Some(run(&mut Command::new(scratch.path("program")), ""))
}

/// Through LLVM's `lli`, if it is installed.
pub fn run_with_llvm(module: &str) -> Option<Finished> {
    Some(run(optional_tool("lli-22")?.arg("-O0"), module))
}

/// What the module does, by every means that this machine has. They must agree.
#[track_caller]
pub fn run_program(module: &str) -> Finished {
    let (native, llvm) = (run_natively(module, ""), run_with_llvm(module));
    if let (Some(native), Some(llvm)) = (&native, &llvm) {
        assert_eq!(
            (native.status, &native.stdout),
            (llvm.status, &llvm.stdout),
            "irlsp's code and lli disagree on:\n{module}"
        );
    }
    native.or(llvm).expect("running a module needs x86-64 Linux, or lli-22")
}
