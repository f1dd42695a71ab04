//! Random programs with no undefined behaviour, on integers of many widths, floats, vectors and memory.
//!
//! An operand is most often the newest value, or a constant at which some instruction's encoding ends, so that the runs
//! of operations which a pass or a back end treats as one come up often.

use std::fmt::{self, Write};

use fastrand::Rng;
use harness::Author;

const BUFFER_BYTES: usize = 256;
const WIDTHS: [u32; 12] = [1, 8, 8, 16, 32, 32, 32, 64, 64, 64, 24, 128];
const VECTORS: [(u32, u32); 7] = [(16, 8), (8, 16), (4, 32), (2, 64), (8, 8), (2, 32), (8, 32)];
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// `main` prints a line for each call: the function's number, its result, and a hash of the memory that it could change.
const DRIVER: &str = r#"
@buffer = internal global [320 x i8] zeroinitializer, align 16
@format = private constant [14 x i8] c"%d %llx %llx\0A\00"
declare i32 @printf(ptr, ...)

define internal void @try(i32 %id, ptr %function, i64 %a, i64 %b, i64 %c) noinline {
entry:
  br label %fill
fill:
  %i = phi i64 [ 0, %entry ], [ %i.next, %fill ]
  %seed = phi i64 [ %a, %entry ], [ %seed.next, %fill ]
  %scaled = mul i64 %seed, 6364136223846793005
  %seed.next = add i64 %scaled, %b
  %to = getelementptr i64, ptr @buffer, i64 %i
  store i64 %seed.next, ptr %to
  %i.next = add i64 %i, 1
  %is.full = icmp eq i64 %i.next, 40
  br i1 %is.full, label %run, label %fill
run:
  %result = call i64 %function(i64 %a, i64 %b, i64 %c, ptr @buffer)
  br label %sum
sum:
  %j = phi i64 [ 0, %run ], [ %j.next, %sum ]
  %hash = phi i64 [ 0, %run ], [ %hash.next, %sum ]
  %from = getelementptr i64, ptr @buffer, i64 %j
  %word = load i64, ptr %from
  %spread = mul i64 %hash, 1099511628211
  %hash.next = xor i64 %spread, %word
  %j.next = add i64 %j, 1
  %is.done = icmp eq i64 %j.next, 40
  br i1 %is.done, label %print, label %sum
print:
  call i32 (ptr, ...) @printf(ptr @format, i32 %id, i64 %result, i64 %hash.next)
  ret void
}

define internal i64 @opaque(i64 %a, i32 %b) noinline {
  %wide = zext i32 %b to i64
  %result = xor i64 %a, %wide
  ret i64 %result
}
"#;

/// Integers, alone or in lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Ty {
    lanes: u32,
    bits: u32,
}

const fn int(bits: u32) -> Ty {
    Ty { lanes: 1, bits }
}

impl Ty {
    fn with(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    fn of(self, element: &str) -> String {
        if self.lanes == 1 { element.to_owned() } else { format!("<{} x {element}>", self.lanes) }
    }

    fn constant(self, number: i128) -> String {
        let number = if self.bits == 1 { number & 1 } else { number << (128 - self.bits) >> (128 - self.bits) };
        if self.lanes == 1 { number.to_string() } else { format!("splat (i{} {number})", self.bits) }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.of(&format!("i{}", self.bits)))
    }
}

struct Generator {
    rng: Rng,
    text: String,
    names: usize,
    block: String,
    /// Those that dominate the end of the text.
    values: Vec<(String, Ty)>,
}

