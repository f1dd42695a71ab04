//! Compares, and the branches and choices that read their flags.

use ir_syntax::ir::{BinaryOp, FloatPredicate, IntPredicate};

use super::forms::Source;
use super::{Selector, integers, vectors};
use crate::codegen::low::{Inst, Op, Shape, Value};
use crate::codegen::machine::{Arg, Line, Test as _};
use crate::codegen::registers::Size::{Byte, Long, Quad, Vector, Word};
use crate::codegen::registers::{Room, Size};
use crate::codegen::x86::opcodes::Opcode::*;
use crate::codegen::x86::registers::{Cc, Condition};

/// Sets the flags from a value's lowest bit. Nothing that changes them may come before their use.
pub(crate) fn condition(s: &mut Selector<'_>, value: Value, ends_block: bool) -> Condition {
    let (value, is_negated) = s.bare_condition(value);
    let holds = match s.repeatable(value) {
        Some(inst @ Inst { op: Op::Compare(..) | Op::FloatCompare { .. }, .. }) => compare(s, &inst),
        Some(inst @ Inst { op: Op::CompareLimbs(_), .. }) if s.has_one_use(value) => compare(s, &inst),
        Some(Inst { op: Op::Int(BinaryOp::LShr, size), args, .. }) if s.has_one_use(value) => {
            test_bit(s, size, args[0], args[1])
        }
        _ if ends_block && let Some(cc) = s.just_before_exit(value, integers::overflow) => Condition::Is(cc),
        _ => {
            s.test(Test, Byte, s.in_memory(value, Byte).map_or(value.into(), Source::Memory), 1);
            Condition::Is(Cc::NotEqual)
        }
    };
    holds.negated_if(is_negated)
}

fn test_bit(s: &mut Selector<'_>, size: Size, value: Value, place: Value) -> Condition {
    let value = s.read(value, size);
    let place = match s.low.number(place) {
        Some(number) => Arg::Immediate(number & i64::from(size.bits() - 1)),
        None => s.read(s.bare_count(place, size), size),
    };
    s.line(Bt, &[value, place]).finish();
    Condition::Is(Cc::Below)
}

pub(crate) fn compare(s: &mut Selector<'_>, inst: &Inst) -> Condition {
    let (left, right) = inst.args.split_at(inst.args.len() / 2);
    match inst.op {
        Op::Compare(predicate, size) => integer_compare(s, predicate, size, left[0], right[0]),
        Op::FloatCompare { predicate, size, signals } => {
            let (swaps, condition) = float_condition(predicate);
            let (left, right) = if swaps { (right[0], left[0]) } else { (left[0], right[0]) };
            let args = [s.read(left, size), s.read_source(s.float_source(right, size), size)];
            s.line(if signals { Comi } else { Ucomi }.of(Shape::scalar(size)), &args).finish();
            condition
        }
        // A subtraction with borrow leaves no zero flag for the whole, so only `<` and `>=` can be read from it.
        op => {
            s.test(Cmp, Quad, left[0], s.small_or_register(right[0], Quad));
            (1..left.len())
                .for_each(|limb| _ = s.update(Sbb, Quad, left[limb], s.small_or_register(right[limb], Quad)));
            Condition::Is(if let Op::CompareLimbs(predicate) = op { Cc::of(predicate) } else { Cc::Below })
        }
    }
}

/// Whether the operands must swap, and the test. An unordered compare looks like "below and equal".
pub(crate) fn float_condition(predicate: FloatPredicate) -> (bool, Condition) {
    use FloatPredicate::*;
    let cc = match predicate {
        Olt | Ole | Ugt | Uge => return (true, float_condition(predicate.swapped()).1),
        Oeq => return (false, Condition::Both(Cc::Equal, Cc::NoParity)),
        Une => return (false, Condition::Either(Cc::NotEqual, Cc::Parity)),
        False => return (false, Condition::Both(Cc::Equal, Cc::NotEqual)),
        True => return (false, Condition::Either(Cc::Equal, Cc::NotEqual)),
        Ogt => Cc::Above,
        Oge => Cc::AboveOrEqual,
        Ult => Cc::Below,
        Ule => Cc::BelowOrEqual,
        One => Cc::NotEqual,
        Ueq => Cc::Equal,
        Ord => Cc::NoParity,
        Uno => Cc::Parity,
    };
    (false, Condition::Is(cc))
}

fn integer_compare(s: &mut Selector<'_>, predicate: IntPredicate, size: Size, left: Value, right: Value) -> Condition {
    let (number, cc) = (s.low.number(right).map(|number| size.signed(number)), Cc::of(predicate));
    if let (Some(0), Some([value, mask])) = (number, s.operands_of(left, BinaryOp::And, size)) {
        return test_mask(s, predicate, size, value, mask);
    }
    let in_memory = s.in_memory(left, size).map(Source::Memory);
    // These say the same with a zero, which `test` or the arithmetic before can tell.
    let by_zero = match (predicate, number) {
        (IntPredicate::Slt, Some(0)) => Some(Cc::Sign),
        (IntPredicate::Sgt, Some(-1)) => Some(Cc::NoSign),
        (IntPredicate::Slt, Some(1)) => Some(Cc::LessOrEqual),
        _ => None,
    };
    match (in_memory, by_zero) {
        (_, Some(_)) => s.test(Cmp, size, in_memory.unwrap_or(left.into()), 0),
        (Some(memory), _) => s.test(Cmp, size, memory, s.small_or_register(right, size)),
        // An immediate of 16 bits is slow to decode.
        _ if size == Word
            && !predicate.is_signed()
            && s.width(left) <= 16
            && let Some(number) = number =>
        {
            s.test(Cmp, Long, left, Word.unsigned(number) as i32)
        }
        _ => s.test(Cmp, size, left, s.source(right, size)),
    }
    Condition::Is(by_zero.unwrap_or(cc))
}

