//! The floating-point intrinsics that are more than one instruction or library call.

use ir_syntax::ir::BinaryOp::{And, FAdd, FMul, FSub, LShr, Or, Sub, Xor};
use ir_syntax::ir::{CastOp, FloatKind, FloatPredicate, IntPredicate, Type};
use ir_syntax::meaning::{Intrinsic, Math};

use super::terms::power_of_two;
use super::{Lowering, Term, calls, floats, formats, memory, stack};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{FloatOp, Rounding};

/// The instruction for a function of the C library, where a processor may have one.
pub(crate) fn as_operation(function: Math) -> Option<FloatOp> {
    Some(match function {
        Math::Sqrt => FloatOp::SquareRoot,
        Math::Fma => FloatOp::Fused,
        Math::RoundEven => FloatOp::Round(Rounding::Even),
        Math::Round => FloatOp::Round(Rounding::Away),
        Math::Floor => FloatOp::Round(Rounding::Down),
        Math::Ceil => FloatOp::Round(Rounding::Up),
        Math::Trunc => FloatOp::Round(Rounding::ToZero),
        Math::Rint => FloatOp::Round(Rounding::Current),
        Math::NearbyInt => FloatOp::Round(Rounding::CurrentQuietly),
        _ => return None,
    })
}

pub(crate) fn math(cx: &mut Lowering<'_>, function: Math, ty: Type, arguments: &[Term]) -> Result<Term> {
    match (function, arguments) {
        _ if let Some(result) = as_operation(function).and_then(|op| floats::directly(cx, op, arguments)) => Ok(result),
        (Math::Fma, [_, _, _]) if cx.width(arguments[0]) == 16 => {
            formats::promoted(cx, Type::DOUBLE, ty, arguments, fused_to_odd)
        }
        (Math::Ldexp, &[term, exponent]) => with_exponent(cx, Intrinsic::Math(function), term, exponent),
        (Math::Frexp | Math::Modf, &[term]) => split_number(cx, function.as_str(), ty, term),
        (Math::LRound | Math::LLRound | Math::LRint | Math::LLRint, _) => {
            let whole = floats::math_call(cx, function.as_str(), Type::I64, arguments)?;
            cx.resized(whole, ty.int_bits().unwrap_or(64), true)
        }
        (Math::SinCos, &[angle]) => {
            let [sine, cosine] = [Math::Sin, Math::Cos].map(|part| math(cx, part, cx.ty(angle), &[angle]));
            Ok(cx.joined(ty, &[sine?, cosine?]))
        }
        _ => floats::math_call(cx, function.as_str(), ty, arguments),
    }
}

/// The product of two 16-bit floats is exact as a `double`. Knuth's two-sum gives what the addition then loses.
fn fused_to_odd(cx: &mut Lowering<'_>, ty: Type, operands: &[Term]) -> Result<Term> {
    let (product, addend) = (cx.binary(FMul, operands[0], operands[1])?, operands[2]);
    let sum = cx.binary(FAdd, product, addend)?;
    let added = cx.binary(FSub, sum, product)?;
    let lost_of_product = cx.binary(FSub, sum, added).and_then(|rest| cx.binary(FSub, product, rest))?;
    let lost = cx.binary(FSub, addend, added).and_then(|of_addend| cx.binary(FAdd, lost_of_product, of_addend))?;
    let is_inexact = cx.float(ty, 0).and_then(|zero| cx.fcmp(FloatPredicate::One, lost, zero))?;
    let (sum_bits, lost_bits) = (cx.bits_of(sum)?, cx.bits_of(lost)?);
    let signs_differ =
        cx.binary(Xor, sum_bits, lost_bits).and_then(|signs| cx.icmp_with(IntPredicate::Slt, signs, 0))?;
    let is_too_large = cx.binary(And, is_inexact, signs_differ)?;
    formats::made_odd(cx, sum, is_inexact, is_too_large)
}

/// `llvm.is.fpclass`. Read as an unsigned integer, each class of each sign is one range of bit patterns.
pub(crate) fn is_in_class(cx: &mut Lowering<'_>, term: Term, classes: i64) -> Result<Term> {
    let (format, mut bits) = (floats::format(cx, term)?, cx.bits_of(term)?);
    if format == FloatKind::X86Fp80 {
        // Without its explicit leading bit, it is laid out like the others.
        let (fraction, upper) = (cx.binary_with(And, bits, i64::MAX)?, cx.binary_with(LShr, bits, 1)?);
        let upper = cx.binary_with(And, upper, i64::MIN)?;
        bits = cx.binary(Or, upper, fraction).and_then(|joined| cx.resized(joined, 79, false))?;
    }
    let (sign, normal) = (1u128 << (cx.width(bits) - 1), 1u128 << (format.precision() - 1));
    let infinity = sign - normal;
    let bounds = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
    // The mask's bit for zero, subnormal, normal, infinity, signalling NaN and quiet NaN.
    let flags = [(0, [6, 7, 8, 9, 0, 1]), (sign, [5, 4, 3, 2, 0, 1])];
    let mut ranges: Vec<(u128, u128)> = Vec::new();
    for (sign, flags) in flags {
        for (range, _) in bounds.windows(2).zip(flags).filter(|(_, flag)| classes >> flag & 1 == 1) {
            let (first, last) = (sign + range[0], sign + (range[1] - 1));
            match ranges.last_mut() {
                Some(earlier) if earlier.1 + 1 == first => earlier.1 = last,
                _ => ranges.push((first, last)),
            }
        }
    }
    ranges.into_iter().try_fold(cx.int(Type::I1, 0)?, |earlier, (first, last)| {
        let distance = cx.binary_with(Sub, bits, first)?;
        cx.icmp_with(IntPredicate::Ule, distance, last - first).and_then(|inside| cx.binary(Or, earlier, inside))
    })
}

