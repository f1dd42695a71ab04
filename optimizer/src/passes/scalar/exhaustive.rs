//! Checks that a pass refines small functions on narrow integers, by interpreting them on every input, poison included.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, Function, Inst, IntPredicate, Op, Value};
use ir_syntax::meaning::{Extreme, Intrinsic};
use ir_syntax::{Options, Snapshot};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::range::IntRange;
use crate::passes::{self, Pass};
use crate::pipeline::{Pipeline, Settings, Verify};

/// An integer read as unsigned, or `None` for poison.
type Number = Option<i128>;

struct UndefinedBehaviour;

/// Each text defines one function `@f`. It gives the remarks.
pub(super) fn check(pass: &'static Pass, texts: &[String]) -> FxHashSet<String> {
    let text: String =
        texts.iter().enumerate().map(|(number, text)| text.replace("@f", &format!("@f{number}"))).collect();
    let snapshot = Snapshot::parse(text, Options::default());
    let module = &snapshot.modules()[0];
    let (_, outcome) = Pipeline::of([pass])
        .commit(&snapshot, module, &Settings { keep_remarks: true, ..Settings::default() }, Verify::AtEnd)
        .unwrap();
    for (before, text) in module.functions().zip(texts) {
        assert!(module.first_error_in(before).is_none(), "{text}");
        let after = outcome.change.function(module, before.name()).unwrap();
        let mut inputs = vec![Vec::new()];
        for bits in before.params().iter().filter_map(|param| param.ty.int_bits()) {
            let numbers = || (0..1 << bits).map(Some).chain([None]);
            inputs =
                inputs.iter().flat_map(|input| numbers().map(move |number| [&input[..], &[number]].concat())).collect();
        }
        for input in inputs {
            let Ok(old) = interpret(&before, &input) else { continue };
            let refines = interpret(after, &input).is_ok_and(|new| old.is_none() || new == old);
            assert!(
                refines,
                "`{}` on {input:?}:\n{text}{}",
                pass.name,
                ir_syntax::print::function(module, after).escape_ascii()
            );
        }
    }
    outcome.remarks.into_iter().map(|remark| remark.message).collect()
}

fn interpret(function: &Function, input: &[Number]) -> Result<Number, UndefinedBehaviour> {
    let (mut values, mut block, mut from) = (FxHashMap::<Inst, Number>::default(), function.entry(), None);
    loop {
        for inst in function.insts(block) {
            let read = |value: Value| match value {
                Value::Inst(inst) => values[&inst],
                Value::Param(index) => input[index as usize],
                _ => function.unsigned_constant(value).map(|number| number as i128),
            };
            let result = match (function.op(inst), function.operands(inst)) {
                (Op::Ret, &[value]) => return Ok(read(value)),
                (Op::Br, operands) => {
                    let way = if operands.len() == 1 { 0 } else { 2 - read(operands[0]).ok_or(UndefinedBehaviour)? };
                    (from, block) = (Some(block), operands[way as usize].block().unwrap());
                    None
                }
                (Op::Phi, _) => read(function.phi_entries(inst).find(|entry| Some(entry.block) == from).unwrap().value),
                (Op::Select, &[condition, yes, no]) => {
                    read(condition).and_then(|bit| read(if bit == 1 { yes } else { no }))
                }
                (Op::Freeze, &[value]) => read(value).or(Some(1)),
                (Op::Call(_), &[_, left, right]) => {
                    let signed = IntRange { bits: function.ty(inst).int_bits().unwrap(), signed: true };
                    let mut sides = read(left).zip(read(right)).map(<[i128; 2]>::from);
                    sides.iter_mut().for_each(|sides| sides.sort_by_key(|&side| signed.wrap(side)));
                    sides.map(|sides| {
                        sides[usize::from(matches!(
                            function.called_intrinsic(inst),
                            Some(Intrinsic::Extreme(Extreme::Max(_)))
                        ))]
                    })
                }
                (_, operands) => compute(function, inst, read(operands[0]), read(operands[operands.len() - 1]))?,
            };
            values.insert(inst, result);
        }
    }
}

