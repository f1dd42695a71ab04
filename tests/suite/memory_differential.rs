//! Random programs on memory that overlaps in every way, run before and after the passes that reason about it.

use fastrand::Rng;
use harness::{Author, optimize, run_program, seeds};

const FUNCTIONS: usize = 40;
/// An access starts at most 16 bytes in, and a counter moves it at most 12 further.
const BYTES: usize = 48;

const PRELUDE: &str = r#"target datalayout = "e-i64:64-n8:16:32:64"
@format = constant [5 x i8] c"%lx\0A\00"
@g = global [48 x i8] zeroinitializer
@h = global [48 x i8] zeroinitializer
@kept = global ptr @h
declare i32 @printf(ptr, ...)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i64 @peek(ptr captures(none) %p) nounwind willreturn memory(argmem: read) {
  %r = load i64, ptr %p, align 1
  ret i64 %r
}

define void @poke(i64 %x) nounwind willreturn {
  %p = load ptr, ptr @kept
  store i64 %x, ptr %p, align 1
  ret void
}

define void @show(i64 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}
"#;

struct Generator {
    rng: Rng,
    text: String,
    /// The pointers that this function mostly uses.
    bases: Vec<&'static str>,
    /// The counters of the loops around this place.
    counters: Vec<String>,
}

impl Author for Generator {
    fn rng_and_text(&mut self) -> (&mut Rng, &mut String) {
        (&mut self.rng, &mut self.text)
    }
}

impl Generator {
    fn pointer(&mut self) -> String {
        let (base, offset) = (self.bases[self.rng.usize(..self.bases.len())], self.pick(&[0, 0, 0, 4, 4, 8, 2, 16]));
        let pointer = self.emit(format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"));
        let Some(counter) = self.counters.last().cloned().filter(|_| self.rng.u8(..3) == 0) else { return pointer };
        let counter = self.emit(format!("load i32, ptr {counter}"));
        let index = self.emit(format!("sext i32 {counter} to i64"));
        self.emit(format!("getelementptr inbounds i32, ptr {pointer}, i64 {index}"))
    }

    /// Takes a number into the function's result.
    fn mix(&mut self, number: &str) {
        let old = self.emit("load i64, ptr %sum");
        let scaled = self.emit(format!("mul i64 {old}, 31"));
        let new = self.emit(format!("add i64 {scaled}, {number}"));
        self.line(format!("store i64 {new}, ptr %sum"));
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..4 + depth) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: u32) {
        let (ty, length) = (self.pick(&["i32", "i32", "i32", "i32", "i8", "i16"]), self.pick(&[4, 6, 8, 16]));
        let (sum, pointer) = (self.emit("load i64, ptr %sum"), self.pointer());
        match self.rng.u8(..24) {
            0..=2 if depth > 0 => self.choice(&sum, depth - 1),
            3..=5 if depth > 0 => self.repetition(depth - 1),
            6 => self.line(format!(
                "call void @llvm.memset.p0.i64(ptr {pointer}, i8 {}, i64 {length}, i1 false)",
                length % 8
            )),
            7 => {
                let source = self.pointer();
                self.line(format!(
                    "call void @llvm.memmove.p0.p0.i64(ptr {pointer}, ptr {source}, i64 {length}, i1 false)"
                ));
            }
            8 => {
                let seen = self.emit(format!("call i64 @peek(ptr {pointer})"));
                self.mix(&seen);
            }
            9 => self.line(format!("call void @poke(i64 {sum})")),
            10..=16 => {
                let part = self.emit(format!("trunc i64 {sum} to {ty}"));
                self.line(format!("store {ty} {part}, ptr {pointer}, align 1"));
            }
            _ => {
                let part = self.emit(format!("load {ty}, ptr {pointer}, align 1"));
                let number = self.emit(format!("zext {ty} {part} to i64"));
                self.mix(&number);
            }
        }
    }