/// `llvm.minimum` and its kin, for which -0 is less than +0. A NaN operand is the result, or is passed over.
pub(crate) fn extreme(
    cx: &mut Lowering<'_>,
    is_minimum: bool,
    keeps_nan: bool,
    left: Term,
    right: Term,
) -> Result<Term> {
    let (ty, width) = (cx.ty(left), cx.width(left));
    let is_better = cx.fcmp(if is_minimum { FloatPredicate::Olt } else { FloatPredicate::Ogt }, left, right)?;
    let better = cx.choice(is_better, left, right)?;
    let integer = cx.context.with_scalar(ty, Type::int(width));
    let (left_bits, right_bits) = (cx.bitcast(left, integer)?, cx.bitcast(right, integer)?);
    let of_equals =
        cx.binary(if is_minimum { Or } else { And }, left_bits, right_bits).and_then(|bits| cx.bitcast(bits, ty))?;
    let result =
        cx.fcmp(FloatPredicate::Oeq, left, right).and_then(|are_equal| cx.choice(are_equal, of_equals, better))?;
    let is_exception = cx.fcmp(FloatPredicate::Uno, if keeps_nan { left } else { right }, right)?;
    let otherwise = if keeps_nan {
        // Only a NaN is added, so that nothing can overflow.
        let addend = cx.float(ty, 0).and_then(|zero| cx.choice(is_exception, right, zero))?;
        cx.binary(FAdd, left, addend)?
    } else {
        left
    };
    cx.choice(is_exception, otherwise, result)
}

/// `llvm.fptosi.sat` or `llvm.fptoui.sat`
pub(crate) fn saturating_conversion(cx: &mut Lowering<'_>, signed: bool, ty: Type, term: Term) -> Result<Term> {
    let (format, bits) = (floats::format(cx, term)?, ty.int_bits().unwrap_or(1) - u32::from(signed));
    // The first whole number that is too large, or infinity if the format does not reach it.
    let limit = cx.float(cx.ty(term), format.power_of_two(bits as i32, false))?;
    let lowest = cx.float(cx.ty(term), if signed { format.power_of_two(bits as i32, true) } else { 0 })?;
    let mut result = cx.converted(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, term, ty)?;
    let least = if signed { -power_of_two(bits) } else { 0.into() };
    for (predicate, bound, instead) in [
        (FloatPredicate::Oge, limit, power_of_two(bits) - 1),
        (FloatPredicate::Ole, lowest, least),
        (FloatPredicate::Uno, term, 0.into()),
    ] {
        let (holds, instead) = (cx.fcmp(predicate, term, bound)?, cx.int(ty, instead)?);
        result = cx.choice(holds, instead, result)?;
    }
    Ok(result)
}

/// `llvm.frexp` or `llvm.modf`, whose library function gives its second result through a pointer.
fn split_number(cx: &mut Lowering<'_>, name: &str, ty: Type, term: Term) -> Result<Term> {
    let (float, wanted) = (cx.ty(term), cx.types.element_type(ty, 1).unwrap_or(Type::UNKNOWN));
    let stored = if wanted.is_int() {
        Type::I32
    } else if cx.width(term) == 16 {
        Type::FLOAT
    } else {
        float
    };
    let slot = stack::slot(cx, 16, 16)?;
    let pointer = cx.single(Type::PTR, slot);
    let (first, second) = (floats::math_call(cx, name, float, &[term, pointer])?, memory::load(cx, stored, slot)?);
    let second = match wanted.int_bits() {
        Some(bits) => cx.resized(second, bits, true)?,
        None => formats::resize(cx, second, wanted)?,
    };
    Ok(cx.joined(ty, &[first, second]))
}

/// `llvm.ldexp` or `llvm.powi`. The library's exponent is an `int`.
pub(crate) fn with_exponent(
    cx: &mut Lowering<'_>,
    intrinsic: Intrinsic,
    term: Term,
    mut exponent: Term,
) -> Result<Term> {
    if cx.width(exponent) > 32 {
        if intrinsic == Intrinsic::IntegerPower {
            return unsupported("`llvm.powi` with an exponent of more than 32 bits");
        }
        exponent = cx.pick_with(IntPredicate::Slt, exponent, i32::MAX)?;
        exponent = cx.pick_with(IntPredicate::Sgt, exponent, i32::MIN)?;
    }
    let (ty, arguments) = (cx.ty(term), [term, cx.resized(exponent, 32, true)?]);
    match intrinsic {
        Intrinsic::Math(function) => formats::promoted(cx, Type::DOUBLE, ty, &arguments, |cx, ty, wider| {
            floats::math_call(cx, function.as_str(), ty, wider)
        }),
        _ => formats::promoted(cx, Type::FLOAT, ty, &arguments, |cx, ty, wider| {
            calls::library(cx, &format!("__powi{}2", formats::mode(ty)), ty, wider)
        }),
    }
}
