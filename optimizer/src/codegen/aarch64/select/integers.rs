//! Arithmetic in general registers.

use ir_syntax::ir::BinaryOp;

use super::forms::{Flexible, shift_opcode};
use super::{Selector, conditions, fields};
use crate::codegen::aarch64::immediates::{is_arithmetic, is_logical};
use crate::codegen::aarch64::opcodes::Extension;
use crate::codegen::aarch64::opcodes::Opcode::{self, *};
use crate::codegen::aarch64::registers::{Cc, Condition};
use crate::codegen::low::{Count, Inst, Op, Shape, Value};
use crate::codegen::registers::Size::{Byte, Long, Quad};
use crate::codegen::registers::{Class, Size};

pub(crate) fn binary(
    s: &mut Selector<'_>,
    op: BinaryOp,
    size: Size,
    [left, right]: [Value; 2],
    result: Value,
) -> Value {
    match (op, shift_opcode(op), s.low.number(right)) {
        (_, Some(opcode), Some(count)) => {
            let count = count as u32 % size.bits();
            fields::shift(s, op, size, left, count).unwrap_or_else(|| s.int_with(opcode, size, &[left], &[count]))
        }
        (_, Some(opcode), None) => s.int(opcode, size, &[left, s.bare_count(right, size)]),
        (BinaryOp::Add | BinaryOp::Sub, ..) => sum(s, op == BinaryOp::Sub, size, left, right),
        (BinaryOp::Mul, ..) if let Some(count) = one_past_power(s, right, size) => {
            s.flexible(Add, size, left, Flexible::Shifted(left, Lsl, count))
        }
        (BinaryOp::Mul, ..) => product(s, size, [left, right], None),
        (.., Some(mask)) => with_mask(s, op, size, [left, right], mask, s.demanded(result).unwrap_or(size).min(size)),
        _ => logic(s, op, size, left, right),
    }
}

/// The `n` of a constant that is `2^n + 1`.
fn one_past_power(s: &Selector<'_>, value: Value, size: Size) -> Option<u8> {
    let power = s.number(value, size)?.checked_sub(1).filter(|&power| power > 0 && power.count_ones() == 1)?;
    Some(power.ilog2() as u8)
}

/// The instruction, of two that are opposites, and the immediate that do for a constant.
pub(crate) fn with_immediate(
    s: &Selector<'_>,
    opcodes: [Opcode; 2],
    value: Value,
    size: Size,
) -> Option<(Opcode, Flexible)> {
    let number = s.number(value, size).filter(|number| is_arithmetic(number.unsigned_abs()))?;
    Some((opcodes[usize::from(number < 0)], Flexible::Immediate(number.abs())))
}

fn sum(s: &mut Selector<'_>, subtracts: bool, size: Size, left: Value, right: Value) -> Value {
    let opcodes = if subtracts { [Sub, Add] } else { [Add, Sub] };
    let factors =
        |value| s.operands_of(value, BinaryOp::Mul, size).filter(|it| one_past_power(s, it[1], size).is_none());
    if let Some((opcode, immediate)) = with_immediate(s, opcodes, right, size) {
        return s.flexible(opcode, size, left, immediate);
    }
    if subtracts && s.number(left, size) == Some(0) {
        return s.unary(Neg, size, right);
    }
    let [first, second] = [left, right].map(|value| s.shifted_or_extended(value, size));
    match (factors(right), factors(left).filter(|_| !subtracts)) {
        (Some(factors), _) => product(s, size, factors, Some((left, subtracts))),
        (_, Some(factors)) => product(s, size, factors, Some((right, false))),
        _ if !subtracts && second.is_plain() && !first.is_plain() => s.flexible(Add, size, right, first),
        _ => s.flexible(opcodes[0], size, left, second),
    }
}

/// A 64-bit factor as 32 bits, and whether that saves an extension.
fn narrow_factor(s: &Selector<'_>, value: Value, signed: bool) -> Option<(Value, bool)> {
    match s.as_extension(value, Quad) {
        Some((narrow, extension)) if extension == (Extension { signed, from: Long }) => Some((narrow, true)),
        _ if s.width(value) + u32::from(signed) <= 32 => Some((value, false)),
        _ => s.low.number(value).filter(|&number| signed && i32::try_from(number).is_ok()).map(|_| (value, false)),
    }
}