    fn choice(&mut self, sum: &str, depth: u32) {
        let odd = self.emit(format!("trunc i64 {sum} to i1"));
        let (label, condition) = (format!("b{}", self.text.len()), self.pick(&[&odd[..], "%c"]));
        self.line(format!("br i1 {condition}, label %{label}.yes, label %{label}.no\n{label}.yes:"));
        self.statements(depth);
        self.line(format!("br label %{label}\n{label}.no:"));
        if self.rng.bool() {
            self.statements(depth);
        }
        self.line(format!("br label %{label}\n{label}:"));
    }

    fn repetition(&mut self, depth: u32) {
        let (label, slot, bound) =
            (format!("b{}", self.text.len()), format!("%i{depth}"), self.pick(&["1", "3", "%n"]));
        self.line(format!("store i32 0, ptr {slot}\nbr label %{label}\n{label}:"));
        self.counters.push(slot.clone());
        self.statements(depth);
        self.counters.pop();
        let counter = self.emit(format!("load i32, ptr {slot}"));
        let next = self.emit(format!("add nsw i32 {counter}, 1"));
        let more = self.emit(format!("icmp slt i32 {next}, {bound}"));
        self.line(format!(
            "store i32 {next}, ptr {slot}\nbr i1 {more}, label %{label}, label %{label}.done\n{label}.done:"
        ));
        let last = self.emit(format!("sext i32 {next} to i64"));
        self.mix(&last);
    }

    fn function(&mut self, number: usize) {
        self.line(format!("define i64 @f{number}(ptr %p, ptr %q, i1 %c, i32 %n) {{"));
        self.line("%i0 = alloca i32\n%i1 = alloca i32\n%sum = alloca i64\nstore i64 12345, ptr %sum");
        for slot in ["%a", "%b"] {
            self.line(format!(
                "{slot} = alloca [{BYTES} x i8]\ncall void @llvm.memset.p0.i64(ptr {slot}, i8 7, i64 {BYTES}, i1 false)"
            ));
        }
        let kept = self.pick(&["@g", "@h", "%b"]);
        self.line(format!("store ptr {kept}, ptr @kept\n%k = load ptr, ptr @kept\n%e = select i1 %c, ptr %b, ptr %p"));
        self.bases = (0..self.rng.u8(1..4))
            .map(|_| self.pick(&["%a", "%a", "%b", "%p", "%q", "@g", "@h", "%k", "%e"]))
            .collect();
        self.statements(2);
        self.statements(2);
        let sum = self.emit("load i64, ptr %sum");
        self.line(format!("ret i64 {sum}\n}}"));
    }
}

fn program(seed: u64) -> String {
    let mut generator =
        Generator { rng: Rng::with_seed(seed), text: PRELUDE.into(), bases: Vec::new(), counters: Vec::new() };
    (0..FUNCTIONS).for_each(|number| generator.function(number));
    generator.line("define i32 @main() {");
    for number in 0..FUNCTIONS {
        let arguments =
            ["ptr @g, ptr @g, i1 true, i32 4", "ptr @h, ptr @g, i1 false, i32 0", "ptr @h, ptr @h, i1 false, i32 2"];
        let calls = arguments.map(|arguments| format!("call i64 @f{number}({arguments})"));
        let contents = ["@g", "@h"].map(|global| format!("load i64, ptr {global}, align 1"));
        for instruction in calls.into_iter().chain(contents) {
            let result = generator.emit(instruction);
            generator.line(format!("call void @show(i64 {result})"));
        }
    }
    generator.text + "ret i32 0\n}\n"
}

#[test]
fn memory_passes_keep_what_a_program_prints() {
    for seed in seeds(2) {
        let program = optimize(&program(seed), &["--passes", "ssa,copyprop,dce"]);
        let expected = run_program(&program).success();
        for passes in ["sra", "fre,pre,sink", "dse", "lim", "unswitch", "scev-cprop,ivcanon", "cunroll"] {
            let after = optimize(&program, &["--passes", passes]);
            assert!(after != program, "the programs give `{passes}` nothing to do");
            assert_eq!(run_program(&after).success(), expected, "`{passes}`, seed {seed}");
        }
        assert_eq!(run_program(&optimize(&program, &["-O2"])).success(), expected, "-O2, seed {seed}");
    }
}
