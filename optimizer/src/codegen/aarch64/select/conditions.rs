//! Compares, and the branches and choices that read their flags.

use ir_syntax::ir::{BinaryOp, FloatPredicate, IntPredicate};

use super::forms::Flexible;
use super::{Selector, integers, vectors};
use crate::codegen::aarch64::immediates::{is_arithmetic, is_logical};
use crate::codegen::aarch64::opcodes::Opcode::{self, *};
use crate::codegen::aarch64::registers::{Cc, Condition};
use crate::codegen::low::{Inst, Op, Value};
use crate::codegen::machine::{Arg, Test};
use crate::codegen::registers::Size::{Long, Quad, Vector};
use crate::codegen::registers::{Class, Room, Size};

/// Sets the flags from a value's lowest bit. Nothing that changes them may come before their use.
pub(crate) fn condition(s: &mut Selector<'_>, value: Value, ends_block: bool) -> Condition {
    let (value, is_negated) = s.bare_condition(value);
    let holds = match s.repeatable(value) {
        Some(inst @ Inst { op: Op::Compare(..) | Op::FloatCompare { .. }, .. }) => compare(s, &inst),
        Some(inst @ Inst { op: Op::CompareLimbs(_), .. }) if s.has_one_use(value) => compare(s, &inst),
        Some(Inst { op: Op::Int(op, _), args, .. })
            if s.has_one_use(value)
                && let Some(both) = junction(s, op, [args[0], args[1]]) =>
        {
            both
        }
        _ if ends_block && let Some(cc) = s.just_before_exit(value, integers::overflow) => Condition::Is(cc),
        _ => test_mask(s, IntPredicate::Ne, Long, value, 1),
    };
    holds.negated_if(is_negated)
}

/// An `and` or an `or` of two compares of integers, of which the second runs only if the first does not decide.
pub(crate) fn junction(s: &mut Selector<'_>, op: BinaryOp, operands: [Value; 2]) -> Option<Condition> {
    let compared = |value| match s.sole(value)? {
        Inst { op: Op::Compare(predicate, size), args, .. } => Some((predicate, size, args[0], args[1])),
        _ => None,
    };
    let small =
        |(_, size, _, right): (_, Size, _, Value)| s.number(right, size).filter(|number| (0..32).contains(number));
    let (one, other) =
        compared(operands[0]).zip(compared(operands[1])).filter(|_| matches!(op, BinaryOp::And | BinaryOp::Or))?;
    let (first, second) = if small(one).is_some() && small(other).is_none() { (other, one) } else { (one, other) };
    let (cc, immediate) = (Cc::of(second.0), small(second));
    let holds = integer_compare(s, first.0, first.1, first.2, first.3);
    let (goes_on, decided) = if op == BinaryOp::And { (holds, cc.negated()) } else { (holds.negated(), cc) };
    let ([left, right], _) =
        s.inputs(second.1, second.2, immediate.map_or(Flexible::Register(second.3), Flexible::Immediate));
    s.line(Ccmp.when(goes_on), &[left, right, Arg::Immediate(decided.flags().into())]).finish();
    Some(Condition::Is(cc))
}

pub(crate) fn compare(s: &mut Selector<'_>, inst: &Inst) -> Condition {
    let (left, right) = inst.args.split_at(inst.args.len() / 2);
    match inst.op {
        Op::Compare(predicate, size) => Condition::Is(integer_compare(s, predicate, size, left[0], right[0])),
        Op::FloatCompare { predicate, size, signals } => {
            let is_zero = s.low.pooled(right[0]).is_some_and(|pooled| pooled.lane(size, 0) == 0);
            let args = [s.read(left[0], size), if is_zero { Arg::Immediate(0) } else { s.read(right[0], size) }];
            s.line(if signals { Fcmpe } else { Fcmp }, &args).finish();
            float_condition(predicate)
        }
        // A subtraction with borrow leaves no zero flag for the whole, so only `<` and `>=` can be read from it.
        op => {
            (0..left.len())
                .for_each(|limb| _ = integers::limb(s, BinaryOp::Sub, Quad, limb == 0, left[limb], right[limb]));
            Condition::Is(if let Op::CompareLimbs(predicate) = op { Cc::of(predicate) } else { Cc::Lower })
        }
    }
}

