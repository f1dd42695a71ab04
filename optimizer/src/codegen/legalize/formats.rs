//! The formats that have no arithmetic in float registers, and conversions between all formats.
//!
//! `x86_fp80` goes through memory to a unit of its own. `fp128` is left to the compiler's runtime library. `half` and
//! `bfloat` are computed as `float` and rounded back.

use ir_syntax::ir::BinaryOp::{Add, And, LShr, Or, Shl, Sub, Xor};
use ir_syntax::ir::{CastOp, FloatKind, FloatPredicate, IntPredicate, Type};
use ir_syntax::meaning::{Intrinsic, Math};

use super::terms::power_of_two;
use super::{Lowering, Term, bits, calls, floats, memory, stack};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Area, Count, ExtendedOp, Op, Stored, Values};
use crate::codegen::registers::{Room, Size};
use crate::codegen::scalar::Scalar;

const QUAD: Type = Type::float(FloatKind::Fp128);
const QUAD_FRACTION_BITS: u32 = 112;
const QUAD_BIAS: u32 = 16383;

/// How the runtime library's names spell a format.
pub(crate) fn mode(ty: Type) -> &'static str {
    ty.float_kind().map_or("", |kind| ["hf", "bf", "sf", "df", "xf", "tf", "tf"][kind as usize])
}

pub(crate) fn in_extended_unit(cx: &mut Lowering<'_>, op: ExtendedOp, ty: Type, operands: &[Term]) -> Result<Term> {
    if !cx.target.has(Op::Extended(op)) {
        return unsupported("arithmetic on `x86_fp80` without the x87 unit");
    }
    let mut addresses = Values::new();
    for index in 0..operands.len() + 1 {
        let offset = stack::scratch(cx, index)?;
        addresses.push(cx.code.function.frame_address(Area::Locals, offset));
    }
    operands.iter().zip(&addresses).try_for_each(|(&operand, &address)| memory::store(cx, address, operand))?;
    if let ExtendedOp::Compare { .. } = op {
        let holds = cx.code.value(Op::Extended(op), &addresses[..2], Room::Int);
        return Ok(cx.single(ty, holds));
    }
    cx.code.act(Op::Extended(op), &addresses);
    memory::load(cx, ty, addresses[operands.len()])
}

fn convert_extended(cx: &mut Lowering<'_>, term: Term, ty: Type) -> Result<Term> {
    let [from, to] = [cx.scalar(term)?, cx.shapes.scalar(ty)?].map(|scalar| scalar.stored().unwrap_or(Stored::Integer));
    in_extended_unit(cx, ExtendedOp::Convert { from, to }, ty, &[term])
}

/// Each function's result compares with zero as its operands do, and makes its own test fail on a NaN.
pub(crate) fn compare_quads(
    cx: &mut Lowering<'_>,
    predicate: FloatPredicate,
    signals: bool,
    left: Term,
    right: Term,
) -> Result<Term> {
    use FloatPredicate::*;
    let (name, test) = match predicate {
        Oeq if signals => ("__letf2", IntPredicate::Eq),
        Oeq => ("__eqtf2", IntPredicate::Eq),
        Ogt => ("__gttf2", IntPredicate::Sgt),
        Oge => ("__getf2", IntPredicate::Sge),
        Olt => ("__lttf2", IntPredicate::Slt),
        Ole => ("__letf2", IntPredicate::Sle),
        Uno => ("__unordtf2", IntPredicate::Ne),
        Ueq => {
            let (equal, unordered) = (compare_quads(cx, Oeq, signals, left, right)?, cx.fcmp(Uno, left, right)?);
            return cx.binary(Or, equal, unordered);
        }
        _ => {
            return compare_quads(cx, predicate.negated(), signals, left, right)
                .and_then(|fails| cx.binary_with(Xor, fails, 1));
        }
    };
    calls::library(cx, name, Type::I32, &[left, right]).and_then(|order| cx.icmp_with(test, order, 0))
}

