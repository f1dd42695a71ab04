//! What `ccp` and `irlsp run` compute must be what the same instructions give natively.

use std::fmt::Write;

use fastrand::Rng;
use harness::{Finished, irlsp, optimize, run_program, run_with_llvm};

const INTEGER_TESTS: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
pub(crate) const FLOAT_TESTS: [&str; 14] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];

/// A `main` that prints the bits of many results, all of which can be folded.
#[derive(Default)]
struct Program {
    body: String,
    names: usize,
}

impl Program {
    fn value(&mut self, instruction: String) -> String {
        self.names += 1;
        writeln!(self.body, "  %v{} = {instruction}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    fn print(&mut self, bits: u32, instruction: String) {
        let value = self.value(instruction);
        for shift in (0..bits).step_by(32) {
            let part = self.value(format!("lshr i{bits} {value}, {shift}"));
            let word = self.resize(&part, bits, 32, "zext");
            writeln!(self.body, "  call i32 (ptr, ...) @printf(ptr @format, i32 {}, i32 {word})", self.names).unwrap();
        }
    }

    fn resize(&mut self, value: &str, from: u32, to: u32, extension: &str) -> String {
        let cast = if to < from {
            "trunc"
        } else if to == from {
            "bitcast"
        } else {
            extension
        };
        self.value(format!("{cast} i{from} {value} to i{to}"))
    }

    fn print_float(&mut self, (ty, bits): (&str, u32), instruction: String) {
        let value = self.value(instruction);
        self.print(bits, format!("bitcast {ty} {value} to i{bits}"));
    }

    fn integer(&mut self, rng: &mut Rng, bits: u32) -> String {
        let low = [0, 1, -1, 2, i64::MIN, i64::MAX, rng.i64(..), rng.i64(..)][rng.usize(..8)];
        let low = self.resize(&low.to_string(), 64, bits, "sext");
        self.value(format!("shl i{bits} {low}, {}", [0, 0, bits - 1, rng.u32(..bits)][rng.usize(..4)]))
    }

    fn integers(&mut self, rng: &mut Rng, bits: u32) {
        let (a, b) = (self.integer(rng, bits), self.integer(rng, bits));
        for op in ["add", "sub", "mul", "and", "or", "xor"] {
            self.print(bits, format!("{op} i{bits} {a}, {b}"));
        }
        // Neither 0 nor -1.
        let odd = self.value(format!("or i{bits} {b}, 1"));
        let divisor = self.value(format!("and i{bits} {odd}, -3"));
        for op in ["udiv", "urem", "sdiv", "srem"] {
            self.print(bits, format!("{op} i{bits} {a}, {divisor}"));
        }
        for op in ["lshr", "ashr"] {
            self.print(bits, format!("{op} i{bits} {a}, {}", rng.u32(..bits)));
        }
        INTEGER_TESTS.iter().for_each(|test| self.print(1, format!("icmp {test} i{bits} {a}, {b}")));
    }

    fn floats(&mut self, rng: &mut Rng, format @ (ty, _): (&str, u32)) {
        let [a, b] = [(); 2].map(|()| {
            let whole = self.value(format!("sitofp i32 {} to {ty}", rng.i32(-9000..9000) | 1));
            let parts = self.value(format!("uitofp i32 {} to {ty}", rng.u32(1..99)));
            self.value(format!("fdiv {ty} {whole}, {parts}"))
        });
        for op in ["fadd", "fsub", "fmul", "fdiv"] {
            self.print_float(format, format!("{op} {ty} {a}, {b}"));
        }
        self.print_float(format, format!("fneg {ty} {a}"));
        self.print(32, format!("fptosi {ty} {a} to i32"));
        if ty == "double" {
            self.print_float(("float", 32), format!("fptrunc double {a} to float"));
            self.print_float(format, format!("frem double {a}, {b}"));
            self.print_float(("float", 32), format!("uitofp i64 {} to float", rng.i64(..)));
        }
        for other in [&a[..], &b, "0x7FF8000000000000"].into_iter().take(if ty == "double" { 3 } else { 2 }) {
            FLOAT_TESTS.iter().for_each(|test| self.print(1, format!("fcmp {test} {ty} {a}, {other}")));
        }
    }

    fn check(self, run: impl Fn(&str) -> Option<Finished>) {
        let head = "@format = constant [7 x i8] c\"%d %x\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n";
        let before = format!("{head}define i32 @main() {{\n{}  ret i32 0\n}}\n", self.body);
        let after = optimize(&before, &["--passes", "ccp"]);
        assert_eq!(after.lines().find(|line| line.contains("%v")), None, "this was not folded");
        let interpreted = irlsp(["run", "-"], &before).success();
        let [before, after] = [before, after].map(|module| run(&module).map(Finished::success).unwrap_or_default());
        assert_eq!(before.lines().count(), after.lines().count());
        before.lines().zip(interpreted.lines()).for_each(|(native, interpreted)| assert_eq!(native, interpreted));
        before.lines().zip(after.lines()).for_each(|(before, after)| assert_eq!(before, after));
    }
}

fn program(widths: &[u32], formats: &[(&str, u32)]) -> Program {
    let (mut program, mut rng) = (Program::default(), Rng::with_seed(1));
    for _ in 0..8 {
        widths.iter().for_each(|&bits| program.integers(&mut rng, bits));
        formats.iter().for_each(|&format| program.floats(&mut rng, format));
    }
    program
}

#[test]
fn the_usual_types() {
    program(&[8, 16, 32, 64, 128], &[("float", 32), ("double", 64)]).check(|module| Some(run_program(module)));
}

#[test]
fn odd_widths_and_formats() {
    program(&[3, 33, 127, 129, 200], &[("half", 16), ("x86_fp80", 80), ("fp128", 128)]).check(run_with_llvm);
}
