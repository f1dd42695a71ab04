//! IEEE 754 operations in software, so that no result depends on the machine that irlsp runs on.

use std::cmp::Ordering;

use ir_syntax::ir::{BinaryOp, FloatKind, FloatPredicate};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;
use rustc_apfloat::ieee::{self, IeeeFloat, Semantics};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use super::number::Number;
use crate::semantics::domain::{FloatOp, Rounding};

/// Calls a function that is generic over a float's format.
macro_rules! in_format {
    ($format:expr, $function:ident $arguments:tt) => {
        match $format {
            FloatKind::Half => $function::<ieee::HalfS> $arguments,
            FloatKind::BFloat => $function::<ieee::BFloatS> $arguments,
            FloatKind::Float => $function::<ieee::SingleS> $arguments,
            FloatKind::Double => $function::<ieee::DoubleS> $arguments,
            FloatKind::X86Fp80 => $function::<ieee::X87DoubleExtendedS> $arguments,
            FloatKind::Fp128 => $function::<ieee::QuadS> $arguments,
            _ => None,
        }
    };
}

/// `None` where there is more than one right answer: a NaN's bits, or a subnormal number that may be flushed.
pub(crate) fn compute(op: FloatOp, format: FloatKind, operands: &[&Number], may_flush: bool) -> Option<Number> {
    in_format!(format, compute_as(op, operands, may_flush))
}

/// The same, with the positive quiet NaN for any NaN. `None` for a conversion between a float and an integer beyond 128 bits.
pub(crate) fn with_quiet_nan(op: FloatOp, format: FloatKind, operands: &[Number]) -> Option<Number> {
    if let (FloatOp::MultiplyAdd { must_fuse: false }, [_, _, addend]) = (op, operands) {
        let product = with_quiet_nan(FloatOp::Binary(BinaryOp::FMul), format, &operands[..2])?;
        return with_quiet_nan(FloatOp::Binary(BinaryOp::FAdd), format, &[product, addend.clone()]);
    }
    let result = compute(op, format, &operands.iter().collect::<Vec<_>>(), false);
    result.or_else(|| match op {
        FloatOp::FromInt(_) | FloatOp::ToInt(..) | FloatOp::FitsInt(..) | FloatOp::Compare(_) => None,
        FloatOp::Convert(other) => Some(quiet_nan(other)),
        _ => Some(quiet_nan(format)),
    })
}

pub(crate) fn quiet_nan(format: FloatKind) -> Number {
    let bit = |index: u32| BigInt::from(1) << index;
    Number::new(format.bits(), bit(format.bits() - 1) - bit(format.precision() - 2))
}

/// `x86_fp80` has encodings besides the proper one for a value, on which processors disagree.
pub(crate) fn is_proper(format: FloatKind, bits: u128) -> bool {
    format != FloatKind::X86Fp80 || ieee::X87DoubleExtended::from_bits(bits).to_bits() == bits
}

fn compute_as<S: Semantics>(op: FloatOp, operands: &[&Number], may_flush: bool) -> Option<Number> {
    let operand = |index: usize| {
        let bits = operands.get(index)?.small()?;
        Some(IeeeFloat::<S>::from_bits(bits))
            .filter(|value| value.to_bits() == bits && !(may_flush && value.is_denormal()))
    };
    let result = match op {
        FloatOp::Binary(BinaryOp::FAdd) => operand(0)? + operand(1)?,
        FloatOp::Binary(BinaryOp::FSub) => operand(0)? - operand(1)?,
        FloatOp::Binary(BinaryOp::FMul) => operand(0)? * operand(1)?,
        FloatOp::Binary(BinaryOp::FDiv) => operand(0)? / operand(1)?,
        FloatOp::Binary(BinaryOp::FRem) => operand(0)?.c_fmod(operand(1)?),
        FloatOp::MultiplyAdd { must_fuse } => {
            let (a, b, c) = (operand(0)?, operand(1)?, operand(2)?);
            let fused = a.mul_add(b, c);
            // Either is right, but a program should not change its results when it is optimized.
            if !must_fuse && !fused.value.bitwise_eq(((a * b).value + c).value) {
                return None;
            }
            fused
        }
        FloatOp::ToWhole(rounding) => operand(0)?.round_to_integral(direction(rounding)),
        FloatOp::FromInt(Sign::Signed) => IeeeFloat::from_i128(operands[0].read(Sign::Signed).try_into().ok()?),
        FloatOp::FromInt(Sign::Unsigned) => IeeeFloat::from_u128(operands[0].small()?),
        FloatOp::Compare(test) => {
            return Some(Number::new(1, holds(test, operand(0)?.partial_cmp(&operand(1)?)).into()));
        }
        FloatOp::Convert(format) => {
            // Every format fits in this one, so there is one rounding.
            let wide: ieee::Quad = operand(0)?.convert(&mut false).value;
            return in_format!(format, encode(wide.convert(&mut false).value, may_flush));
        }
        FloatOp::ToInt(sign, width) => return Some(Number::new(width, to_int(operand(0)?, sign, width)?.value)),
        FloatOp::FitsInt(sign, width) => {
            let fits = !to_int(operand(0)?, sign, width)?.status.contains(Status::INVALID_OP);
            return Some(Number::new(1, u8::from(fits).into()));
        }
        FloatOp::Binary(_) | FloatOp::SomeNan => return None,
    };
    encode(result.value, may_flush)
}

fn direction(rounding: Rounding) -> Round {
    match rounding {
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::NearestEven => Round::NearestTiesToEven,
    }
}

/// `None` for a number beyond 128 bits that a wider integer may hold.
fn to_int<S: Semantics>(value: IeeeFloat<S>, sign: Sign, width: u32) -> Option<StatusAnd<BigInt>> {
    let reach = width.min(u128::BITS) as usize;
    let integer = match sign {
        // The library cannot take an integer that has only its sign.
        Sign::Signed if width == 1 => {
            let wide = value.to_i128_r(2, Round::TowardZero, &mut false);
            let status = if (-1..=0).contains(&wide.value) { wide.status } else { Status::INVALID_OP };
            status.and(wide.value.clamp(-1, 0).into())
        }
        Sign::Signed => value.to_i128_r(reach, Round::TowardZero, &mut false).map(BigInt::from),
        Sign::Unsigned => value.to_u128_r(reach, Round::TowardZero, &mut false).map(BigInt::from),
    };
    (width <= u128::BITS || !integer.status.contains(Status::INVALID_OP)).then_some(integer)
}

fn encode<S: Semantics>(value: IeeeFloat<S>, may_flush: bool) -> Option<Number> {
    let is_doubtful = value.is_nan() || may_flush && value.is_denormal();
    (!is_doubtful).then(|| Number::new(S::BITS as u32, value.to_bits().into()))
}

/// A predicate's number has one bit for each way that two floats can compare.
#[inline]
pub(crate) fn holds(test: FloatPredicate, order: Option<Ordering>) -> bool {
    let outcome = match order {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    test as u8 & outcome != 0
}