/// `addend` is what the product is added to, and whether it is taken from that instead.
fn product(s: &mut Selector<'_>, size: Size, factors: [Value; 2], addend: Option<(Value, bool)>) -> Value {
    let widening = [(true, [Smull, Smaddl, Smsubl]), (false, [Umull, Umaddl, Umsubl])].into_iter().find_map(
        |(signed, opcodes)| {
            let (left, right) = narrow_factor(s, factors[0], signed).zip(narrow_factor(s, factors[1], signed))?;
            (size == Quad && (left.1 || right.1)).then_some((opcodes, [left.0, right.0], Long))
        },
    );
    let (opcodes, factors, read) = widening.unwrap_or(([Mul, Madd, Msub], factors, size));
    let mut inputs = factors.map(|factor| s.input(factor, read)).to_vec();
    inputs.extend(addend.map(|(addend, _)| s.input(addend, size)));
    s.produce(opcodes[addend.map_or(0, |(_, subtracts)| 1 + usize::from(subtracts))], (Class::Int, size), &inputs)
}

fn logic_opcodes(op: BinaryOp) -> [Opcode; 2] {
    match op {
        BinaryOp::And => [And, Bic],
        BinaryOp::Or => [Orr, Orn],
        _ => [Eor, Eon],
    }
}

/// Only the low `wanted` bytes of the result are read.
fn with_mask(
    s: &mut Selector<'_>,
    op: BinaryOp,
    size: Size,
    [value, constant]: [Value; 2],
    mask: i64,
    wanted: Size,
) -> Value {
    if op == BinaryOp::Xor && wanted.signed(mask) == -1 {
        return s.unary(Mvn, size, value);
    }
    if let (BinaryOp::And, Some((0, width))) = (op, fields::run_of(size.unsigned(mask) as u64))
        && let Some(field) = fields::of_shifted(s, value, width)
    {
        return field;
    }
    let size = if op == BinaryOp::And && u32::try_from(mask).is_ok() { Long } else { size };
    // A mask's bits are free where the result is not read, and for `and` where the value has none.
    let free =
        !wanted.unsigned(-1) | if op == BinaryOp::And { (-1i64).checked_shl(s.width(value)).unwrap_or(0) } else { 0 };
    match [mask, mask | free, mask & !free].into_iter().find(|&mask| is_logical(mask, size)) {
        Some(mask) => s.flexible(logic_opcodes(op)[0], size, value, Flexible::Immediate(size.unsigned(mask))),
        None if op == BinaryOp::And && size.signed(mask) == -1 => s.int(Mov, size, &[value]),
        None => logic(s, op, size, value, constant),
    }
}

fn logic(s: &mut Selector<'_>, op: BinaryOp, size: Size, left: Value, right: Value) -> Value {
    if let Some(condition) = conditions::junction(s, op, [left, right]) {
        return conditions::set_if(s, condition);
    }
    if op == BinaryOp::Or
        && let Some(result) = fields::insert(s, size, left, right).or_else(|| fields::insert(s, size, right, left))
    {
        return result;
    }
    let form = |value| match s.inverse_of(value, size) {
        Some(inverse) => (logic_opcodes(op)[1], s.shifted(inverse, size), true),
        None => (logic_opcodes(op)[0], s.shifted(value, size), !s.shifted(value, size).is_plain()),
    };
    let (first, (opcode, second, _)) =
        if !form(right).2 && form(left).2 { (right, form(left)) } else { (left, form(right)) };
    s.flexible(opcode, size, first, second)
}

pub(crate) fn funnel(s: &mut Selector<'_>, left: bool, size: Size, args: &[Value]) -> Value {
    let (high, low, count) = (args[0], args[1], s.bare_count(args[2], size));
    match s.low.number(count).map(|count| (if left { count.wrapping_neg() } else { count }) as u32 % size.bits()) {
        Some(0) => s.int(Mov, size, &[if left { high } else { low }]),
        Some(right) if high == low => s.int_with(Ror, size, &[high], &[right]),
        Some(right) => s.int_with(Extr, size, &[high, low], &[right]),
        None if high == low => {
            let right = if left { s.int(Neg, size, &[count]) } else { count };
            s.int(Ror, size, &[high, right])
        }
        // The far one goes in two steps, since a count is taken modulo the size.
        None => {
            let (near, far, towards, away) = if left { (high, low, Lsl, Lsr) } else { (low, high, Lsr, Lsl) };
            let (rest, far) = (s.int(Mvn, size, &[count]), s.int_with(away, size, &[far], &[1]));
            let parts = [s.int(towards, size, &[near, count]), s.int(away, size, &[far, rest])];
            s.int(Orr, size, &parts)
        }
    }
}

