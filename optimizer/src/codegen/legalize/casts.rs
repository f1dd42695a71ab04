//! Conversions between scalars.

use ir_syntax::ir::BinaryOp::{And, FAdd, FSub, LShr, Or, Shl, Xor};
use ir_syntax::ir::{CastOp, FloatPredicate, IntPredicate, Type};

use super::{Lowering, Term, floats, formats, wide};
use crate::codegen::error::Result;
use crate::codegen::low::{Builder, Op, PackedOp, Shape, Value, Values};
use crate::codegen::registers::{Class, Room, Size};
use crate::codegen::scalar::Scalar;

const LIMBS: Shape = Shape { lane: Size::Quad, size: Size::Vector };

pub(crate) fn cast(cx: &mut Lowering<'_>, op: CastOp, term: Term, ty: Type) -> Result<Term> {
    use Scalar::{Float, Int, Wide};
    let signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
    let (from, to) = (cx.scalar(term)?, cx.shapes.scalar(ty)?);
    let result = match (from, to) {
        _ if op == CastOp::Bitcast || from == to => return reinterpret(cx, term, ty),
        (Int(from), Int(to)) if from < to => cx.extended(term, signed, Size::working(to))?,
        (Int(_) | Wide(_), Int(_)) => cx.value(term)?,
        (Int(_) | Wide(_), Wide(_)) => {
            let limbs = wide::limbs(cx, term, signed, to.registers());
            return Ok(cx.term(ty, limbs));
        }
        (Int(bits), Float(to)) => {
            let Some((signed_op, from)) = conversion(cx, signed, bits) else { return unsigned_to_float(cx, term, ty) };
            let value = cx.extended(term, signed, from)?;
            cx.code.value(Op::IntToFloat { signed: signed_op, from, to }, &[value], Room::Float)
        }
        (Float(from), Int(bits)) => {
            let Some((signed, to)) = conversion(cx, signed, bits) else { return float_to_unsigned(cx, term) };
            let value = cx.value(term)?;
            cx.code.value(Op::FloatToInt { signed, from, to }, &[value], Room::Int)
        }
        (Int(_) | Wide(_), _) => return formats::from_integer(cx, term, signed, ty),
        (_, Int(_) | Wide(_)) => return formats::to_integer(cx, term, signed, ty),
        _ => return formats::resize(cx, term, ty),
    };
    Ok(cx.single(ty, result))
}

/// The sign and the size of an integer that the processor converts, and that holds any of so many bits.
fn conversion(cx: &Lowering<'_>, signed: bool, bits: u32) -> Option<(bool, Size)> {
    if cx.target.has(Op::IntToFloat { signed, from: Size::working(bits), to: Size::Quad }) {
        return Some((signed, Size::working(bits)));
    }
    (bits < 64).then(|| (true, Size::working(bits + 1)))
}

/// The same bits, in the registers of another scalar of their width.
pub(crate) fn reinterpret(cx: &mut Lowering<'_>, term: Term, ty: Type) -> Result<Term> {
    let (from, to, parts) = (cx.scalar(term)?, cx.shapes.scalar(ty)?, cx.parts(term));
    let code = &mut cx.code;
    let parts = match (from.class(), to.class()) {
        (Class::Int, Class::Float) if to.bits() <= 32 => Values::from_elem(code.move_bits(parts[0], Size::Long), 1),
        (Class::Int, Class::Float) => {
            parts.chunks(to.room().size().bytes() as usize / 8).map(|limbs| join_limbs(code, limbs)).collect()
        }
        (Class::Float, Class::Int) => {
            from.parts().zip(parts).flat_map(|((_, bits), part)| split_limbs(code, part, bits)).collect()
        }
        _ => parts,
    };
    Ok(cx.term(ty, parts))
}

/// Up to four integer registers in a float register.
pub(crate) fn join_limbs(code: &mut Builder, limbs: &[Value]) -> Value {
    match limbs {
        [only] => code.move_bits(*only, Size::Quad),
        [_, _] => code.packed(PackedOp::Build, LIMBS, limbs),
        _ => {
            let (lower, upper) = (join_limbs(code, &limbs[..2]), join_limbs(code, &limbs[2..]));
            code.join_halves(lower, upper)
        }
    }
}

/// The low bits of a float register, in integer registers.
pub(crate) fn split_limbs(code: &mut Builder, value: Value, bits: u32) -> Values {
    let limb = |index: u32| {
        let half = if bits > 128 { code.half(value, index >= 2) } else { value };
        match index % 2 {
            0 => code.move_bits(half, Size::holding(bits)),
            _ => code.value(Op::Packed(PackedOp::Extract(1), LIMBS), &[half], Room::Int),
        }
    };
    (0..bits.div_ceil(64)).map(limb).collect()
}

/// A value with its top bit set is halved, keeping the lost bit for rounding, converted, and doubled.
pub(crate) fn unsigned_to_float(cx: &mut Lowering<'_>, term: Term, ty: Type) -> Result<Term> {
    let (half, lost) = (cx.binary_with(LShr, term, 1)?, cx.binary_with(And, term, 1)?);
    let (half, is_large) = (cx.binary(Or, half, lost)?, cx.icmp_with(IntPredicate::Slt, term, 0)?);
    let converted = cx.choice(is_large, half, term).and_then(|small| cx.converted(CastOp::SiToFp, small, ty))?;
    let doubled = cx.binary(FAdd, converted, converted)?;
    cx.choice(is_large, doubled, converted)
}

/// From 2^63 on, the signed conversion is of 2^63 less. Only one runs, so no exception is raised in vain.
fn float_to_unsigned(cx: &mut Lowering<'_>, term: Term) -> Result<Term> {
    let ty = cx.ty(term);
    let (limit, zero) = (cx.float(ty, floats::format(cx, term)?.power_of_two(63, false))?, cx.float(ty, 0)?);
    let is_large = floats::compare(cx, FloatPredicate::Oge, true, term, limit)?;
    let reduced = cx.choice(is_large, limit, zero).and_then(|excess| cx.binary(FSub, term, excess))?;
    let top = cx.resized(is_large, 64, false).and_then(|bit| cx.binary_with(Shl, bit, 63))?;
    cx.converted(CastOp::FpToSi, reduced, Type::I64).and_then(|low| cx.binary(Xor, low, top))
}