/// An unordered compare sets the carry and the overflow flag.
fn float_condition(predicate: FloatPredicate) -> Condition {
    use FloatPredicate::*;
    Condition::Is(match predicate {
        Oeq => Cc::Equal,
        Ogt => Cc::Greater,
        Oge => Cc::GreaterOrEqual,
        Olt => Cc::Minus,
        Ole => Cc::LowerOrSame,
        Ord => Cc::NoOverflow,
        One => return Condition::Either(Cc::Minus, Cc::Greater),
        True => return Condition::Either(Cc::Equal, Cc::NotEqual),
        _ => return float_condition(predicate.negated()).negated(),
    })
}

/// The same test, against the number's neighbour.
fn with_neighbour(predicate: IntPredicate, number: i64, size: Size) -> Option<(IntPredicate, i64)> {
    use IntPredicate::*;
    let (other, step) = match predicate {
        Slt => (Sle, -1),
        Sge => (Sgt, -1),
        Ult => (Ule, -1),
        Uge => (Ugt, -1),
        Sle => (Slt, 1),
        Sgt => (Sge, 1),
        Ule => (Ult, 1),
        Ugt => (Uge, 1),
        Eq | Ne => return None,
    };
    let neighbour = number.checked_add(step).filter(|&neighbour| size.signed(neighbour) == neighbour)?;
    (predicate.is_signed() || (number < 0) == (neighbour < 0)).then_some((other, neighbour))
}

fn integer_compare(s: &mut Selector<'_>, predicate: IntPredicate, size: Size, left: Value, right: Value) -> Cc {
    let Some(number) = s.number(right, size) else {
        let [first, second] = [left, right].map(|value| s.shifted_or_extended(value, size));
        let swaps = second.is_plain() && !first.is_plain();
        s.test(Cmp, size, if swaps { right } else { left }, if swaps { first } else { second });
        return Cc::of(if swaps { predicate.swapped() } else { predicate });
    };
    if let (0, true, Some(inst)) = (number, predicate.is_equality(), s.sole(left)) {
        match (inst.op, inst.args.get(1).map(|&mask| (mask, s.low.number(mask)))) {
            (Op::Extend { from, .. }, _) if from >= Long => s.test(Cmp, Long, inst.args[0], Flexible::Immediate(0)),
            (Op::Extend { from, .. }, _) => _ = test_mask(s, predicate, Long, inst.args[0], from.unsigned(-1)),
            (Op::Int(BinaryOp::And, own), Some((_, Some(mask)))) => {
                _ = test_mask(s, predicate, own.min(size), inst.args[0], mask)
            }
            (Op::Int(BinaryOp::And, own), Some((mask, None))) => {
                s.test(Tst, own.min(size), inst.args[0], s.shifted(mask, own.min(size)))
            }
            _ => s.test(Cmp, size, left, Flexible::Immediate(0)),
        }
        return Cc::of(predicate);
    }
    // Zero comes first, since a jump can test the sign by itself.
    let forms = [(predicate, number)].into_iter().chain(with_neighbour(predicate, number, size));
    let fitting = forms.filter(|form| is_arithmetic(form.1.unsigned_abs()));
    match fitting.min_by_key(|&form| form != (IntPredicate::Sge, 0) && form != (IntPredicate::Slt, 0)) {
        Some((predicate, number)) => {
            s.test(if number < 0 { Cmn } else { Cmp }, size, left, Flexible::Immediate(number.abs()));
            Cc::of(predicate)
        }
        None => {
            s.test(Cmp, size, left, Flexible::Register(right));
            Cc::of(predicate)
        }
    }
}

