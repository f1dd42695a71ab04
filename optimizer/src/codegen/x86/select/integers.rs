//! Arithmetic in general registers.

use ir_syntax::ir::BinaryOp;

use super::forms::Source;
use super::{Selector, conditions};
use crate::codegen::low::{Constant, Count, Definition, Inst, Op, Value};
use crate::codegen::machine::{Address, Arg, Base, Role};
use crate::codegen::registers::Size::{Byte, Long, Quad, Word};
use crate::codegen::registers::{Class, Room, Size};
use crate::codegen::x86::opcodes::Opcode::{self, *};
use crate::codegen::x86::registers::{Cc, Condition, RAX, RCX, RDX};
use crate::target::Extensions;

pub(crate) fn opcode(op: BinaryOp) -> Opcode {
    match op {
        BinaryOp::Add => Add,
        BinaryOp::Sub => Sub,
        BinaryOp::And => And,
        BinaryOp::Or => Or,
        BinaryOp::Xor => Xor,
        BinaryOp::Shl => Shl,
        BinaryOp::LShr => Shr,
        BinaryOp::AShr => Sar,
        _ => Imul,
    }
}

pub(crate) fn binary(
    s: &mut Selector<'_>,
    op: BinaryOp,
    size: Size,
    [left, right]: [Value; 2],
    result: Value,
) -> Value {
    let (number, has_bmi) = (s.low.number(right).map(|number| size.unsigned(number)), s.isa.may_use(Extensions::BMI));
    match (op, number) {
        (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, _) => return shift(s, opcode(op), size, left, right),
        (BinaryOp::Add, _) if let Some(terms) = as_address(s, size, left, right) => return s.sum(size, terms),
        (BinaryOp::Sub, _) if s.low.number(left) == Some(0) => return s.alter(Neg, size, right),
        (BinaryOp::Xor, _) if s.immediate(right, size) == Some(-1) => return s.alter(Not, size, left),
        (BinaryOp::Mul, Some(factor @ (3 | 5 | 9))) => {
            return s
                .sum(size, Address { base: Base::Register(left), index: Some((left, factor as u8 - 1)), offset: 0 });
        }
        (BinaryOp::Mul, _) if let Some(factor) = s.immediate(right, size) => {
            let input = s.read_source(s.in_memory(left, size).map_or(left.into(), Source::Memory), size);
            return s.produce(Imul.into(), (Class::Int, size), &[input, Arg::Immediate(factor.into())], None);
        }
        (BinaryOp::And, Some(0xFF)) => return extend(s, false, Byte, Quad, left),
        (BinaryOp::And, Some(0xFFFF)) => return extend(s, false, Word, Quad, left),
        (BinaryOp::And, Some(0xFFFF_FFFF)) => return extend(s, false, Long, Quad, left),
        (BinaryOp::And, Some(0..0xFFFF_FFFF)) if size == Quad => return binary(s, op, Long, [left, right], result),
        (BinaryOp::And, None)
            if has_bmi
                && let Some(result) =
                    and_with_bmi(s, size, left, right).or_else(|| and_with_bmi(s, size, right, left)) =>
        {
            return result;
        }
        _ => {}
    }
    // Where only the low byte is wanted, a compare need not be extended.
    let is_bitwise = matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
    let are_truths = [left, right].iter().all(|&value| s.width(value) <= 1);
    let size = if is_bitwise && are_truths && s.demanded(result) == Some(Byte) { Byte } else { size };
    // Nor need a narrow operand be loaded first.
    let is_in_memory =
        |size| s.in_memory(right, size).is_some() || op.is_commutative() && s.in_memory(left, size).is_some();
    let narrow =
        s.demanded(result).filter(|&read| read < size && op != BinaryOp::Mul && s.low.constant(right).is_none());
    let size = narrow.filter(|&read| !is_in_memory(size) && is_in_memory(read)).unwrap_or(size);
    let swaps = op.is_commutative()
        && (s.low.constant(left).is_some() || s.in_memory(left, size).is_some())
        && matches!(s.source(right, size), Source::Register(_))
        && s.low.constant(right).is_none();
    let (left, right) = if swaps { (right, left) } else { (left, right) };
    s.update(opcode(op), size, left, s.source(right, size))
}

fn and_with_bmi(s: &mut Selector<'_>, size: Size, changed: Value, other: Value) -> Option<Value> {
    if let Some(inverse) = s.inverse_of(changed, size) {
        let inputs = [s.read(inverse, size), s.read_anywhere(other, size)];
        return Some(s.produce(Andn.into(), (Class::Int, size), &inputs, None));
    }
    s.operands_of(changed, BinaryOp::Add, size)
        .filter(|&[value, addend]| value == other && s.immediate(addend, size) == Some(-1))?;
    Some(s.map(Blsr, (Class::Int, size), other.into(), size, None))
}

