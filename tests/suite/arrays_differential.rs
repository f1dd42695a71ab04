//! Random loops over arrays of integers and floats, run before and after the loop passes and the vectorizers.
//!
//! Each runs at many lengths, and unless its pointers are `noalias`, on arrays that overlap. No operation is undefined
//! for any data, and float sums that may be reordered are of small whole numbers, so every order gives one result.

use std::fmt::Write;

use fastrand::Rng;
use harness::{Author, irlsp, run_program, seeds};

const LOOPS: usize = 120;
const INTEGERS: [&str; 4] = ["i8", "i16", "i32", "i64"];
/// Each arena has this many bytes. A pointer lies near the middle of its third, and no index reaches its ends.
const ARENA: usize = 3 * 8192;

fn bits(ty: &str) -> u32 {
    ty[1..].parse().unwrap()
}

struct Writer {
    rng: Rng,
    text: String,
    block: String,
    /// The element types of `%p0` to `%p4`. The last two are in the arena of floats.
    arrays: [&'static str; 5],
    /// The counters' type, the flag of their arithmetic, and what an index is computed from.
    counter: (&'static str, &'static str),
    counters: Vec<String>,
    /// Added to each index, for statements that stand side by side.
    lane: i32,
    scale: i32,
    /// Each header phi that is no counter: its name, its type, and its next value so far.
    carried: Vec<(String, &'static str, String)>,
}

impl Author for Writer {
    fn rng_and_text(&mut self) -> (&mut Rng, &mut String) {
        (&mut self.rng, &mut self.text)
    }
}

impl Writer {
    fn start(&mut self, label: &str) {
        writeln!(self.text, "{label}:").unwrap();
        self.block = label.to_owned();
    }

    fn resize(&mut self, value: String, from: &str, to: &str) -> String {
        let extension = self.pick(&["sext", "zext"]);
        match bits(from).cmp(&bits(to)) {
            std::cmp::Ordering::Equal => value,
            order => self.emit(format!("{} {from} {value} to {to}", if order.is_lt() { extension } else { "trunc" })),
        }
    }

    fn address(&mut self, array: usize) -> String {
        let ((ty, flag), mut counters) = (self.counter, self.counters.clone());
        counters.rotate_left(self.rng.usize(..self.counters.len()));
        let scale = if self.rng.u8(..8) == 0 { self.pick(&[-1, 0, 1, 2, 3]) } else { self.scale };
        let mut index = self.emit(format!("mul {flag} {ty} {}, {scale}", counters[0]));
        if let Some(row) = counters.get(1).filter(|_| self.rng.u8(..6) > 0) {
            let row = self.emit(format!("mul {flag} {ty} {row}, 12"));
            index = self.emit(format!("add {flag} {ty} {index}, {row}"));
        }
        let offset = self.lane + self.pick(&[0, 0, 0, 0, 0, 1, -1, 2, -2, 4, -16]);
        index = self.emit(format!("add {flag} {ty} {index}, {offset}"));
        if self.rng.u8(..30) == 0 {
            let byte = self.load(0, "i8");
            index = self.emit(format!("sext i8 {byte} to {ty}"));
        }
        self.emit(format!("getelementptr inbounds {}, ptr %p{array}, {ty} {index}", self.arrays[array]))
    }

    fn load(&mut self, array: usize, ty: &str) -> String {
        let (pointer, own) = (self.address(array), self.arrays[array]);
        let value = self.emit(format!("load {own}, ptr {pointer}, align 1"));
        if own == ty { value } else { self.resize(value, own, ty) }
    }

    fn condition(&mut self) -> String {
        if self.rng.u8(..5) == 0 {
            let (test, left, right) = (self.pick(&["olt", "oge", "une"]), self.float(0), self.float(0));
            return self.emit(format!("fcmp {test} {} {left}, {right}", self.arrays[3]));
        }
        let (ty, test) = (self.pick(&INTEGERS), self.pick(&["slt", "ugt", "sge", "ule", "ne"]));
        let (left, right) = (self.integer(ty, 0), self.integer(ty, 0));
        self.emit(format!("icmp {test} {ty} {left}, {right}"))
    }

    fn integer(&mut self, ty: &'static str, depth: u32) -> String {
        let kind = self.rng.u8(..if depth == 0 { 8 } else { 22 });
        let operand = |this: &mut Self| this.integer(ty, depth - 1);
        match kind {
            0 => (self.pick(&[0, 1, -1, 5, 100, -128]) + i32::from(self.rng.bool()) * self.lane).to_string(),
            1 => self.resize(self.counters[0].clone(), self.counter.0, ty),
            2 => self.resize("%s".into(), "i32", ty),
            3..8 => {
                let array = self.rng.usize(..3);
                self.load(array, ty)
            }
            8..14 => {
                let alternating = ["add", "sub"][self.lane as usize % 2];
                let (opcode, left, right) =
                    (self.pick(&["add", alternating, "sub", "mul", "and", "or", "xor"]), operand(self), operand(self));
                self.emit(format!("{opcode} {ty} {left}, {right}"))
            }
            14 | 15 => {
                let (opcode, left, by) = (
                    self.pick(&["shl", "lshr", "ashr", "ashr", "sdiv", "urem"]),
                    operand(self),
                    self.rng.u32(1..bits(ty)),
                );
                self.emit(format!("{opcode} {ty} {left}, {by}"))
            }
            16 => {
                let (name, left, right) = (self.pick(&["smin", "smax", "umin", "umax"]), operand(self), operand(self));
                self.emit(format!("call {ty} @llvm.{name}.{ty}({ty} {left}, {ty} {right})"))
            }
            17 => {
                let (condition, yes, no) = (self.condition(), operand(self), operand(self));
                self.emit(format!("select i1 {condition}, {ty} {yes}, {ty} {no}"))
            }
            18 => {
                let (low, high) = self.pick(&[(0, 255), (-128, 127), (-32768, 32767), (0, 65535), (3, 90)]);
                let (opcode, left, right) =
                    (self.pick(&["add", "sub"]), self.integer("i32", 0), self.integer("i32", 0));
                let sum = self.emit(format!("{opcode} i32 {left}, {right}"));
                let above = self.emit(format!("call i32 @llvm.smax.i32(i32 {sum}, i32 {low})"));
                let clamped = self.emit(format!("call i32 @llvm.smin.i32(i32 {above}, i32 {high})"));
                self.resize(clamped, "i32", ty)
            }
            19 => {
                let value = operand(self);
                self.emit(format!("call {ty} @llvm.abs.{ty}({ty} {value}, i1 false)"))
            }
            _ => {
                let other = self.pick(&INTEGERS);
                let value = self.integer(other, depth);
                self.resize(value, other, ty)
            }
        }
    }

    fn small_float(&mut self) -> String {
        let byte = self.integer("i8", 0);
        self.emit(format!("sitofp i8 {byte} to {}", self.arrays[3]))
    }

    fn float(&mut self, depth: u32) -> String {
        let ty = self.arrays[3];
        match self.rng.u8(..if depth == 0 { 5 } else { 12 }) {
            0 => self.pick(&["0.0", "-0.0", "1.0", "-1.0", "0.5", "3.0"]).to_owned(),
            1 => self.small_float(),
            2..5 => {
                let array = self.rng.usize(3..5);
                self.load(array, ty)
            }
            5 => {
                let value = self.float(depth - 1);
                self.emit(format!("fneg {ty} {value}"))
            }
            _ => {
                let (opcode, left, right) =
                    (self.pick(&["fadd", "fsub", "fmul", "fdiv"]), self.float(depth - 1), self.float(depth - 1));
                self.emit(format!("{opcode} {ty} {left}, {right}"))
            }
        }
    }

    fn store(&mut self, array: usize) {
        let (ty, depth) = (self.arrays[array], self.rng.u32(..3));
        let value = if array < 3 { self.integer(ty, depth) } else { self.float(depth) };
        self.store_value(array, &value);
    }

    fn store_value(&mut self, array: usize, value: &str) {
        let pointer = self.address(array);
        writeln!(self.text, "  store {} {value}, ptr {pointer}, align 1", self.arrays[array]).unwrap();
    }

    /// Gives one of the header's phis a new value: by a step of a reduction, or for the next iteration to use.
    fn carry(&mut self, index: usize) {
        let (phi, ty, so_far) = self.carried[index].clone();
        self.carried[index].2 = match (&phi[1..phi.len() - 1], ty) {
            (_, "float" | "double") => {
                let term = self.small_float();
                self.emit(format!("fadd reassoc {ty} {so_far}, {term}"))
            }
            (kind @ ("found" | "flag"), _) => {
                let value = if kind == "flag" {
                    "-7".into()
                } else {
                    self.resize(self.counters[0].clone(), self.counter.0, ty)
                };
                let condition = self.condition();
                self.emit(format!("select i1 {condition}, {ty} {value}, {ty} {so_far}"))
            }
            ("last", _) => {
                let value = self.resize(so_far, ty, self.arrays[2]);
                self.store_value(2, &value);
                self.integer(ty, 1)
            }
            (name @ ("smax" | "umin"), _) => {
                let term = self.integer(ty, 1);
                self.emit(format!("call {ty} @llvm.{name}.{ty}({ty} {so_far}, {ty} {term})"))
            }
            (opcode, _) => {
                let term = self.integer(ty, 1);
                self.emit(format!("{opcode} {ty} {so_far}, {term}"))
            }
        };
    }

    fn statement(&mut self, depth: u32) {
        let array = self.pick(&[0, 0, 0, 1, 2, 3]);
        match self.rng.u8(..12) {
            0..3 if depth > 0 => self.branch(depth - 1),
            3 | 4 => {
                let (rng, scale) = (self.rng.clone(), self.scale.abs().max(2));
                for lane in 0..scale {
                    (self.rng, self.lane) = (rng.clone(), lane);
                    self.store(array);
                }
                self.lane = 0;
            }
            5 if array < 3 => {
                // Arithmetic that is on vectors already.
                let (ty, value, opcode) =
                    (self.arrays[array], self.integer(self.arrays[array], 1), self.pick(&["mul", "udiv", "sub"]));
                let vector = self.emit(format!("insertelement <2 x {ty}> <{ty} 7, {ty} 9>, {ty} {value}, i32 1"));
                let odd = self.emit(format!("or <2 x {ty}> {vector}, <{ty} 1, {ty} 1>"));
                let result = self.emit(format!("{opcode} <2 x {ty}> <{ty} 120, {ty} 120>, {odd}"));
                let lane = self.emit(format!("extractelement <2 x {ty}> {result}, i32 1"));
                self.store_value(array, &lane);
            }
            6..9 if !self.carried.is_empty() => {
                let index = self.rng.usize(..self.carried.len());
                self.carry(index);
            }
            _ => self.store(array),
        }
    }

    fn branch(&mut self, depth: u32) {
        let (condition, label, before) = (self.condition(), format!("b{}", self.text.len()), self.carried.clone());
        writeln!(self.text, "  br i1 {condition}, label %{label}.yes, label %{label}.no").unwrap();
        let (shared, rng) = (self.rng.bool().then(|| self.rng.usize(..3)), self.rng.fork());
        let arms = ["yes", "no"].map(|arm| {
            self.start(&format!("{label}.{arm}"));
            self.carried = before.clone();
            (0..self.rng.u8(..2)).for_each(|_| self.statement(depth));
            if let Some(array) = shared {
                let (value, own) = (self.integer(self.arrays[array], 1), std::mem::replace(&mut self.rng, rng.clone()));
                self.store_value(array, &value);
                self.rng = own;
            }
            writeln!(self.text, "  br label %{label}").unwrap();
            (self.block.clone(), self.carried.clone())
        });
        self.start(&label);
        for index in 0..before.len() {
            let [yes, no] = arms.each_ref().map(|(block, carried)| format!("[ {}, %{block} ]", carried[index].2));
            self.carried[index].2 = self.emit(format!("phi {} {yes}, {no}", before[index].1));
        }
    }

    /// A loop of about `%n` iterations, or in a nest about `%m`. It leaves the carried values as they are after it.
    fn counted_loop(&mut self, name: &str, (is_at_bottom, depth): (bool, u32), count: &str) {
        let ((ty, flag), step) = (self.counter, self.pick(&[1, 1, 1, 1, -1, -1, 2]));
        let (first, bound, test) = match step {
            -1 => (count, "0", self.pick(&["sgt", "sge"])),
            _ => (self.pick(&["0", "0", "1"]), count, self.pick(&["slt", "slt", "sle", "ult"])),
        };
        let (entry, starts) = (self.block.clone(), self.carried.clone());
        writeln!(self.text, "  br label %{name}\n{name}:\n@phis.{name}").unwrap();
        let branch = |tested: &str, onward: &str| {
            format!(
                "  %{name}.more = icmp {test} {ty} {tested}, {bound}\n  br i1 %{name}.more, label %{onward}, label %{name}.done\n"
            )
        };
        self.text += &if is_at_bottom {
            format!("  br label %{name}.body\n")
        } else {
            branch(&format!("%{name}.i"), &format!("{name}.body"))
        };
        self.start(&format!("{name}.body"));
        let phis: Vec<String> = starts.iter().map(|carried| format!("{}.{name}", carried.0)).collect();
        self.carried.iter_mut().zip(&phis).for_each(|(carried, phi)| carried.2.clone_from(phi));
        self.counters.insert(0, format!("%{name}.i"));
        if depth > 1 {
            self.counted_loop("inner", (is_at_bottom, depth - 1), count);
        } else {
            (0..self.rng.u8(1..4)).for_each(|_| self.statement(2));
        }
        writeln!(self.text, "  %{name}.next = add {flag} {ty} %{name}.i, {step}").unwrap();
        self.text +=
            &if is_at_bottom { branch(&format!("%{name}.next"), name) } else { format!("  br label %{name}\n") };
        let mut heads = format!("  %{name}.i = phi {ty} [ {first}, %{entry} ], [ %{name}.next, %{} ]", self.block);
        for ((carried, start), phi) in self.carried.iter_mut().zip(starts).zip(phis) {
            write!(
                heads,
                "\n  {phi} = phi {} [ {}, %{entry} ], [ {}, %{} ]",
                carried.1, start.2, carried.2, self.block
            )
            .unwrap();
            carried.2 = if is_at_bottom { carried.2.clone() } else { phi };
        }
        self.text = self.text.replace(&format!("@phis.{name}"), &heads);
        self.start(&format!("{name}.done"));
    }
}

/// The function, and whether its arrays may overlap.
fn function(mut rng: Rng, number: usize) -> (String, bool) {
    let (float, same) = (rng.choice(["float", "double"]).unwrap(), rng.choice(INTEGERS).filter(|_| rng.bool()));
    let [a, b, c] = [(); 3].map(|()| same.unwrap_or(rng.choice(INTEGERS).unwrap()));
    let counter = (rng.choice(["i32", "i64"]).unwrap(), rng.choice(["nsw", "nsw", ""]).unwrap());
    let carried = (0..rng.usize(..3)).map(|index| {
        match rng.choice(["add", "add", "sub", "xor", "mul", "and", "smax", "umin", "last", "found", "flag", "fadd"]) {
            Some("fadd") => (format!("%fadd{index}"), float, "1.0".to_owned()),
            kind => (format!("%{}{index}", kind.unwrap()), rng.choice(INTEGERS).unwrap(), "77".to_owned()),
        }
    });
    let carried = carried.collect();
    let (may_overlap, shape, scale) =
        (rng.bool(), (rng.bool(), 1 + u32::from(rng.u8(..5) == 0)), rng.choice([1, 1, 1, 1, 1, -1, 2, 3, 4]).unwrap());
    let cpu = rng.choice(["", "\"target-cpu\"=\"x86-64-v2\"", "\"target-cpu\"=\"x86-64-v3\""]).unwrap();
    let (text, block, counters, arrays) = (String::new(), "entry".to_owned(), Vec::new(), [a, b, c, float, float]);
    let mut writer = Writer { rng, text, block, arrays, counter, counters, lane: 0, scale, carried };
    let mut count = writer.resize("%n".into(), "i32", counter.0);
    if shape.1 > 1 {
        count = writer.emit(format!("lshr {} {count}, 3", counter.0));
    } else if writer.rng.u8(..6) == 0 {
        count = writer.pick(&["3", "16", "32", "37"]).to_owned();
    }
    writer.counted_loop("loop", shape, &count);
    let mut result = "0".to_owned();
    for (_, ty, value) in writer.carried.clone() {
        let value = if ty == float {
            writer.emit(format!("fptosi {ty} {value} to i64"))
        } else {
            writer.resize(value, ty, "i64")
        };
        result = writer.emit(format!("xor i64 {result}, {value}"));
    }
    let pointers: String =
        (0..5).map(|index| format!("ptr {}%p{index}, ", if may_overlap { "" } else { "noalias " })).collect();
    (
        format!(
            "define i64 @f{number}({pointers}i32 %n, i32 %s) noinline {cpu} {{\nentry:\n{}  ret i64 {result}\n}}\n",
            writer.text
        ),
        may_overlap,
    )
}

/// Fills both arenas, calls the function, and prints a hash of its result and of the arenas. All NaNs count alike.
fn driver() -> String {
    let words = ARENA / 8;
    format!(
        r#"target triple = "x86_64-unknown-linux-gnu"
@integers = global [{ARENA} x i8] zeroinitializer, align 8
@floats = global [{ARENA} x i8] zeroinitializer, align 8
@format = constant [12 x i8] c"%d %d %llx\0A\00"
declare i32 @printf(ptr, ...)

define void @try(ptr %f, i32 %number, i32 %n, i64 %second, i64 %third, i1 %doubles) noinline optnone {{
entry:
  br label %fill
fill:
  %i = phi i64 [ 0, %entry ], [ %i.next, %fill ]
  %seed = phi i64 [ 1, %entry ], [ %seed.next, %fill ]
  %scrambled = mul i64 %seed, 6364136223846793005
  %seed.next = add i64 %scrambled, 1442695040888963407
  %high = lshr i64 %seed.next, 33
  %word = xor i64 %seed.next, %high
  %integer = getelementptr i64, ptr @integers, i64 %i
  store i64 %word, ptr %integer
  %fractions = and i64 %word, u0x80FFFFFF80FFFFFF
  %numbers = or i64 %fractions, u0x4000000040000000
  %float = getelementptr i64, ptr @floats, i64 %i
  store i64 %numbers, ptr %float
  %i.next = add i64 %i, 1
  %filling = icmp ne i64 %i.next, {words}
  br i1 %filling, label %fill, label %call
call:
  %a = getelementptr i8, ptr @integers, i64 12288
  %b = getelementptr i8, ptr %a, i64 %second
  %c = getelementptr i8, ptr %a, i64 %third
  %x = getelementptr i8, ptr @floats, i64 12288
  %aligned = and i64 %second, -8
  %y = getelementptr i8, ptr %x, i64 %aligned
  %result = call i64 %f(ptr %a, ptr %b, ptr %c, ptr %x, ptr %y, i32 %n, i32 -3)
  br label %sum
sum:
  %j = phi i64 [ 0, %call ], [ %j.next, %sum ]
  %hash = phi i64 [ %result, %call ], [ %hash.next, %sum ]
  %at = getelementptr i64, ptr @integers, i64 %j
  %left = load i64, ptr %at
  %float.at = getelementptr i64, ptr @floats, i64 %j
  %pair = load <2 x float>, ptr %float.at
  %are.nan = fcmp uno <2 x float> %pair, %pair
  %plain.pair = select <2 x i1> %are.nan, <2 x float> zeroinitializer, <2 x float> %pair
  %pair.bits = bitcast <2 x float> %plain.pair to i64
  %double = load double, ptr %float.at
  %is.nan = fcmp uno double %double, %double
  %plain = select i1 %is.nan, double 0.0, double %double
  %double.bits = bitcast double %plain to i64
  %right = select i1 %doubles, i64 %double.bits, i64 %pair.bits
  %turned = call i64 @llvm.fshl.i64(i64 %hash, i64 %hash, i64 23)
  %both = add i64 %left, %right
  %mixed = xor i64 %turned, %both
  %hash.next = mul i64 %mixed, 1099511628211
  %j.next = add i64 %j, 1
  %summing = icmp ne i64 %j.next, {words}
  br i1 %summing, label %sum, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, i32 %n, i64 %hash.next)
  ret void
}}
"#
    )
}

fn program(seed: u64) -> (String, Vec<String>) {
    let (mut rng, mut functions, mut calls) = (Rng::with_seed(seed), Vec::new(), String::new());
    for number in 0..LOOPS {
        let (text, may_overlap) = function(rng.fork(), number);
        for n in [0, 1, 2, 7, 8, 9, 16, 31, 33, 64, 65, 100] {
            let mut near = || {
                rng.choice([0, 1, 2, 4, 8, 16, 24, 32, 56, 64, 120, 128, 250, 400, 800]).unwrap()
                    * rng.choice([1, -1]).unwrap()
            };
            let [second, third] = if may_overlap && n % 7 != 2 { [near(), near()] } else { [8192, -8192] };
            let doubles = text.contains("double");
            writeln!(
                calls,
                "  call void @try(ptr @f{number}, i32 {number}, i32 {n}, i64 {second}, i64 {third}, i1 {doubles})"
            )
            .unwrap();
        }
        functions.push(text);
    }
    (
        format!("{}{}define i32 @main() noinline optnone {{\n{calls}  ret i32 0\n}}\n", driver(), functions.concat()),
        functions,
    )
}

#[test]
fn loops_over_arrays_compute_the_same_after_each_pass() {
    const LISTS: [&str; 6] = [
        "--passes=jump,forwprop,vect",
        "--passes=vect,pcom,unroll",
        "--passes=jump,forwprop,fre,ldist,linterchange,pcom,slp",
        "--passes=ifcvt,aprefetch,ivcanon,ivopts,slsr,veclower,forwprop",
        "--passes=jump,forwprop,fre,ch,unroll,forwprop,slp,ivopts",
        "-O2",
    ];
    let mut remarks = String::new();
    for seed in seeds(1) {
        let (text, functions) = program(seed);
        let expected = run_program(&text).stdout;
        for list in LISTS {
            let optimized = irlsp(["opt", "-", list, "--remarks=done"], &text);
            assert_eq!(
                optimized.status,
                Some(0),
                "seed {seed}, {list}: {}",
                optimized.stderr.lines().rfind(|_| true).unwrap_or_default()
            );
            let found = run_program(&optimized.stdout).stdout;
            if let Some((line, _)) =
                expected.lines().zip(found.lines().chain([""])).find(|(expected, found)| expected != found)
            {
                let number: usize = line.split(' ').next().unwrap().parse().unwrap();
                panic!("seed {seed}, {list}: function and length `{line}`\n{}", functions[number]);
            }
            remarks += &optimized.stderr;
        }
    }
    for pass in ["vect", "slp", "ifcvt", "ldist", "linterchange", "pcom", "unroll", "aprefetch", "ivopts", "veclower"] {
        assert!(remarks.contains(&format!("done[{pass}]")), "`{pass}` had nothing to do");
    }
}
