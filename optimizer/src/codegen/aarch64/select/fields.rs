//! Extensions, shifts and masks, as instructions on fields of bits.

use ir_syntax::ir::BinaryOp::{self, AShr, And, LShr, Shl};

use super::Selector;
use super::forms::Flexible;
use crate::codegen::aarch64::opcodes::Opcode::{self, *};
use crate::codegen::low::{Op, Value};
use crate::codegen::machine::Arg;
use crate::codegen::registers::Size::{Byte, Long, Quad, Word};
use crate::codegen::registers::{Class, Room, Size};

/// The low bits of a value, extended.
#[derive(Clone, Copy)]
struct LowBits {
    value: Value,
    width: u32,
    signed: bool,
}

/// The start and the width of a mask's one run of ones.
pub(crate) fn run_of(mask: u64) -> Option<(u32, u32)> {
    let (start, width) = (mask.trailing_zeros(), mask.count_ones());
    (mask != 0 && start + width + mask.leading_zeros() == 64).then_some((start, width))
}

/// A value that only this instruction uses, as far as `size` goes.
fn as_low_bits(s: &Selector<'_>, value: Value, size: Size) -> Option<LowBits> {
    let inst = s.sole(value)?;
    let (width, signed) = match inst.op {
        Op::Extend { signed, from, to } if to >= size => (from.bits(), signed),
        Op::Int(And, own) if let (0, width) = run_of(own.unsigned(s.low.number(inst.args[1])?) as u64)? => {
            (width, false)
        }
        _ => return None,
    };
    (width < size.bits()).then_some(LowBits { value: inst.args[0], width, signed })
}

fn field(s: &mut Selector<'_>, opcode: Opcode, size: Size, value: Value, start: u32, width: u32) -> Value {
    s.int_with(opcode, size, &[value], &[start, width])
}

/// The low bits of a value that has been shifted right.
pub(crate) fn of_shifted(s: &mut Selector<'_>, value: Value, width: u32) -> Option<Value> {
    let (op @ (LShr | AShr), source, start, size) = s.as_shift(value)? else { return None };
    let room = size.bits() - start;
    (op == LShr || width <= room).then(|| field(s, Ubfx, size, source, start, width.min(room)))
}

pub(crate) fn extend(s: &mut Selector<'_>, signed: bool, from: Size, to: Size, value: Value) -> Value {
    match (signed, from) {
        (false, _) if let Some(result) = of_shifted(s, value, from.bits()) => result,
        (false, Long) => s.int(Mov, Long, &[value]),
        (false, _) => s.flexible(Opcode::And, Long, value, Flexible::Immediate(from.unsigned(-1))),
        _ if let Some((LShr | AShr, source, start, own)) = s.as_shift(value)
            && start + from.bits() <= own.min(to).bits() =>
        {
            field(s, Sbfx, to, source, start, from.bits())
        }
        _ => {
            let opcode = [(Byte, Sxtb), (Word, Sxth)].into_iter().find(|row| row.0 == from).map_or(Sxtw, |row| row.1);
            let input = s.read(value, from);
            s.produce(opcode, (Class::Int, to), &[input])
        }
    }
}

/// A shift by a constant, with the extension, mask or shift before it.
pub(crate) fn shift(s: &mut Selector<'_>, op: BinaryOp, size: Size, value: Value, count: u32) -> Option<Value> {
    let (extract, rest) = (if op == AShr { Sbfx } else { Ubfx }, size.bits() - count);
    if let Some((Shl, source, up, own)) = s.as_shift(value) {
        return (op != Shl && own == size && up <= count).then(|| field(s, extract, size, source, count - up, rest));
    }
    let LowBits { value, width, signed } = as_low_bits(s, value, size)?;
    match op {
        Shl => Some(field(s, if signed { Sbfiz } else { Ubfiz }, size, value, count, width.min(rest))),
        _ => (signed == (op == AShr) && count < width).then(|| field(s, extract, size, value, count, width - count)),
    }
}

/// `kept | placed`, where the first has had a hole made for the second.
pub(crate) fn insert(s: &mut Selector<'_>, size: Size, kept: Value, placed: Value) -> Option<Value> {
    let [whole, mask] = s.operands_of(kept, And, size)?;
    let known = u64::MAX >> (64 - s.width(whole).clamp(1, size.bits()));
    let hole = !(s.low.number(mask)? as u64) & known;
    let (start, width) = run_of(hole)?;
    let masked = s.operands_of(placed, And, size).filter(|&[_, mask]| s.low.number(mask) == Some(hole as i64));
    let source = match (masked.map_or(placed, |[inner, _]| inner), start) {
        (source, 0) => source,
        (shifted, _) => s.as_shift(shifted).filter(|it| (it.0, it.2) == (Shl, start) && it.3 >= size)?.1,
    };
    let source = match as_low_bits(s, source, Quad).filter(|low| !low.signed && low.width == width) {
        Some(low) => low.value,
        None if masked.is_some() || s.width(source) <= width || start + width == size.bits() => source,
        None => return None,
    };
    let ((result, target), input) = (s.modify(whole, Room::Int, size), s.input(source, size));
    Some(s.line(Bfi, &[target, input, Arg::Immediate(start.into()), Arg::Immediate(width.into())]).finish_with(result))
}
