//! Seeded random programs must print the same before and after each pass.
//!
//! A function is any graph at all, with empty blocks, repeated edges and cycles that have several entries. It keeps its
//! variables in stack slots, and mixes what it does into a hash. Each edge that leads back costs fuel, so it ends.

use std::fmt::Write;

use fastrand::Rng;
use harness::{Author, optimize, run_program, seeds};

use crate::file_tests::pass_names;

const FUNCTIONS: usize = 40;
const SLOTS: usize = 4;

const PRELUDE: &str = r#"
@hash = global i32 0
@format = private constant [7 x i8] c"%d %x\0A\00"
declare i32 @printf(ptr, ...)

define void @mix(i32 %value) {
  %old = load i32, ptr @hash
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %value
  store i32 %new, ptr @hash
  ret void
}

define void @report(i32 %function) {
  %hash = load i32, ptr @hash
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %function, i32 %hash)
  store i32 0, ptr @hash
  ret void
}
"#;

struct Generator {
    rng: Rng,
    text: String,
    names: usize,
}

impl Author for Generator {
    fn rng_and_text(&mut self) -> (&mut Rng, &mut String) {
        (&mut self.rng, &mut self.text)
    }
}

impl Generator {
    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("t{}", self.names)
    }

    fn operand(&mut self) -> String {
        match self.rng.usize(..SLOTS + 2) {
            slot @ ..SLOTS => self.emit(format!("load i32, ptr %s{slot}")),
            _ => self.rng.i32(-2..5).to_string(),
        }
    }

    fn compare(&mut self, left: &str) -> String {
        let (test, right) = (self.pick(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "uge"]), self.operand());
        self.emit(format!("icmp {test} i32 {left}, {right}"))
    }

    fn condition(&mut self) -> String {
        let left = self.operand();
        if self.rng.u8(..8) == 0 { self.rng.bool().to_string() } else { self.compare(&left) }
    }

    fn statement(&mut self) {
        let (left, right) = (self.operand(), self.operand());
        let result = match self.rng.u8(..10) {
            0 | 1 => return self.line(format!("call void @mix(i32 {left})")),
            2 => return self.counted_loop(&left, &right),
            3 | 4 => left,
            5 => {
                let condition = self.condition();
                self.emit(format!("select i1 {condition}, i32 {left}, i32 {right}"))
            }
            _ => {
                let op = self.pick(&["add", "sub", "mul", "and", "or", "xor"]);
                self.emit(format!("{op} i32 {left}, {right}"))
            }
        };
        let slot = self.rng.usize(..SLOTS);
        self.line(format!("store i32 {result}, ptr %s{slot}"));
    }

    /// `for (i = start & 3; i < (end & 15); i += step) if (i ? border) … else …`
    fn counted_loop(&mut self, start: &str, end: &str) {
        let (start, end) = (self.emit(format!("and i32 {start}, 3")), self.emit(format!("and i32 {end}, 15")));
        let [head, body, yes, no, latch, exit] = [(); 6].map(|()| self.fresh());
        self.line(format!("store i32 {start}, ptr %i\n  br label %{head}\n{head}:"));
        let counter = self.emit("load i32, ptr %i");
        let more = self.emit(format!("icmp slt i32 {counter}, {end}"));
        self.line(format!("br i1 {more}, label %{body}, label %{exit}\n{body}:"));
        let guard = self.compare(&counter);
        self.line(format!("br i1 {guard}, label %{yes}, label %{no}\n{yes}:"));
        self.line(format!("call void @mix(i32 {counter})\n  br label %{latch}\n{no}:"));
        self.line(format!("call void @mix(i32 99)\n  br label %{latch}\n{latch}:"));
        let step = self.rng.u8(1..4);
        let next = self.emit(format!("add nsw i32 {counter}, {step}"));
        self.line(format!("store i32 {next}, ptr %i\n  br label %{head}\n{exit}:"));
    }

    fn terminator(&mut self, block: usize, last: usize) {
        let [a, b, c, d] = [(); 4].map(|()| self.rng.usize(block + 1..=last.min(block + 4)));
        let branch = match self.rng.u8(..7) {
            0 => format!("br label %b{a}"),
            1 => {
                let cases = format!("i32 0, label %b{b} i32 1, label %b{c} i32 -1, label %b{d}");
                format!("switch i32 {}, label %b{a} [ {cases} ]", self.operand())
            }
            2 | 3 => {
                let fuel = self.emit("load i32, ptr %fuel");
                let less = self.emit(format!("sub i32 {fuel}, 1"));
                self.line(format!("store i32 {less}, ptr %fuel"));
                let has_fuel = self.emit(format!("icmp sgt i32 {fuel}, 0"));
                format!("br i1 {has_fuel}, label %b{}, label %b{a}", self.rng.usize(..=block))
            }
            _ => format!("br i1 {}, label %b{a}, label %b{b}", self.condition()),
        };
        self.line(&branch);
    }

    fn function(&mut self, number: usize) {
        writeln!(self.text, "\ndefine void @f{number}(i32 %x, i32 %y) {{\nentry:").unwrap();
        self.line("%i = alloca i32\n  %fuel = alloca i32\n  store i32 9, ptr %fuel");
        for slot in 0..SLOTS {
            let first = self.pick(&["%x", "%y", "0", "1"]);
            self.line(format!("%s{slot} = alloca i32\n  store i32 {first}, ptr %s{slot}"));
        }
        self.line("br label %b0");
        let last = self.rng.usize(2..16);
        for block in 0..last {
            self.line(format!("b{block}:"));
            if self.rng.u8(..3) == 0 {
                let target = self.rng.usize(block + 1..=last.min(block + 3));
                self.line(format!("br label %b{target}"));
            } else {
                (0..self.rng.u8(..4)).for_each(|_| self.statement());
                self.terminator(block, last);
            }
        }
        self.line(format!("b{last}:"));
        for slot in 1..SLOTS {
            let value = self.emit(format!("load i32, ptr %s{slot}"));
            self.line(format!("call void @mix(i32 {value})"));
        }
        self.text += "  ret void\n}\n";
    }
}