/// A sum as `lea`, where that saves an instruction or leaves the allocator more freedom.
fn as_address(s: &Selector<'_>, size: Size, left: Value, right: Value) -> Option<Address<Value>> {
    let scaled = |value| {
        let [scaled, count] = s.operands_of(value, BinaryOp::Shl, size)?;
        if let count @ 1..=3 = s.low.number(count)? { Some((scaled, 1u8 << count)) } else { None }
    };
    let offset_of = |value| s.immediate(value, size).filter(|offset| offset.unsigned_abs() < 1 << 28);
    let is_in_frame = |value| size == Quad && matches!(s.low.constant(value), Some(Constant::Frame(..)));
    let pair = |left: Value, right: Value, offset: i32| {
        let (base, index) = if is_in_frame(right) || scaled(left).is_some() && !is_in_frame(left) {
            (right, left)
        } else {
            (left, right)
        };
        let index = scaled(index).unwrap_or((index, 1));
        match s.operands_of(base, BinaryOp::Add, size).and_then(|[rest, addend]| Some((rest, offset_of(addend)?))) {
            Some((rest, addend)) => s.address(rest, Some(index), offset + addend),
            None => s.address(base, Some(index), offset),
        }
    };
    match (offset_of(right), s.operands_of(left, BinaryOp::Add, size)) {
        (Some(offset), Some([first, second]))
            if s.low.number(second).is_none() && [first, second].iter().all(|&it| s.in_memory(it, size).is_none()) =>
        {
            Some(pair(first, second, offset))
        }
        // A loop's variable may be stepped in its stack slot.
        (Some(offset), _) if s.low.definition(left) != Definition::Param => {
            Some(Address::new(Base::Register(left), offset))
        }
        _ if s.low.number(right).is_some() => None,
        _ => Some(pair(left, right, 0)).filter(|terms| {
            terms.offset != 0 || terms.index.is_some_and(|index| index.1 > 1) || matches!(terms.base, Base::Frame(_))
        }),
    }
}

fn count_arg(s: &mut Selector<'_>, count: Value, size: Size) -> Arg {
    if let Some(number) = s.low.number(count) {
        return Arg::Immediate(number & i64::from(size.bits() - 1));
    }
    s.read_fixed(s.bare_count(count, size), RCX);
    Arg::Real(RCX, Byte)
}

fn shift(s: &mut Selector<'_>, opcode: Opcode, size: Size, value: Value, count: Value) -> Value {
    if s.isa.may_use(Extensions::BMI2)
        && s.low.number(count).is_none()
        && let Some(index) = [Shl, Shr, Sar].iter().position(|&known| known == opcode)
    {
        let inputs = [
            s.read_source(s.in_memory(value, size).map_or(value.into(), Source::Memory), size),
            s.read(s.bare_count(count, size), size),
        ];
        return s.produce([Shlx, Shrx, Sarx][index].into(), (Class::Int, size), &inputs, None);
    }
    let (result, target) = s.modify(value, Room::Int, size);
    let count = count_arg(s, count, size);
    s.line(opcode, &[target, count]).finish_with(result)
}

pub(crate) fn funnel(s: &mut Selector<'_>, left: bool, size: Size, args: &[Value]) -> Value {
    let (high, low, count) = (args[0], args[1], args[2]);
    if high == low {
        return match s.low.number(count).filter(|_| size >= Long && s.isa.may_use(Extensions::BMI2)) {
            Some(count) => {
                let right = if left { count.wrapping_neg() } else { count } & i64::from(size.bits() - 1);
                s.map(Rorx, (Class::Int, size), high.into(), size, Some(right as u8))
            }
            None => shift(s, if left { Rol } else { Ror }, size, high, count),
        };
    }
    let (result, target) = s.modify(if left { high } else { low }, Room::Int, size);
    let (other, count) = (s.read(if left { low } else { high }, size), count_arg(s, count, size));
    s.line(if left { Shld } else { Shrd }, &[target, other, count]).finish_with(result)
}

pub(crate) fn extend(s: &mut Selector<'_>, signed: bool, from: Size, to: Size, value: Value) -> Value {
    let (opcode, to) = if signed {
        (Movsx, to)
    } else if from == Long {
        (Mov, Long)
    } else {
        (Movzx, Long)
    };
    let input = s.in_memory(value, from).map_or(value.into(), Source::Memory);
    s.map(opcode, (Class::Int, to), input, from, None)
}