pub(crate) fn count(s: &mut Selector<'_>, what: Count, size: Size, value: Value) -> Value {
    match what {
        Count::LeadingZeros => s.int(Clz, size, &[value]),
        Count::TrailingZeros => {
            let reversed = s.int(Rbit, size, &[value]);
            s.int(Clz, size, &[reversed])
        }
        Count::Ones => {
            let (bytes, bits) = (Shape { lane: Byte, size: Quad }, s.move_bits(value, size));
            let counts = s.lanes(Cnt.of(bytes), &[bits]);
            let total = s.floats(Addv.of(bytes), Byte, &[counts], None);
            s.move_bits(total, Long)
        }
    }
}

/// What the flags say about an operation's last result.
pub(crate) fn overflow(op: Op) -> Option<Cc> {
    match op {
        Op::Checked { op: BinaryOp::Mul, .. } => Some(Cc::NotEqual),
        Op::Checked { signed: true, .. } | Op::Carrying { signed: true, .. } => Some(Cc::Overflow),
        Op::Checked { op, .. } | Op::Carrying { op, .. } => {
            Some(if op == BinaryOp::Add { Cc::HigherOrSame } else { Cc::Lower })
        }
        Op::CompareExchange(_) => Some(Cc::Equal),
        _ => None,
    }
}

/// The flags then say "not equal" if it overflowed.
fn checked_product(s: &mut Selector<'_>, signed: bool, size: Size, factors: &[Value]) -> Value {
    if size == Long {
        let inputs = [s.input(factors[0], Long), s.input(factors[1], Long)];
        let whole = s.produce(if signed { Smull } else { Umull }, (Class::Int, Quad), &inputs);
        let low = s.int(Mov, Long, &[whole]);
        s.test(Cmp, Quad, whole, Flexible::Extended(whole, Extension { signed, from: Long }, 0));
        return low;
    }
    let (low, high) = (s.int(Mul, Quad, factors), s.int(if signed { Smulh } else { Umulh }, Quad, factors));
    s.test(Cmp, Quad, high, if signed { Flexible::Shifted(low, Asr, 63) } else { Flexible::Immediate(0) });
    low
}

/// One limb of a sum or a difference, which sets the flags.
pub(crate) fn limb(s: &mut Selector<'_>, op: BinaryOp, size: Size, is_first: bool, left: Value, right: Value) -> Value {
    let opcodes = if op == BinaryOp::Add { [Adds, Adcs] } else { [Subs, Sbcs] };
    let small = s.number(right, size).filter(|&number| is_first && is_arithmetic(number as u64));
    s.flexible(
        opcodes[usize::from(!is_first)],
        size,
        left,
        small.map_or(Flexible::Register(right), Flexible::Immediate),
    )
}

pub(crate) fn with_several_results(s: &mut Selector<'_>, inst: &Inst) {
    let ((left, right), second) = (inst.args.split_at(inst.args.len() / 2), Value(inst.result.0 + 1));
    let results: Vec<Option<Value>> = match inst.op {
        Op::Divide { signed, size } => {
            let quotient = s.int(if signed { Sdiv } else { Udiv }, size, &inst.args);
            vec![Some(quotient), s.is_used(second).then(|| s.int(Msub, size, &[quotient, right[0], left[0]]))]
        }
        Op::MultiplyFully { signed } => (inst.results().zip([Mul, if signed { Smulh } else { Umulh }]))
            .map(|(result, opcode)| s.is_used(result).then(|| s.int(opcode, Quad, &inst.args)))
            .collect(),
        Op::Checked { op: BinaryOp::Mul, signed, size } => vec![Some(checked_product(s, signed, size, &inst.args))],
        Op::Checked { op, size, .. } => vec![Some(limb(s, op, size, true, left[0], right[0]))],
        Op::Carrying { op, .. } => {
            (0..left.len()).map(|index| Some(limb(s, op, Quad, index == 0, left[index], right[index]))).collect()
        }
        _ => Vec::new(),
    };
    define_all(s, inst, results);
}

/// Gives an instruction its first results, and takes its last from the flags if that is where it is.
pub(crate) fn define_all(s: &mut Selector<'_>, inst: &Inst, results: Vec<Option<Value>>) {
    for (result, value) in inst.results().zip(results) {
        value.inspect(|&value| s.define(result, value));
    }
    if let Some((cc, flag)) = overflow(inst.op).zip(inst.results().last()).filter(|&(_, flag)| s.is_used(flag)) {
        let value = conditions::set_if(s, Condition::Is(cc));
        s.define(flag, value);
    }
}
