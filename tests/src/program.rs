//! Running a module that has a `main`.

use std::path::PathBuf;
use std::process::Command;

use crate::{Finished, Scratch, irlsp, optional_tool, run};

pub const AARCH64: &str = "aarch64-linux-gnu";

/// Through irlsp's back end and `cc`, linked with the C source `helpers`. `None` where that code cannot run.
pub fn run_natively(module: &str, helpers: &str) -> Option<Finished> {
    if !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        return None;
    }
    let scratch = Scratch::default();
    let code = scratch.write("program.s", irlsp(["asm", "-"], module).success());
    Some(run(&mut Command::new(link(Command::new("cc"), &scratch, &[code], helpers)), ""))
}

/// The built-in back end's code.
pub fn assembly_for(triple: &str, module: &str) -> String {
    irlsp(["asm", "-", "--backend", "builtin", "--target", triple], module).success()
}

/// Like [`run_natively`] for AArch64, under QEMU.
pub fn run_emulated(module: &str, helpers: &str) -> Option<Finished> {
    let scratch = Scratch::default();
    link_and_emulate(&scratch, &[scratch.write("program.s", assembly_for(AARCH64, module))], helpers)
}

/// Each target whose code can run here, with what that does.
pub fn run_on_each_target(module: &str, helpers: &str) -> impl Iterator<Item = (&'static str, Finished)> {
    let runs = [("x86-64", run_natively(module, helpers)), ("AArch64", run_emulated(module, helpers))];
    runs.into_iter().filter_map(|(target, finished)| Some((target, finished?)))
}

/// `inputs` are for the AArch64 compiler, if it and QEMU are installed.
pub fn link_and_emulate(scratch: &Scratch, inputs: &[PathBuf], helpers: &str) -> Option<Finished> {
    let (compiler, mut emulator) = (optional_tool("aarch64-linux-gnu-gcc")?, optional_tool("qemu-aarch64")?);
    Some(run(emulator.args(["-L", "/usr/aarch64-linux-gnu"]).arg(link(compiler, scratch, inputs, helpers)), ""))
}

fn link(mut compiler: Command, scratch: &Scratch, inputs: &[PathBuf], helpers: &str) -> PathBuf {
    compiler.args((!helpers.is_empty()).then(|| scratch.write("helpers.c", helpers))).args(inputs);
    run(compiler.arg("-lm").arg("-o").arg(scratch.path("program")), "").success();
    scratch.path("program")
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