/// Whether `value & mask` is zero, or is not.
fn test_mask(s: &mut Selector<'_>, predicate: IntPredicate, size: Size, value: Value, mask: i64) -> Condition {
    let mask = size.unsigned(mask);
    let (size, value, mask) = match s.as_shift(value) {
        Some((BinaryOp::LShr, source, count, own)) if own.unsigned(mask << count) as u64 >> count == mask as u64 => {
            (own, source, mask << count)
        }
        _ => (size, value, mask),
    };
    let size = if u32::try_from(mask).is_ok() { Long } else { size };
    let mask = if is_logical(mask, size) { Flexible::Immediate(mask) } else { Flexible::Register(s.low.int(mask)) };
    s.test(Tst, size, value, mask);
    Condition::Is(Cc::of(predicate))
}

/// Applies a choice once for each test: `choose` takes its first value if the test holds, and else its second.
fn each_test<T: Copy>(condition: Condition, yes: T, no: T, mut choose: impl FnMut(Cc, T, T) -> T) -> T {
    match condition {
        Condition::Is(cc) => choose(cc, yes, no),
        Condition::Either(one, other) => {
            let otherwise = choose(one, yes, no);
            choose(other, yes, otherwise)
        }
        Condition::Both(one, other) => {
            let so_far = choose(one, yes, no);
            choose(other, so_far, no)
        }
    }
}

/// 1 if the condition holds, else 0.
pub(crate) fn set_if(s: &mut Selector<'_>, condition: Condition) -> Value {
    let [one, zero] = [1, 0].map(|number| s.low.int(number));
    choose_integer(s, condition, one, zero)
}

/// The instruction that makes a value on its way, from this other one.
fn altered(s: &mut Selector<'_>, value: Value, size: Size) -> Option<(Opcode, Value)> {
    let with = |op, place: usize, number| {
        s.operands_of(value, op, size)
            .filter(|operands| s.number(operands[place], size) == Some(number))
            .map(|it| it[1 - place])
    };
    match s.number(value, size) {
        Some(1) => Some((Csinc, s.low.int(0))),
        Some(-1) => Some((Csinv, s.low.int(0))),
        _ => (with(BinaryOp::Add, 1, 1).map(|source| (Csinc, source)))
            .or_else(|| with(BinaryOp::Xor, 1, -1).map(|source| (Csinv, source)))
            .or_else(|| with(BinaryOp::Sub, 0, 0).map(|source| (Csneg, source))),
    }
}

fn choose_integer(s: &mut Selector<'_>, condition: Condition, yes: Value, no: Value) -> Value {
    let size = Size::working(s.width(yes).max(s.width(no)));
    each_test(condition, yes, no, |cc, yes, no| {
        let (cc, first, (opcode, second)) = match (altered(s, no, size), altered(s, yes, size)) {
            (Some(altered), _) => (cc, yes, altered),
            (_, Some(altered)) => (cc.negated(), no, altered),
            _ => (cc, yes, (Csel, no)),
        };
        match (opcode, s.number(first, size), s.number(second, size)) {
            (Csinc, Some(0), Some(0)) => s.int(Cset.when(cc.negated()), size, &[]),
            (Csinv, Some(0), Some(0)) => s.int(Csetm.when(cc.negated()), size, &[]),
            _ => s.int(opcode.when(cc), size, &[first, second]),
        }
    })
}

pub(crate) fn select(s: &mut Selector<'_>, args: &[Value], room: Room) -> Value {
    let (condition, yes, no) = (condition(s, args[0], false), args[1], args[2]);
    match room {
        Room::Int => choose_integer(s, condition, yes, no),
        Room::Float => each_test(condition, yes, no, |cc, yes, no| s.floats(Fcsel.when(cc), Quad, &[yes, no], None)),
        _ => {
            let [ones, zero] = [-1, 0].map(|number| s.low.int(number));
            let bits = choose_integer(s, condition, ones, zero);
            let input = s.read(bits, Quad);
            let mask = s.produce(Dup.on(Quad), (Class::Float, Vector), &[input]);
            vectors::blend(s, mask, yes, no)
        }
    }
}