fn compute(function: &Function, inst: Inst, left: Number, right: Number) -> Result<Number, UndefinedBehaviour> {
    use {BinaryOp::*, IntPredicate::*};
    let (op, flags) = (function.op(inst), function.flags(inst));
    let [from, bits] = [function.operand(inst, 0), inst.into()].map(|value| function.ty(value).int_bits().unwrap());
    let source = IntRange { bits: from, signed: true };
    let overflows =
        left.is_none_or(|left| source.wrap(left) == source.min()) && right.map(|it| source.wrap(it)) == Some(-1);
    if matches!(op, Op::Binary(UDiv | SDiv | URem | SRem)) && right.unwrap_or(0) == 0
        || matches!(op, Op::Binary(SDiv | SRem)) && overflows
    {
        return Err(UndefinedBehaviour);
    }
    let (Some(a), Some(b)) = (left, right) else { return Ok(None) };
    let (sa, sb) = (source.wrap(a), source.wrap(b));
    // The exact result in the unsigned and the signed reading, and whether the other flags keep their promise.
    let same = |result: i128, is_kept: bool| (result, result, is_kept);
    let exact = |rest: i128| rest == 0 || !flags.contains(Flags::EXACT);
    let (unsigned, signed, is_kept) = match op {
        Op::Binary(Shl | LShr | AShr) if b >= bits.into() => return Ok(None),
        Op::Binary(Add) => (a + b, sa + sb, true),
        Op::Binary(Sub) => (a - b, sa - sb, true),
        Op::Binary(Mul) => (a * b, sa * sb, true),
        Op::Binary(Shl) => (a << b, sa << b, true),
        Op::Binary(UDiv) => same(a / b, exact(a % b)),
        Op::Binary(SDiv) => same(sa / sb, exact(sa % sb)),
        Op::Binary(URem) => same(a % b, true),
        Op::Binary(SRem) => same(sa % sb, true),
        Op::Binary(LShr) => same(a >> b, exact(a % (1 << b))),
        Op::Binary(AShr) => same(sa >> b, exact(a % (1 << b))),
        Op::Binary(And) => same(a & b, true),
        Op::Binary(Or) => same(a | b, a & b == 0 || flags.is_empty()),
        Op::Binary(Xor) => same(a ^ b, true),
        Op::Cast(CastOp::Trunc) => (a, sa, true),
        Op::Cast(CastOp::ZExt) => same(a, sa >= 0 || flags.is_empty()),
        Op::Cast(CastOp::SExt) => same(sa, true),
        Op::ICmp(test) => {
            let order = if test.is_signed() { sa.cmp(&sb) } else { a.cmp(&b) };
            let holds = match test {
                Eq | Ne => order.is_eq() == (test == Eq),
                Ult | Slt | Uge | Sge => order.is_lt() == matches!(test, Ult | Slt),
                Ugt | Sgt | Ule | Sle => order.is_gt() == matches!(test, Ugt | Sgt),
            };
            same(holds.into(), (sa < 0) == (sb < 0) || flags.is_empty())
        }
        _ => panic!("the interpreter has no `{}`", op.name()),
    };
    let fits =
        |signed, exact| !flags.contains(IntRange { bits, signed }.flag()) || IntRange { bits, signed }.holds(exact);
    Ok((is_kept && fits(false, unsigned) && fits(true, signed)).then(|| unsigned.rem_euclid(1 << bits)))
}

/// Writes a function of nested branches on arithmetic with flags.
struct Generator {
    rng: TestRng,
    text: String,
    /// The `i4` values that can be used here.
    visible: Vec<String>,
    block: String,
}

impl Generator {
    fn below(&mut self, end: usize) -> usize {
        self.rng.next_u32() as usize % end
    }