/// Compares `value & mask` with zero.
fn test_mask(s: &mut Selector<'_>, predicate: IntPredicate, mut size: Size, value: Value, mask: Value) -> Condition {
    let bits = s.low.number(mask).map(|mask| size.unsigned(mask));
    if predicate.is_equality() {
        let one_at = |mask| {
            s.operands_of(mask, BinaryOp::Shl, size).filter(|&[one, _]| {
                s.low.number(one) == Some(1) && s.sole(mask).is_some_and(|it| it.op == Op::Int(BinaryOp::Shl, size))
            })
        };
        let shifted = s
            .sole(value)
            .filter(|it| bits == Some(1) && it.op == Op::Int(BinaryOp::LShr, size))
            .map(|it| (it.args[0], it.args[1]));
        let high_bit =
            bits.filter(|bits| bits.count_ones() == 1 && bits.trailing_zeros() >= 32).map(|bits| bits.trailing_zeros());
        let bit = shifted
            .or(one_at(mask).map(|[_, place]| (value, place)))
            .or(one_at(value).filter(|_| bits.is_none()).map(|[_, place]| (mask, place)));
        if let Some((value, place)) = bit.or_else(|| high_bit.map(|place| (value, s.low.int(place.into())))) {
            let is_set = test_bit(s, size, value, place);
            return if predicate == IntPredicate::Ne { is_set } else { is_set.negated() };
        }
        size = match bits {
            Some(0..=0xFF) => Byte,
            Some(0..=0xFFFF_FFFF) if size == Quad => Long,
            _ => size,
        };
        // One byte of memory may have all the bits.
        if let Some((address, bits)) = s.loaded(value).zip(bits).filter(|(_, bits)| *bits != 0) {
            let byte = bits.trailing_zeros() / 8;
            if (bits as u64) >> (8 * byte) <= 0xFF && byte < address.1.size.bytes() {
                s.test(Test, Byte, Source::Memory(address.0.plus(byte as i32)), i32::from((bits >> (8 * byte)) as i8));
                return Condition::Is(Cc::of(predicate));
            }
        }
    }
    match (s.in_memory(value, size), s.in_memory(mask, size)) {
        (Some(address), _) => s.test(Test, size, Source::Memory(address), s.small_or_register(mask, size)),
        (_, Some(address)) => s.test(Test, size, Source::Memory(address), value),
        _ => s.test(Test, size, value, s.small_or_register(mask, size)),
    }
    Condition::Is(Cc::of(predicate))
}

/// 1 if the condition holds, else 0, as far as `wanted` is read.
pub(crate) fn set_if(s: &mut Selector<'_>, condition: Condition, wanted: Value) -> Value {
    let (result, target) = s.write(Room::Int, Byte);
    match condition {
        Condition::Is(cc) => s.line(Set.when(cc), &[target]),
        Condition::Both(one, other) | Condition::Either(one, other) => {
            let (_, second) = s.write(Room::Int, Byte);
            s.line(Set.when(one), &[target]).line(Set.when(other), &[second]);
            s.line(if matches!(condition, Condition::Both(..)) { And } else { Or }, &[target, second])
        }
    };
    if s.demanded(wanted) != Some(Byte) {
        s.line(Movzx, &[target.sized(Long), target]);
    }
    s.finish_with(result)
}

pub(crate) fn select(s: &mut Selector<'_>, args: &[Value], result: Value) -> Value {
    let (mut yes, mut no, room) = (args[1], args[2], s.low.room(result));
    if room == Room::Float
        && let Some(Inst { op: Op::FloatCompare { predicate, size, .. }, args: compared, .. }) = s.sole(args[0])
        && (size == Quad || s.demanded(result) == Some(Long))
    {
        let mask = vectors::float_compare(s, predicate, Shape::scalar(size), compared[0], compared[1]);
        return vectors::blend(s, Shape { lane: size, size: Vector }, mask, yes, no);
    }
    let mut condition = condition(s, args[0], false);
    // The one that is overwritten should be a constant, or die here.
    let fitness = |value: Value| if s.low.constant(value).is_some() { 2 } else { u8::from(s.has_one_use(value)) };
    if matches!(condition, Condition::Both(..)) || matches!(condition, Condition::Is(_)) && fitness(yes) > fitness(no) {
        (condition, yes, no) = (condition.negated(), no, yes);
    }
    let (size, tests) = (
        Size::working(s.width(yes).max(s.width(no))),
        match condition {
            Condition::Is(cc) => vec![cc],
            Condition::Both(one, other) | Condition::Either(one, other) => vec![one, other],
        },
    );
    tests.into_iter().fold(no, |otherwise, cc| {
        if room == Room::Int {
            return s.update(Cmov.when(cc), size, otherwise, yes);
        }
        let ((chosen, target), skip) = (s.modify(otherwise, room, room.size()), s.label());
        let input = s.read(yes, room.size());
        s.line(J.when(cc.negated()), &[skip]).line(Movaps, &[target, input]).put(Line::label(skip)).finish_with(chosen)
    })
}
