//! IEEE 754 operations in software, rounding to nearest, so that no result depends on the machine that irlsp runs on.

use std::cmp::Ordering;

use ir_syntax::ir::{BinaryOp, CastOp, Const, ConstantKind, FloatKind, Op, Type};
use num_bigint::BigInt;
use rustc_apfloat::ieee::{self, IeeeFloat, Semantics};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::Folder;
use super::integer::Integer;

/// Calls a function that is generic over a float's format. `ppc_fp128`, a pair of doubles, has no one rounding.
macro_rules! in_format_of {
    ($ty:expr, $function:ident $arguments:tt) => {
        match $ty.float_kind()? {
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

/// For an operation whose result or first operand is a float.
pub(super) fn fold(folder: &Folder<'_>, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let source = folder.context[*operands.first()?].ty;
    if folder.is_strict {
        None
    } else if source.is_float() {
        in_format_of!(source, from_float(folder, op, ty, operands))
    } else {
        in_format_of!(ty, from_integer(folder, op, ty, operands[0]))
    }
}

fn from_float<S: Semantics>(folder: &Folder<'_>, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let context = folder.context;
    let operand = |index: usize| match context[*operands.get(index)?].kind {
        ConstantKind::Float(bits) => decode::<S>(folder, bits),
        _ => None,
    };
    let first = operand(0)?;
    let result = match op {
        Op::FNeg => -first,
        Op::Binary(BinaryOp::FAdd) => (first + operand(1)?).value,
        Op::Binary(BinaryOp::FSub) => (first - operand(1)?).value,
        Op::Binary(BinaryOp::FMul) => (first * operand(1)?).value,
        Op::Binary(BinaryOp::FDiv) => (first / operand(1)?).value,
        Op::Binary(BinaryOp::FRem) => first.c_fmod(operand(1)?).value,
        Op::FCmp(test) => {
            let outcome = match first.partial_cmp(&operand(1)?) {
                Some(Ordering::Equal) => 1,
                Some(Ordering::Greater) => 2,
                Some(Ordering::Less) => 4,
                None => 8,
            };
            return Some(context.bool(test as u8 & outcome != 0));
        }
        Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => {
            // Every format fits in this one, so there is one rounding.
            let wide: ieee::Quad = first.convert(&mut false).value;
            return in_format_of!(ty, encode(folder, ty, wide.convert(&mut false).value));
        }
        Op::Cast(cast @ (CastOp::FpToSi | CastOp::FpToUi)) => {
            let width = ty.int_bits()?.min(128) as usize;
            let integer = if cast == CastOp::FpToSi {
                first.to_i128_r(width, Round::TowardZero, &mut false).map(BigInt::from)
            } else {
                first.to_u128_r(width, Round::TowardZero, &mut false).map(BigInt::from)
            };
            return (!integer.status.contains(Status::INVALID_OP)).then(|| context.big_int(ty, integer.value));
        }
        Op::Cast(CastOp::Bitcast) => return ty.is_int().then(|| context.big_int(ty, first.to_bits().into())),
        _ => return None,
    };
    encode(folder, ty, result)
}

fn from_integer<S: Semantics>(folder: &Folder<'_>, op: Op, ty: Type, operand: Const) -> Option<Const> {
    let integer = Integer::of(folder.context, operand)?;
    let result = match op {
        Op::Cast(CastOp::SiToFp) => IeeeFloat::<S>::from_i128(integer.signed.try_into().ok()?).value,
        Op::Cast(CastOp::UiToFp) => IeeeFloat::<S>::from_u128(integer.unsigned().try_into().ok()?).value,
        Op::Cast(CastOp::Bitcast) => decode(folder, integer.unsigned().try_into().ok()?)?,
        _ => return None,
    };
    encode(folder, ty, result)
}

/// Refuses the encodings that `x86_fp80` has besides the proper one for a value.
fn decode<S: Semantics>(folder: &Folder<'_>, bits: u128) -> Option<IeeeFloat<S>> {
    let value = IeeeFloat::<S>::from_bits(bits);
    (value.to_bits() == bits && !(folder.may_flush_denormals && value.is_denormal())).then_some(value)
}

fn encode<S: Semantics>(folder: &Folder<'_>, ty: Type, value: IeeeFloat<S>) -> Option<Const> {
    let is_doubtful = value.is_nan() || folder.may_flush_denormals && value.is_denormal();
    (!is_doubtful).then(|| folder.context.constant(ty, ConstantKind::Float(value.to_bits())))
}