/// `bsr` and `bsf` give the position of a set bit, and set the zero flag if there is none.
pub(crate) fn count(s: &mut Selector<'_>, what: Count, size: Size, may_be_zero: bool, value: Value) -> Value {
    let (direct, extension, scan) = match what {
        Count::Ones => (Popcnt, Extensions::empty(), Popcnt),
        Count::LeadingZeros => (Lzcnt, Extensions::LZCNT, Bsr),
        Count::TrailingZeros => (Tzcnt, Extensions::BMI, Bsf),
    };
    let is_direct = s.isa.may_use(extension);
    let mut found = s.map(if is_direct { direct } else { scan }, (Class::Int, size), value.into(), size, None);
    if is_direct {
        return found;
    }
    let bits = size.bits() as i32;
    if may_be_zero {
        let otherwise = s.low.int(if scan == Bsr { 2 * bits - 1 } else { bits }.into());
        found = s.update(Cmov.when(Cc::NotEqual), size, otherwise, found);
    }
    if scan == Bsr { s.update(Xor, Long, found, bits - 1) } else { found }
}

/// Opens an instruction that leaves the product in `rax` and `rdx`. The carry flag says whether the low half is less than all of it.
fn multiply_fully(s: &mut Selector<'_>, size: Size, signed: bool, left: Value, right: Value) {
    s.read_fixed(left, RAX);
    let factor = s.read_anywhere(right, size);
    s.clobber(&[RAX, RDX]);
    s.line(if signed { Imul } else { Mul }, &[factor]);
}

/// What the flags say about an operation's last result.
pub(crate) fn overflow(op: Op) -> Option<Cc> {
    match op {
        Op::Checked { signed, .. } | Op::Carrying { signed, .. } => Some(if signed { Cc::Overflow } else { Cc::Below }),
        Op::CompareExchange(_) => Some(Cc::Equal),
        _ => None,
    }
}

/// Finishes an instruction that leaves its first results in `rax` and `rdx`.
pub(crate) fn results_in_pair(s: &mut Selector<'_>, inst: &Inst, count: usize) {
    for (result, register) in inst.results().zip([RAX, RDX]).take(count) {
        if s.is_used(result) {
            s.operand(result, Role::WriteFixed(register), Quad);
        }
    }
    s.finish();
}

pub(crate) fn with_several_results(s: &mut Selector<'_>, inst: &Inst) {
    let (left, right) = inst.args.split_at(inst.args.len() / 2);
    match inst.op {
        Op::Divide { signed, size } => {
            s.read_fixed(left[0], RAX);
            let divisor = s.operand(right[0], Role::ReadLate, size);
            s.clobber(&[RAX, RDX]);
            match (signed, size) {
                (true, Quad) => s.line(Cqo, &[]),
                (true, _) => s.line(Cdq, &[]),
                (false, _) => s.line(Xor, &[Arg::Real(RDX, Long); 2]),
            };
            s.line(if signed { Idiv } else { Div }, &[divisor]);
            results_in_pair(s, inst, 2);
        }
        Op::MultiplyFully { signed } => {
            multiply_fully(s, Quad, signed, left[0], right[0]);
            results_in_pair(s, inst, 2);
        }
        Op::Checked { op: BinaryOp::Mul, signed: false, size } => {
            multiply_fully(s, size, false, left[0], right[0]);
            results_in_pair(s, inst, 1);
        }
        Op::Checked { op, size, .. } => {
            let operand = if op == BinaryOp::Mul { right[0].into() } else { s.source(right[0], size) };
            let result = s.update(opcode(op), size, left[0], operand);
            s.define(inst.result, result);
        }
        Op::Carrying { op, .. } => {
            for (index, result) in inst.results().take(left.len()).enumerate() {
                let opcode = if index == 0 {
                    opcode(op)
                } else if op == BinaryOp::Add {
                    Adc
                } else {
                    Sbb
                };
                let limb = s.update(opcode, Quad, left[index], s.small_or_register(right[index], Quad));
                s.define(result, limb);
            }
        }
        _ => {}
    }
    define_overflow(s, inst);
}

pub(crate) fn define_overflow(s: &mut Selector<'_>, inst: &Inst) {
    if let Some((cc, flag)) = overflow(inst.op).zip(inst.results().last()).filter(|&(_, flag)| s.is_used(flag)) {
        let value = conditions::set_if(s, Condition::Is(cc), flag);
        s.define(flag, value);
    }
}