fn number(rng: &mut Rng) -> i128 {
    let (power, other) = (1i128 << rng.u32(..64), rng.u32(..64));
    let number = match rng.u32(..9) {
        0 | 1 => rng.i128(0..4),
        2 => rng.i128(0..70),
        3 => power + rng.i128(-1..2),
        4 => (power - 1) << (other / 2),
        5 => [0xFF, 0xFFFF, 0xFFFF_FFFF, 4095, 4096, 0xFF_F000, 0x7FFF_FFFF, 0x0101_0101_0101_0101][rng.usize(..8)],
        6 => (1 << rng.u32(..9)) - 1,
        _ => (rng.i64(..) >> other).into(),
    };
    if rng.u32(..4) == 0 { !number } else { number }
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

    fn enter(&mut self, label: &str) {
        writeln!(self.text, "{label}:").unwrap();
        self.block = label.to_owned();
    }

    fn any_type(&mut self) -> Ty {
        match self.rng.u32(..8) {
            0..4 => self.values[self.values.len() - 1].1,
            4 => {
                let (lanes, bits) = self.pick(&VECTORS);
                Ty { lanes, bits }
            }
            _ => int(self.pick(&WIDTHS)),
        }
    }

    fn convert(&mut self, value: String, from: Ty, to: Ty) -> String {
        match (from.lanes, to.lanes) {
            _ if from == to => value,
            (one, other) if one == other => {
                let op = if from.bits > to.bits { "trunc" } else { self.pick(&["zext", "sext"]) };
                self.emit(format!("{op} {from} {value} to {to}"))
            }
            (1, _) => {
                let (lane, place) = (self.convert(value, from, int(to.bits)), self.rng.u32(..to.lanes));
                let others = self.load(to);
                self.emit(format!("insertelement {to} {others}, i{} {lane}, i32 {place}", to.bits))
            }
            _ => {
                let lane = match self.pick(&["add", "xor", "umax", "smin", "", ""]) {
                    "" => format!("extractelement {from} {value}, i32 {}", self.rng.u32(..from.lanes)),
                    op => format!("call i{} @llvm.vector.reduce.{op}({from} {value})", from.bits),
                };
                let lane = self.emit(&lane);
                self.convert(lane, int(from.bits), to)
            }
        }
    }

    /// The newest value is mostly taken out of the list, so that it has only this use.
    fn variable(&mut self, ty: Ty) -> String {
        let (value, from) = match self.rng.u32(..5) {
            0 | 1 if self.values.len() > 3 => self.values.pop().unwrap(),
            _ => self.values[self.rng.usize(..self.values.len())].clone(),
        };
        self.convert(value, from, ty)
    }

    fn operand(&mut self, ty: Ty) -> String {
        if self.rng.bool() { ty.constant(number(&mut self.rng)) } else { self.variable(ty) }
    }

    fn address(&mut self, bytes: usize) -> String {
        let base = self.pick(&["%memory", "%memory", "@buffer"]);
        if self.rng.bool() {
            let offset = self.rng.usize(..6) * bytes + self.pick(&[0, 0, 0, 1, 64]);
            return self.emit(format!("getelementptr i8, ptr {base}, i64 {offset}"));
        }
        let (ty, stride) = (int(self.pick(&[32, 64])), self.pick(&[1, bytes, bytes, 24]));
        let any = self.variable(ty);
        let index = self.emit(format!("and {ty} {any}, {}", (BUFFER_BYTES / stride / 2).next_power_of_two() - 1));
        self.emit(format!("getelementptr [{stride} x i8], ptr {base}, {ty} {index}"))
    }

    /// In whole bytes, so that all bits in memory are set.
    fn load(&mut self, ty: Ty) -> String {
        let stored = ty.with(ty.bits.max(8).next_power_of_two());
        let address = self.address((stored.lanes * stored.bits / 8) as usize);
        let value = self.emit(format!("load {stored}, ptr {address}, align 1"));
        self.convert(value, stored, ty)
    }

    fn store(&mut self, ty: Ty) {
        let ty = ty.with(ty.bits.max(8).next_power_of_two());
        let (address, value) = (self.address((ty.lanes * ty.bits / 8) as usize), self.operand(ty));
        self.line(format!("store {ty} {value}, ptr {address}, align 1"));
    }

    fn compare(&mut self, ty: Ty) -> String {
        let (predicate, left, right) = (self.pick(&PREDICATES), self.variable(ty), self.operand(ty));
        self.emit(format!("icmp {predicate} {ty} {left}, {right}"))
    }

    fn condition(&mut self) -> String {
        let ty = int(self.any_type().bits);
        match self.rng.u32(..6) {
            0 => {
                let (op, one, other) = (self.pick(&["and", "or"]), self.compare(ty), self.condition());
                self.emit(format!("{op} i1 {one}, {other}"))
            }
            1 => {
                let (value, mask) = (self.variable(ty), self.operand(ty));
                let (bits, predicate) =
                    (self.emit(format!("and {ty} {value}, {mask}")), self.pick(&["eq", "ne", "slt"]));
                self.emit(format!("icmp {predicate} {ty} {bits}, 0"))
            }
            _ => self.compare(ty),
        }
    }

    /// Through floats and back. A NaN may arise, but its bits are never seen.
    fn floating(&mut self, ty: Ty) -> String {
        let float = ty.of(self.pick(&["float", "double"]));
        let [left, right] = [(); 2].map(|()| {
            let (op, value) = (self.pick(&["sitofp", "uitofp"]), self.variable(ty));
            self.emit(format!("{op} {ty} {value} to {float}"))
        });
        let mut result = match self.pick(&["fadd", "fsub", "fmul", "fdiv", "minimum", "maximum"]) {
            op if op.starts_with('f') => self.emit(format!("{op} {float} {left}, {right}")),
            name => self.emit(format!("call {float} @llvm.{name}({float} {left}, {float} {right})")),
        };
        if let name @ ("fabs" | "floor" | "sqrt" | "round") = self.pick(&["fabs", "floor", "sqrt", "round", "", ""]) {
            result = self.emit(format!("call {float} @llvm.{name}({float} {result})"));
        }
        let predicate = self.pick(&["oeq", "one", "olt", "ule", "ueq", "uno", "oge", "ugt"]);
        let holds = self.emit(format!("fcmp {predicate} {float} {result}, {right}"));
        let chosen = self.emit(format!("select {} {holds}, {float} {left}, {float} {result}", ty.with(1)));
        format!("call {ty} @llvm.{}.sat({float} {chosen})", self.pick(&["fptosi", "fptoui"]))
    }

    fn intrinsic(&mut self, ty: Ty, left: &str) -> String {
        let names = [
            "smin",
            "umax",
            "uadd.sat",
            "ssub.sat",
            "fshl",
            "fshr",
            "ctpop",
            "ctlz",
            "cttz",
            "abs",
            "bitreverse",
            "bswap",
        ];
        let name = self.pick(&names[..names.len() - usize::from(!ty.bits.is_multiple_of(16))]);
        let rest = match name {
            "ctpop" | "bitreverse" | "bswap" => String::new(),
            "ctlz" | "cttz" | "abs" => ", i1 false".to_owned(),
            "fshl" | "fshr" => {
                let low = if self.rng.bool() { left.to_owned() } else { self.variable(ty) };
                format!(", {ty} {low}, {ty} {}", self.operand(ty))
            }
            _ => format!(", {ty} {}", self.operand(ty)),
        };
        format!("call {ty} @llvm.{name}({ty} {left}{rest})")
    }

    fn checked(&mut self, ty: Ty, left: &str) -> String {
        let (name, right) = (self.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]), self.operand(ty));
        let pair = format!("{{ {ty}, {} }}", ty.with(1));
        let both = self.emit(format!("call {pair} @llvm.{name}.with.overflow({ty} {left}, {ty} {right})"));
        let [value, flag] = [0, 1].map(|field| self.emit(format!("extractvalue {pair} {both}, {field}")));
        format!("select {} {flag}, {ty} {right}, {ty} {value}", ty.with(1))
    }

    fn shuffle(&mut self, ty: Ty, left: &str) -> String {
        let (count, start, kind) = (ty.lanes, self.rng.u32(..ty.lanes), self.rng.u32(..7));
        let mut index = |place: u32| match kind {
            0 => start + place,
            1 => 2 * place + start % 2,
            2 => place / 2 + place % 2 * count,
            3 => place ^ start,
            4 => start,
            5 if place != start => place,
            _ => self.rng.u32(..2 * count),
        };
        let indices: Vec<String> = (0..count).map(|place| format!("i32 {}", index(place))).collect();
        format!("shufflevector {ty} {left}, {ty} {}, {} <{}>", self.operand(ty), ty.with(32), indices.join(", "))
    }

    fn compute(&mut self, ty: Ty) -> String {
        let left = self.variable(ty);
        let instruction = match self.rng.u32(..24) {
            0..9 => format!(
                "{} {ty} {left}, {}",
                self.pick(&["add", "sub", "mul", "and", "and", "or", "xor"]),
                self.operand(ty)
            ),
            9..13 => {
                let count = match self.rng.u32(..4) {
                    0 => {
                        let any = self.variable(ty);
                        self.emit(format!("and {ty} {any}, {}", ty.constant((1 << ty.bits.ilog2()) - 1)))
                    }
                    1 => ty.constant(self.rng.u32(..ty.bits.min(5)).into()),
                    _ => ty.constant(self.rng.u32(..ty.bits).into()),
                };
                format!("{} {ty} {left}, {count}", self.pick(&["shl", "lshr", "ashr"]))
            }
            13 if ty.bits > 1 => {
                let divisor = match self.rng.bool() {
                    true => ty.constant(self.rng.i128(2..100)),
                    false => {
                        let any = self.variable(ty);
                        let positive = self.emit(format!("lshr {ty} {any}, {}", ty.constant(1)));
                        self.emit(format!("or {ty} {positive}, {}", ty.constant(1)))
                    }
                };
                format!("{} {ty} {left}, {divisor}", self.pick(&["udiv", "sdiv", "urem", "srem"]))
            }
            14 if ty.lanes > 1 => {
                format!("select {} {}, {ty} {left}, {ty} {}", ty.with(1), self.compare(ty), self.operand(ty))
            }
            14..17 => format!("select i1 {}, {ty} {}, {ty} {}", self.condition(), self.operand(ty), self.operand(ty)),
            17 => format!("sub {ty} {}, {left}", self.operand(ty)),
            18 => self.checked(ty, &left),
            19 if ty.bits <= 64 => self.floating(ty),
            20 | 21 if ty.lanes > 1 => self.shuffle(ty, &left),
            20 => {
                let holds = self.condition();
                return self.convert(holds, int(1), ty);
            }
            21 | 22 => return self.load(ty),
            _ => self.intrinsic(ty, &left),
        };
        self.emit(&instruction)
    }

    /// Statements whose values are gone afterwards, but for one of this type. Gives that as a phi's entry.
    fn way(&mut self, label: &str, ty: Ty, depth: u32, to: &str) -> String {
        let outer = self.values.clone();
        self.enter(label);
        (0..self.pick(&[0, 0, 1, 1, 4])).for_each(|_| self.statement(depth));
        let value = self.operand(ty);
        self.line(format!("br label %{to}"));
        self.values = outer;
        format!("[ {value}, %{} ]", self.block)
    }

    fn branch(&mut self, ty: Ty, depth: u32) -> String {
        let ([join, first, second, third], mut entries) = ([(); 4].map(|()| self.fresh()), Vec::new());
        let ways = match self.rng.u32(..4) {
            0 => {
                let (key, start, step) = (self.variable(int(32)), self.rng.u32(..4), self.pick(&[1, 1, 3]));
                let low = self.emit(format!("and i32 {key}, 15"));
                let cases: String = (0..self.rng.u32(1..9))
                    .map(|n| format!("i32 {}, label %{} ", start + n * step, [&second, &third][self.rng.usize(..2)]))
                    .collect();
                self.line(format!(
                    "switch i32 {low}, label %{first} [ {cases}i32 98, label %{second} i32 99, label %{third} ]"
                ));
                vec![first, second, third]
            }
            1 => {
                let (value, holds) = (self.operand(ty), self.condition());
                entries.push(format!("[ {value}, %{} ]", self.block));
                self.line(format!("br i1 {holds}, label %{first}, label %{join}"));
                vec![first]
            }
            _ => {
                let holds = self.condition();
                self.line(format!("br i1 {holds}, label %{first}, label %{second}"));
                vec![first, second]
            }
        };
        // Ways that start from one seed have the same code.
        let common = self.rng.fork();
        for way in ways {
            let own = if self.rng.u32(..3) == 0 { common.clone() } else { self.rng.fork() };
            let outer = std::mem::replace(&mut self.rng, own);
            entries.push(self.way(&way, ty, depth, &join));
            self.rng = outer;
        }
        self.enter(&join);
        self.emit(format!("phi {ty} {}", entries.join(", ")))
    }

    /// A counted loop that carries a value, and walks along the memory.
    fn repeat(&mut self, ty: Ty, depth: u32) -> String {
        let ([top, latch, end, carried, at], first) = ([(); 5].map(|()| self.fresh()), self.operand(ty));
        let (from, step, outer) = (self.block.clone(), self.pick(&[1, 2, 4, 8]), self.values.clone());
        let bytes = self.rng.u32(1..if depth > 0 { 4 } else { 20 }) * step;
        let last = self.emit(format!("getelementptr i8, ptr %memory, i64 {bytes}"));
        self.line(format!("br label %{top}"));
        self.enter(&top);
        self.line(format!("%{carried} = phi {ty} [ {first}, %{from} ], [ %{carried}.next, %{latch} ]"));
        self.line(format!("%{at} = phi ptr [ %memory, %{from} ], [ %{at}.next, %{latch} ]"));
        let (element, op) = (int(8 * step), self.pick(&["add", "xor", "sub", "or"]));
        let read = self.emit(format!("load {element}, ptr %{at}, align 1"));
        self.values.extend([(format!("%{carried}"), ty), (read, element)]);
        (0..self.rng.u32(..4)).for_each(|_| self.statement(depth));
        if self.rng.bool() {
            let written = self.variable(element);
            self.line(format!("store {element} {written}, ptr %{at}, align 1"));
        }
        let change = self.variable(ty);
        self.line(format!("br label %{latch}"));
        self.enter(&latch);
        self.line(format!(
            "%{carried}.next = {op} {ty} %{carried}, {change}\n  %{at}.next = getelementptr i8, ptr %{at}, i64 {step}"
        ));
        let is_done = self.emit(format!("icmp eq ptr %{at}.next, {last}"));
        self.line(format!("br i1 {is_done}, label %{end}, label %{top}"));
        self.enter(&end);
        self.values = outer;
        format!("%{carried}.next")
    }

    fn statement(&mut self, depth: u32) {
        let ty = self.any_type();
        let value = match self.rng.u32(..20) {
            0 | 1 => return self.store(ty),
            2 | 3 if depth > 0 => self.branch(ty, depth - 1),
            4 if depth > 0 => self.repeat(ty, depth - 1),
            5 => {
                let (wide, narrow) = (self.operand(int(64)), self.variable(int(32)));
                let result = self.emit(format!("call i64 @opaque(i64 {wide}, i32 {narrow})"));
                self.convert(result, int(64), ty)
            }
            _ => self.compute(ty),
        };
        self.values.push((value, ty));
    }

    fn function(&mut self, id: usize) {
        writeln!(self.text, "define i64 @f{id}(i64 %a, i64 %b, i64 %c, ptr %memory) {{").unwrap();
        self.enter("entry");
        self.values = ["%a", "%b", "%c"].map(|name| (name.to_owned(), int(64))).into();
        (0..self.pick(&[2, 4, 8, 16, 48])).for_each(|_| self.statement(2));
        let total = self.values.split_off(3).into_iter().fold("0".to_owned(), |total, (value, ty)| {
            let value = self.convert(value, ty, int(64));
            let scaled = self.emit(format!("mul i64 {total}, 31"));
            self.emit(format!("add i64 {scaled}, {value}"))
        });
        writeln!(self.text, "  ret i64 {total}\n}}\n").unwrap();
    }
}

/// A module with the functions `@f0` and so on.
pub(crate) fn program(seed: u64, functions: usize) -> String {
    let (text, block, values) = (DRIVER.to_owned(), String::new(), Vec::new());
    let mut generator = Generator { rng: Rng::with_seed(seed), text, names: 0, block, values };
    (0..functions).for_each(|id| generator.function(id));
    let Generator { mut rng, mut text, .. } = generator;
    text += "define i32 @main() {\n";
    for id in (0..functions).flat_map(|id| [id; 6]) {
        let [a, b, c] = [(); 3].map(|()| if rng.bool() { rng.i64(..) } else { number(&mut rng) as i64 });
        writeln!(text, "  call void @try(i32 {id}, ptr @f{id}, i64 {a}, i64 {b}, i64 {c})").unwrap();
    }
    text + "  ret i32 0\n}\n"
}
