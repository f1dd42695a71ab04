//! Division of integers of up to 64 bits. A constant divisor becomes a multiplication by its reciprocal, as in
//! Granlund and Montgomery, "Division by Invariant Integers using Multiplication".

use ir_syntax::ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Sub};

use super::{Lowering, Term};
use crate::codegen::error::Result;
use crate::codegen::low::{Builder, Op, Value};
use crate::codegen::registers::Size::Quad;
use crate::codegen::registers::{Room, Size};

pub(crate) fn ceiling_log2(number: u64) -> u32 {
    64 - (number - 1).leading_zeros()
}

/// The least shift from `start` on for which `x * factor >> shift` is `x / divisor` for every `x` of so many bits.
pub(crate) fn reciprocal(divisor: u64, bits: u32, start: u32) -> (u128, u32) {
    let factor = |shift: u32| (1u128 << shift).div_ceil(divisor.into());
    let is_exact = |shift: u32| factor(shift) * u128::from(divisor) - (1 << shift) <= 1 << (shift - bits);
    let last = start.max(bits + ceiling_log2(divisor));
    let shift = (start..last).find(|&shift| is_exact(shift)).unwrap_or(last);
    (factor(shift), shift)
}

pub(crate) fn divide(cx: &mut Lowering<'_>, op: BinaryOp, bits: u32, left: Term, right: Term) -> Result<Term> {
    let (signed, size) = (matches!(op, BinaryOp::SDiv | BinaryOp::SRem), Size::working(bits));
    let wants_quotient = matches!(op, BinaryOp::SDiv | BinaryOp::UDiv);
    let result = match constant_divisor(cx, right, signed) {
        None => {
            let operands = [cx.extended(left, signed, size)?, cx.extended(right, signed, size)?];
            cx.code.emit(Op::Divide { signed, size }, &operands, [Room::Int; 2])[usize::from(!wants_quotient)]
        }
        Some(divisor) if !signed && divisor.count_ones() == 1 => {
            let (op, operand) = if wants_quotient { (LShr, divisor.ilog2().into()) } else { (And, divisor - 1) };
            return cx.binary_with(op, left, operand);
        }
        Some(divisor) => {
            let is_shift = divisor.unsigned_abs().is_power_of_two();
            let dividend = cx.extended(left, signed, if is_shift { size } else { Quad })?;
            let code = &mut cx.code;
            let quotient = match signed {
                true => signed_quotient(code, dividend, bits, divisor),
                false => unsigned_quotient(code, dividend, bits, divisor as u64),
            };
            if wants_quotient {
                quotient
            } else {
                let product = code.int_with(Mul, size, quotient, divisor);
                code.int(Sub, size, dividend, product)
            }
        }
    };
    Ok(cx.single(cx.ty(left), result))
}

/// One whose magnitude is at least 2, and which an `i64` holds.
fn constant_divisor(cx: &Lowering<'_>, term: Term, signed: bool) -> Option<i64> {
    let number = cx.number(term)?;
    let number = if signed { number } else { i64::try_from(cx.uniform_number(term)?).ok()? };
    (number.unsigned_abs() >= 2).then_some(number)
}

fn high_product(code: &mut Builder, signed: bool, value: Value, factor: u128) -> Value {
    let factor = code.constant(factor as i64);
    code.emit(Op::MultiplyFully { signed }, &[factor, value], [Room::Int; 2])[1]
}

fn unsigned_quotient(code: &mut Builder, dividend: Value, bits: u32, divisor: u64) -> Value {
    let (scaled, shift) = match (reciprocal(divisor, bits, bits), reciprocal(divisor, bits, 64)) {
        ((factor, shift), _) if factor >> (64 - bits) == 0 && shift < 64 => {
            (code.int_with(Mul, Quad, dividend, factor as i64), shift)
        }
        (_, (factor, shift)) if factor >> 64 == 0 => (high_product(code, false, dividend, factor), shift - 64),
        // The factor's 65th bit adds the dividend once more. Halving first keeps that sum in range.
        (_, (factor, shift)) => {
            let high = high_product(code, false, dividend, factor);
            let rest = code.int(Sub, Quad, dividend, high);
            let half = code.int_with(LShr, Quad, rest, 1);
            (code.int(Add, Quad, half, high), shift - 65)
        }
    };
    code.int_with(LShr, Quad, scaled, shift.into())
}

fn signed_quotient(code: &mut Builder, dividend: Value, bits: u32, divisor: i64) -> Value {
    let (magnitude, size) = (divisor.unsigned_abs(), Size::working(bits));
    let (log, top) = (ceiling_log2(magnitude), i64::from(size.bits() - 1));
    let factor = |shift: u32| (1u128 << shift) / u128::from(magnitude) + 1;
    let quotient = if magnitude.is_power_of_two() {
        let sign = if log == 1 { dividend } else { code.int_with(AShr, size, dividend, top) };
        let bias = code.int_with(LShr, size, sign, (size.bits() - log).into());
        let biased = code.int(Add, size, bias, dividend);
        code.int_with(AShr, size, biased, log.into())
    } else {
        let floor = if bits <= 32 {
            let product = code.int_with(Mul, Quad, dividend, factor(bits - 1 + log) as i64);
            code.int_with(AShr, Quad, product, (bits - 1 + log).into())
        } else {
            // The factor reads as negative, which takes the dividend off once.
            let high = high_product(code, true, dividend, factor(63 + log));
            let high = code.int(Add, Quad, high, dividend);
            code.int_with(AShr, Quad, high, (log - 1).into())
        };
        let sign = code.int_with(AShr, size, dividend, top);
        code.int(Sub, size, floor, sign)
    };
    let zero = code.constant(0);
    if divisor < 0 { code.int(Sub, size, zero, quotient) } else { quotient }
}

/// With no remainder, an odd divisor's inverse modulo 2^64 gives the quotient.
pub(crate) fn exact_quotient(cx: &mut Lowering<'_>, op: BinaryOp, left: Term, right: Term) -> Result<Option<Term>> {
    let signed = op == BinaryOp::SDiv;
    let Some(divisor) = constant_divisor(cx, right, signed) else { return Ok(None) };
    let odd = divisor >> divisor.trailing_zeros();
    // Each step of Newton's method doubles the number of right bits, from three.
    let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(inverse))));
    let reduced = cx.binary_with(if signed { AShr } else { LShr }, left, divisor.trailing_zeros())?;
    cx.binary_with(Mul, reduced, inverse).map(Some)
}
