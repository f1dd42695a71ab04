//! What clang emits, through the back end. The program must print what clang's own build of it does.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use std::process::Command;

use harness::{Scratch, irlsp, optional_tool, run};

#[test]
fn a_cxx_program_runs_as_clang_builds_it() {
    let scratch = Scratch::default();
    let (source, program) =
        (scratch.write("features.cpp", include_str!("../cases/native/features.cpp")), scratch.path("program"));
    for level in ["-O0", "-O2"] {
        let clang = || optional_tool("clang++-22");
        let Some(mut compile) = clang() else { return };
        let module =
            run(compile.args(["-std=c++20", "-w", level, "-S", "-emit-llvm", "-o", "-"]).arg(&source), "").success();
        let ours = scratch.write("ours.s", irlsp(["asm", "-"], &module).success());
        let outputs = [ours, scratch.write("theirs.ll", &module)].map(|code| {
            run(clang().unwrap().arg("-w").arg(code).arg("-o").arg(&program), "").success();
            run(&mut Command::new(&program), "").success()
        });
        assert_eq!(outputs[0], outputs[1], "at {level}");
    }
}
