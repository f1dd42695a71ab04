//! Ways to judge the back end's code.

use std::fmt::Write;
use std::process::Command;

use crate::{Scratch, irlsp, run, run_natively, run_on_each_target};

/// A module whose `main` calls functions on arguments and returns 0, or prints the first call that is wrong.
#[derive(Default)]
pub struct Checks {
    functions: String,
    calls: Vec<String>,
    main: String,
}

impl Checks {
    /// `body` computes `%r` from `%a` and `%b`. Each row is the two arguments and the result, as IR constants.
    pub fn add(&mut self, [from, to]: [&str; 2], body: &str, rows: impl IntoIterator<Item = [String; 3]>) {
        let id = self.functions.len();
        writeln!(self.functions, "define {to} @f{id}({from} %a, {from} %b) {{\n  {body}\n  ret {to} %r\n}}").unwrap();
        for [a, b, expected] in rows {
            let n = self.calls.len();
            self.calls.push(format!("{body} with {from} {a}, {b} should give {expected}"));
            writeln!(self.main, "  %r{n} = call {to} @f{id}({from} {a}, {from} {b})\n  %ok{n} = icmp eq {to} %r{n}, {expected}\n  call void @check(i1 %ok{n}, i32 {n})").unwrap();
        }
    }

    pub fn run(&self) {
        let check = "@format = constant [3 x i8] c\"%d\\00\"\ndeclare i32 @printf(ptr, ...)\ndeclare void @exit(i32)\n\
            define void @check(i1 %ok, i32 %n) {\n  br i1 %ok, label %good, label %bad\ngood:\n  ret void\nbad:\n  \
            call i32 (ptr, ...) @printf(ptr @format, i32 %n)\n  call void @exit(i32 0)\n  unreachable\n}\n";
        let module = format!("{check}{}define i32 @main() {{\n{}  ret i32 0\n}}\n", self.functions, self.main);
        let runs: Vec<_> = match module.contains("x86_fp80") {
            true => run_natively(&module, "").map(|finished| ("x86-64", finished)).into_iter().collect(),
            false => run_on_each_target(&module, "").collect(),
        };
        for (target, finished) in runs {
            let wrong = finished.success();
            assert!(wrong.is_empty(), "on {target}, {}", self.calls[wrong.parse::<usize>().unwrap()]);
        }
    }
}

#[track_caller]
pub fn exits_with(status: i32, module: &str, helpers: &str) {
    if let Some(finished) = run_natively(module, helpers) {
        assert_eq!(finished.status, Some(status), "{finished:#?}\n{module}");
    }
    same_in_both_syntaxes(module);
}

pub fn same_in_both_syntaxes(module: &str) {
    if !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        return;
    }
    let scratch = Scratch::default();
    let objects = ["att", "intel"].map(|syntax| {
        // Otherwise this symbol's place in the table depends on the syntax.
        let code =
            ".globl _GLOBAL_OFFSET_TABLE_\n".to_owned() + &irlsp(["asm", "-", "--syntax", syntax], module).success();
        let source = scratch.write("code.s", code);
        run(Command::new("cc").arg("-c").arg(source).arg("-o").arg(scratch.path("code.o")), "").success();
        std::fs::read(scratch.path("code.o")).unwrap()
    });
    assert!(objects[0] == objects[1]);
}

/// On one line, with no labels or directives.
pub fn instructions_in(assembly: &str) -> String {
    let lines = assembly.lines().filter(|line| line.starts_with('\t') && !line.starts_with("\t."));
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("; ")
}