pub(crate) fn program(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), text: PRELUDE.to_owned(), names: 0 };
    (0..FUNCTIONS).for_each(|number| generator.function(number));
    generator.text += "\ndefine i32 @main() {\n";
    for number in 0..FUNCTIONS {
        for (x, y) in [(0, 1), (-1, 7), (14, 2), (i32::MAX, i32::MIN)] {
            generator.line(format!("call void @f{number}(i32 {x}, i32 {y})"));
        }
        generator.line(format!("call void @report(i32 {number})"));
    }
    generator.text + "  ret i32 0\n}\n"
}

#[test]
fn each_pass_keeps_what_a_program_prints() {
    for seed in seeds(2) {
        let (program, names) = (program(seed), pass_names());
        let expected = run_program(&program).success();
        let promoted = optimize(&program, &["--passes", "ssa"]);
        let mut changers = 0;
        for pass in &names {
            let before = if pass == "ssa" { &program } else { &promoted };
            let after = optimize(before, &["--passes", pass]);
            if after != *before {
                changers += 1;
                assert_eq!(run_program(&after).success(), expected, "`{pass}`, seed {seed}");
            }
        }
        assert!(changers >= 15, "the program gives only {changers} passes something to do");
    }
}

#[test]
fn each_level_and_any_order_keeps_what_a_program_prints() {
    for seed in seeds(2) {
        let (program, mut names) = (program(1000 + seed), [pass_names(), pass_names()].concat());
        let expected = run_program(&program).success();
        Rng::with_seed(seed).shuffle(&mut names);
        for pipeline in ["-Og", "-O1", "-O2", &format!("--passes={}", names.join(","))] {
            let after = optimize(&program, &[pipeline, "--verify-each"]);
            assert_eq!(run_program(&after).success(), expected, "{pipeline}, seed {seed}");
        }
    }
}

#[test]
fn a_second_run_changes_nothing() {
    for seed in seeds(2) {
        let promoted = optimize(&program(2000 + seed), &["--passes", "ssa"]);
        for pass in ["jump", "layout", "ssa", "copyprop", "dce"] {
            let once = optimize(&promoted, &["--passes", pass]);
            assert!(optimize(&once, &["--passes", pass]) == once, "`{pass}`, seed {seed}");
        }
    }
}