    fn pick(&mut self, words: &str) -> String {
        let words: Vec<&str> = words.split(',').collect();
        words[self.below(words.len())].to_owned()
    }

    fn emit(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.text.len());
        self.text += &format!("{name} = {instruction}\n");
        name
    }

    fn variable(&mut self) -> String {
        let back = self.below(self.visible.len().min(4));
        self.visible[self.visible.len() - 1 - back].clone()
    }

    fn operands(&mut self) -> String {
        let right = if self.below(2) == 0 { self.pick("0,1,2,3,4,7,-8,-2,-1") } else { self.variable() };
        format!("i4 {}, {right}", self.variable())
    }

    fn condition(&mut self) -> String {
        let (test, operands) = (self.pick("eq,ne,ult,uge,slt,sgt,sle,samesign ugt"), self.operands());
        self.emit(format!("icmp {test} {operands}"))
    }

    fn statement(&mut self, depth: u32) {
        let instruction = match self.below(12) {
            0 | 1 if depth > 0 => self.diamond(depth - 1),
            2 => format!("select i1 {}, i4 {}, i4 {}", self.condition(), self.variable(), self.pick("0,1,%x,%y")),
            3 => {
                let (narrow, flag, wide) = (self.pick("i1,i2,i3"), self.pick(",,nsw,nuw"), self.variable());
                let low = self.emit(format!("trunc {flag} i4 {wide} to {narrow}"));
                format!("{} {narrow} {low} to i4", self.pick("zext,sext,zext nneg"))
            }
            4 => format!("{} {}", self.pick("udiv,sdiv,urem,srem,sdiv exact,lshr exact,or disjoint"), self.operands()),
            5..=7 => format!("{} {} {}", self.pick("add,add,sub,mul,shl"), self.pick(",,nsw,nuw"), self.operands()),
            _ => format!("{} {}", self.pick("add,sub,and,and,or,xor,lshr,ashr"), self.operands()),
        };
        let value = self.emit(instruction);
        self.visible.push(value);
    }

    /// Gives the phi that ends it.
    fn diamond(&mut self, depth: u32) -> String {
        let (condition, label, outer) = (self.condition(), format!("b{}", self.text.len()), self.visible.len());
        self.text += &format!("br i1 {condition}, label %{label}.yes, label %{label}.no\n");
        let [yes, no] = ["yes", "no"].map(|arm| {
            self.start(format!("{label}.{arm}"));
            (0..self.below(3)).for_each(|_| self.statement(depth));
            let value = if self.below(3) == 0 { self.pick("0,1,-1") } else { self.variable() };
            self.text += &format!("br label %{label}\n");
            self.visible.truncate(outer);
            format!("[ {value}, %{} ]", self.block)
        });
        self.start(label);
        format!("phi i4 {yes}, {no}")
    }

    fn start(&mut self, label: String) {
        self.text += &format!("{label}:\n");
        self.block = label;
    }
}

#[test]
fn passes_refine_random_functions() {
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut generator = Generator { rng, text: String::new(), visible: Vec::new(), block: String::new() };
    // `IRLSP_SEEDS=50` tries fifty times as many.
    let count = 400 * std::env::var("IRLSP_SEEDS").map_or(1, |count| count.parse().unwrap());
    let function = |_| {
        (generator.text, generator.visible) = ("define i4 @f(i4 %x, i4 %y) {\n".into(), vec!["%x".into(), "%y".into()]);
        (0..2 + generator.below(5)).for_each(|_| generator.statement(2));
        format!("{}ret i4 {}\n}}\n", generator.text, generator.visible[generator.visible.len() - 1])
    };
    let functions: Vec<String> = (0..count).map(function).collect();
    for name in ["forwprop", "vrp", "reassoc", "fre", "pre", "sink", "cddce", "dom", "phiopt", "mergephi"] {
        assert!(!check(passes::find(name).unwrap(), &functions).is_empty(), "`{name}` had nothing to do");
    }
}
