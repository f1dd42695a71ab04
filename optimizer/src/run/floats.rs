//! IEEE 754 operations: the processor's for `float` and `double`, and software's for the rest.
//!
//! Processors differ only in the bits of a NaN, so every NaN that is made here is the positive quiet one.

use ir_syntax::ir::{BinaryOp, FloatKind};
use ir_syntax::meaning::Sign;

use super::cell::{Cell, low_bits, signed};
use super::shape::Scalar;
use crate::semantics::domain::FloatOp;
use crate::semantics::number::Number;
use crate::semantics::soft_float::{self, with_quiet_nan};

fn read(format: FloatKind, bits: u64) -> Option<f64> {
    match format {
        FloatKind::Float => Some(f32::from_bits(bits as u32).into()),
        FloatKind::Double => Some(f64::from_bits(bits)),
        _ => None,
    }
}

fn write(format: FloatKind, value: f64) -> Option<u64> {
    match format {
        FloatKind::Float => Some(if value.is_nan() { 0x7FC0_0000 } else { (value as f32).to_bits().into() }),
        FloatKind::Double => Some(if value.is_nan() { 0x7FF8 << 48 } else { value.to_bits() }),
        _ => None,
    }
}

/// `width` is the first operand's. A `double` has so many more bits than a `float` that rounding twice does no harm.
#[inline]
pub(super) fn quickly(op: FloatOp, format: FloatKind, width: u32, words: [u64; 3]) -> Option<u64> {
    let (a, b) = (read(format, words[0])?, read(format, words[1])?);
    let value = match op {
        FloatOp::Binary(BinaryOp::FAdd) => a + b,
        FloatOp::Binary(BinaryOp::FSub) => a - b,
        FloatOp::Binary(BinaryOp::FMul) => a * b,
        FloatOp::Binary(BinaryOp::FDiv) => a / b,
        FloatOp::MultiplyAdd { must_fuse: false } => read(format, write(format, a * b)?)? + read(format, words[2])?,
        FloatOp::Convert(other) => return write(other, a),
        FloatOp::Compare(test) => return Some(soft_float::holds(test, a.partial_cmp(&b)).into()),
        FloatOp::FromInt(Sign::Signed) if width <= 32 || width <= 64 && format == FloatKind::Double => {
            signed(words[0], width) as f64
        }
        // Within these bounds every integer of the width fits.
        FloatOp::ToInt(sign, 32..=64) if a.abs() < 2e9 && (sign.is_signed() || a >= 0.0) => {
            return Some(a as i64 as u64);
        }
        FloatOp::FitsInt(sign, 32..=64) if a.abs() < 2e9 && (sign.is_signed() || a >= 0.0) => return Some(1),
        _ => return None,
    };
    write(format, value)
}

/// The nearest `double`, for the C library.
pub(super) fn to_double(format: FloatKind, bits: u128) -> f64 {
    let convert =
        || with_quiet_nan(FloatOp::Convert(FloatKind::Double), format, &[Number::new(format.bits(), bits.into())]);
    read(format, bits as u64).or_else(|| convert()?.small().map(f64::from_bits)).unwrap_or(f64::NAN)
}

pub(super) fn from_double(format: FloatKind, value: f64) -> u128 {
    let convert =
        || with_quiet_nan(FloatOp::Convert(format), FloatKind::Double, &[Number::new(64, value.to_bits().into())]);
    write(format, value).map(u128::from).or_else(|| convert()?.small()).unwrap_or(0)
}

/// A float or a signed integer.
pub(super) fn number_in(scalar: Scalar, cells: &[Cell]) -> f64 {
    let bits = low_bits(cells);
    scalar
        .ty
        .float_kind()
        .map_or_else(|| signed(bits as u64, scalar.width.min(64)) as f64, |format| to_double(format, bits))
}

pub(super) fn cells_for(scalar: Scalar, number: f64) -> [Cell; 2] {
    let bits = scalar.ty.float_kind().map_or(number as i64 as u128, |format| from_double(format, number));
    [Cell::number(bits as u64).truncated(scalar.width.min(64)), Cell::number((bits >> 64) as u64)]
}