/// Does `work` with each 16-bit float among the result and the operands made a `wider` one.
pub(crate) fn promoted(
    cx: &mut Lowering<'_>,
    wider: Type,
    ty: Type,
    operands: &[Term],
    work: impl FnOnce(&mut Lowering<'_>, Type, &[Term]) -> Result<Term>,
) -> Result<Term> {
    let widen = |ty: Type| if ty.float_kind().is_some_and(|kind| kind.bits() == 16) { wider } else { ty };
    let operands = operands.iter().map(|&term| resize(cx, term, widen(cx.ty(term)))).collect::<Result<Vec<_>>>()?;
    work(cx, widen(ty), &operands).and_then(|result| resize(cx, result, ty))
}

/// `fpext` or `fptrunc`
pub(crate) fn resize(cx: &mut Lowering<'_>, term: Term, ty: Type) -> Result<Term> {
    use Scalar::{Extended, Float, Short};
    let from = cx.ty(term);
    if from == ty {
        return Ok(term);
    }
    let size = |ty: Type| {
        let kind =
            ty.float_kind().filter(|kind| matches!(kind, FloatKind::Half | FloatKind::Float | FloatKind::Double));
        kind.map(|kind| Size::holding(kind.bits()))
    };
    if let Some(op) = size(from).zip(size(ty)).map(|(from, to)| Op::ResizeFloat { from, to })
        && cx.target.has(op)
    {
        let value = cx.value(term)?;
        let resized = cx.code.value(op, &[value], Room::Float);
        return Ok(cx.single(ty, resized));
    }
    match (cx.scalar(term)?, cx.shapes.scalar(ty)?) {
        (Short(_), _) if ty != Type::FLOAT => resize(cx, term, Type::FLOAT).and_then(|single| resize(cx, single, ty)),
        (Short(FloatKind::BFloat), _) => {
            let bits = cx.bits_of(term).and_then(|bits| cx.resized(bits, 32, false))?;
            cx.binary_with(Shl, bits, 16).and_then(|bits| cx.bitcast(bits, ty))
        }
        (_, Short(FloatKind::BFloat)) => to_odd_single(cx, term).and_then(|single| round_to_bfloat(cx, single, ty)),
        (Float(_), Extended) | (Extended, Float(_)) => convert_extended(cx, term, ty),
        (scalar, to) => {
            let way = if scalar.bits() < to.bits() { "extend" } else { "trunc" };
            calls::library(cx, &format!("__{way}{}{}2", mode(from), mode(ty)), ty, &[term])
        }
    }
}

/// Rounds to odd: of the two neighbours of an inexact result, it gives the one whose last bit is set. Rounding that
/// again to fewer bits gives what rounding once would.
pub(crate) fn made_odd(cx: &mut Lowering<'_>, rounded: Term, is_inexact: Term, is_too_large: Term) -> Result<Term> {
    let width = cx.width(rounded);
    let (bits, excess, sticky) =
        (cx.bits_of(rounded)?, cx.resized(is_too_large, width, false)?, cx.resized(is_inexact, width, false)?);
    let odd = cx.binary(Sub, bits, excess).and_then(|truncated| cx.binary(Or, truncated, sticky))?;
    cx.bitcast(odd, cx.ty(rounded))
}

fn to_odd_single(cx: &mut Lowering<'_>, term: Term) -> Result<Term> {
    let single = resize(cx, term, Type::FLOAT)?;
    if single == term {
        return Ok(term);
    }
    let back = resize(cx, single, cx.ty(term))?;
    let (back, exact) = (floats::magnitude(cx, back)?, floats::magnitude(cx, term)?);
    let (is_inexact, is_too_large) =
        (cx.fcmp(FloatPredicate::One, back, exact)?, cx.fcmp(FloatPredicate::Ogt, back, exact)?);
    made_odd(cx, single, is_inexact, is_too_large)
}

/// A `bfloat` is the upper half of a `float`. A tie goes to the even one, and a NaN stays one.
fn round_to_bfloat(cx: &mut Lowering<'_>, term: Term, ty: Type) -> Result<Term> {
    let bits = cx.bits_of(term)?;
    let upper = cx.binary_with(LShr, bits, 16)?;
    let (odd, biased) = (cx.binary_with(And, upper, 1)?, cx.binary_with(Add, bits, 0x7FFF)?);
    let (rounded, quiet) = (cx.binary(Add, biased, odd)?, cx.binary_with(Or, bits, 1 << 22)?);
    let bits = cx.fcmp(FloatPredicate::Uno, term, term).and_then(|is_nan| cx.choice(is_nan, quiet, rounded))?;
    let upper = cx.binary_with(LShr, bits, 16).and_then(|upper| cx.resized(upper, 16, false))?;
    cx.bitcast(upper, ty)
}

/// `sitofp` or `uitofp`, where there is no instruction for it.
pub(crate) fn from_integer(cx: &mut Lowering<'_>, term: Term, signed: bool, ty: Type) -> Result<Term> {
    let (bits, op) = (cx.width(term), if signed { CastOp::SiToFp } else { CastOp::UiToFp });
    match cx.shapes.scalar(ty)? {
        // The first step must be exact. For `half` it is, wherever the result is finite.
        Scalar::Short(kind) => {
            let (term, exact) = match bits {
                _ if kind == FloatKind::Half => (term, Type::FLOAT),
                ..=53 => (term, Type::DOUBLE),
                54..=113 => (term, QUAD),
                _ => (with_sticky_low_bits(cx, term, signed)?, QUAD),
            };
            cx.converted(op, term, exact).and_then(|exact| resize(cx, exact, ty))
        }
        _ if bits > 128 => huge_to_float(cx, term, signed, ty),
        Scalar::Extended if bits < 64 + u32::from(signed) => {
            cx.resized(term, 64, signed).and_then(|term| convert_extended(cx, term, ty))
        }
        _ => {
            let term = cx.resized(term, 128, signed)?;
            calls::library(cx, &format!("__float{}ti{}", if signed { "" } else { "un" }, mode(ty)), ty, &[term])
        }
    }
}

/// In a number of more than 64 bits, one bit stands for the lowest 32.
fn with_sticky_low_bits(cx: &mut Lowering<'_>, term: Term, signed: bool) -> Result<Term> {
    let low = cx.binary_with(And, term, u32::MAX)?;
    let carried = cx.binary_with(Add, low, u32::MAX).and_then(|carry| cx.binary(Or, term, carry))?;
    let shortened = cx.binary_with(And, carried, -(1i64 << 32))?;
    let magnitude = if signed { bits::absolute(cx, term)? } else { term };
    cx.icmp_with(IntPredicate::Ugt, magnitude, u64::MAX).and_then(|is_large| cx.choice(is_large, shortened, term))
}

/// The top 128 bits are converted and scaled. Their lowest says whether any below is set, for the rounding.
fn huge_to_float(cx: &mut Lowering<'_>, term: Term, signed: bool, ty: Type) -> Result<Term> {
    let magnitude = if signed { bits::absolute(cx, term)? } else { term };
    let (zeros, most) =
        (bits::count(cx, Count::LeadingZeros, magnitude, true)?, cx.int(cx.ty(term), cx.width(term) - 128)?);
    let excess = bits::saturating(cx, Sub, false, most, zeros)?;
    let top = cx.binary(LShr, magnitude, excess)?;
    let is_inexact = cx.binary(Shl, top, excess).and_then(|kept| cx.icmp(IntPredicate::Ne, kept, magnitude))?;
    let (top, sticky) = (cx.resized(top, 128, false)?, cx.resized(is_inexact, 128, false)?);
    let top = cx.binary(Or, top, sticky).and_then(|top| cx.converted(CastOp::UiToFp, top, ty))?;
    let exponent = cx.resized(excess, 32, false)?;
    let scaled = cx.apply_intrinsic(Intrinsic::Math(Math::Ldexp), ty, &[top, exponent])?;
    if !signed {
        return Ok(scaled);
    }
    let (negated, is_negative) = (floats::negate(cx, scaled)?, cx.icmp_with(IntPredicate::Slt, term, 0)?);
    cx.choice(is_negative, negated, scaled)
}

/// `fptosi` or `fptoui`, where there is no instruction for it.
pub(crate) fn to_integer(cx: &mut Lowering<'_>, term: Term, signed: bool, ty: Type) -> Result<Term> {
    let (bits, op) = (cx.shapes.scalar(ty)?.bits(), if signed { CastOp::FpToSi } else { CastOp::FpToUi });
    let whole = match cx.scalar(term)? {
        Scalar::Short(_) => return resize(cx, term, Type::FLOAT).and_then(|single| cx.converted(op, single, ty)),
        _ if bits > 128 => return float_to_huge(cx, term, ty),
        Scalar::Extended if bits < 64 + u32::from(signed) => convert_extended(cx, term, Type::I64)?,
        _ => calls::library(
            cx,
            &format!("__fix{}{}ti", if signed { "" } else { "uns" }, mode(cx.ty(term))),
            Type::I128,
            &[term],
        )?,
    };
    cx.resized(whole, bits, signed)
}

/// Shifts the significand of the same number as an `fp128`.
fn float_to_huge(cx: &mut Lowering<'_>, term: Term, ty: Type) -> Result<Term> {
    let (quad, width) = (resize(cx, term, QUAD).and_then(|quad| cx.bits_of(quad))?, ty.int_bits().unwrap_or(0));
    let fraction = cx.binary_with(And, quad, power_of_two(QUAD_FRACTION_BITS) - 1)?;
    let significand = cx.binary_with(Or, fraction, power_of_two(QUAD_FRACTION_BITS))?;
    let exponent = cx.binary_with(LShr, quad, QUAD_FRACTION_BITS).and_then(|top| cx.binary_with(And, top, 0x7FFF))?;
    let (significand, exponent) = (cx.resized(significand, width, false)?, cx.resized(exponent, width, false)?);
    let whole = cx.int(ty, QUAD_BIAS + QUAD_FRACTION_BITS)?;
    let (up, down) =
        (bits::saturating(cx, Sub, false, exponent, whole)?, bits::saturating(cx, Sub, false, whole, exponent)?);
    let down = cx.pick_with(IntPredicate::Ult, down, 127)?;
    let magnitude = cx.binary(Shl, significand, up).and_then(|raised| cx.binary(LShr, raised, down))?;
    let (negated, is_negative) = (cx.negated(magnitude)?, cx.icmp_with(IntPredicate::Slt, quad, 0)?);
    cx.choice(is_negative, negated, magnitude)
}
