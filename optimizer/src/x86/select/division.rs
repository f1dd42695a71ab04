//! Division of integers of up to 64 bits. A constant divisor becomes a multiplication by its reciprocal, as in
//! Granlund and Montgomery, "Division by Invariant Integers using Multiplication".

use ir_syntax::ir::{BinaryOp, Value};
use regalloc2::VReg;

use super::Selector;
use crate::x86::Result;
use crate::x86::machine::Arg;
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::registers::Size::{Long, Quad};
use crate::x86::registers::{RAX, RDX, Size};
use crate::x86::scalar::Scalar;

fn ceiling_log2(number: u64) -> u32 {
    64 - (number - 1).leading_zeros()
}

/// The least shift from `start` on for which `x * factor >> shift` is `x / divisor` for every `x` of so many bits.
fn reciprocal(divisor: u64, bits: u32, start: u32) -> (u128, u32) {
    let factor = |shift: u32| (1u128 << shift).div_ceil(divisor.into());
    let is_exact = |shift: u32| factor(shift) * u128::from(divisor) - (1 << shift) <= 1 << (shift - bits);
    let last = start.max(bits + ceiling_log2(divisor));
    let shift = (start..last).find(|&shift| is_exact(shift)).unwrap_or(last);
    (factor(shift), shift)
}

impl Selector<'_> {
    pub(super) fn division(&mut self, op: BinaryOp, bits: u32, left: Value, right: Value) -> Result<VReg> {
        let (signed, size) = (matches!(op, BinaryOp::SDiv | BinaryOp::SRem), Size::working(bits));
        let wants_quotient = matches!(op, BinaryOp::SDiv | BinaryOp::UDiv);
        let Some(divisor) = self.constant_divisor(right, signed) else {
            let (dividend, divisor) = (self.extended(left, signed, size)?, self.extended(right, signed, size)?);
            let (quotient, remainder) = self.divide(size, signed, dividend, divisor);
            return Ok(self.code.zero_above(if wants_quotient { quotient } else { remainder }, size.bits()));
        };
        if !signed && divisor.count_ones() == 1 {
            let (op, operand) =
                if wants_quotient { (BinaryOp::LShr, divisor.ilog2().into()) } else { (BinaryOp::And, divisor - 1) };
            return self.integer_binary(op, bits, left, self.int(self.ty(left), operand.into()));
        }
        let dividend = self.extended(left, signed, Quad)?;
        let quotient = match signed {
            true => self.signed_quotient(dividend, bits, divisor),
            false => self.unsigned_quotient(dividend, bits, divisor as u64),
        };
        if wants_quotient {
            return Ok(quotient);
        }
        let product = self.times(quotient, divisor);
        let remainder = self.code.alu("sub", size, dividend, product);
        Ok(if signed { remainder } else { self.code.zero_above(remainder, ceiling_log2(divisor as u64)) })
    }

    /// One whose magnitude is at least 2, and which an `i64` holds.
    fn constant_divisor(&self, value: Value, signed: bool) -> Option<i64> {
        let number = if signed {
            self.function.signed_constant(value)?
        } else {
            self.function.unsigned_constant(value)? as i128
        };
        i64::try_from(number).ok().filter(|number| number.unsigned_abs() >= 2)
    }

    fn times(&mut self, value: VReg, factor: i64) -> VReg {
        let factor = self.code.source_of(factor);
        self.multiply(Quad, value, factor)
    }

    fn shifted(&mut self, name: &'static str, value: VReg, count: u32) -> VReg {
        if count == 0 { value } else { self.code.alu(name, Quad, value, count as i32) }
    }

    fn high_product(&mut self, signed: bool, value: VReg, factor: u128) -> VReg {
        let factor = self.code.constant(factor as i64);
        self.multiply_fully(Quad, signed, factor, value).1
    }

    fn unsigned_quotient(&mut self, dividend: VReg, bits: u32, divisor: u64) -> VReg {
        let quotient = match (reciprocal(divisor, bits, bits), reciprocal(divisor, bits, 64)) {
            ((factor, shift), _) if factor >> (64 - bits) == 0 && shift < 64 => {
                let product = self.times(dividend, factor as i64);
                self.shifted("shr", product, shift)
            }
            (_, (factor, shift)) if factor >> 64 == 0 => {
                let high = self.high_product(false, dividend, factor);
                self.shifted("shr", high, shift - 64)
            }
            // The factor's 65th bit adds the dividend once more. Halving first keeps that sum in range.
            (_, (factor, shift)) => {
                let high = self.high_product(false, dividend, factor);
                let rest = self.code.alu("sub", Quad, dividend, high);
                let half = self.shifted("shr", rest, 1);
                let sum = self.code.alu("add", Quad, half, high);
                self.shifted("shr", sum, shift - 65)
            }
        };
        self.code.zero_above(quotient, bits)
    }

    fn signed_quotient(&mut self, dividend: VReg, bits: u32, divisor: i64) -> VReg {
        let (magnitude, sign) = (divisor.unsigned_abs(), self.shifted("sar", dividend, 63));
        let log = ceiling_log2(magnitude);
        let factor = |shift: u32| (1u128 << shift) / u128::from(magnitude) + 1;
        let quotient = if magnitude.is_power_of_two() {
            let bias = self.shifted("shr", sign, 64 - log);
            let biased = self.code.alu("add", Quad, bias, dividend);
            self.shifted("sar", biased, log)
        } else {
            let floor = if bits <= 32 {
                let product = self.times(dividend, factor(bits - 1 + log) as i64);
                self.shifted("sar", product, bits - 1 + log)
            } else {
                // The factor reads as negative, which takes the dividend off once.
                let high = self.high_product(true, dividend, factor(63 + log));
                let high = self.code.alu("add", Quad, high, dividend);
                self.shifted("sar", high, log - 1)
            };
            self.code.alu("sub", Quad, floor, sign)
        };
        if divisor < 0 { self.code.unary("neg", Quad, quotient) } else { quotient }
    }

    /// With no remainder, an odd divisor's inverse modulo 2^64 gives the quotient.
    pub(super) fn exact_quotient(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Option<VReg>> {
        let signed = op == BinaryOp::SDiv;
        let (Ok(Scalar::Int(_)), Some(divisor)) = (self.scalar(left), self.constant_divisor(right, signed)) else {
            return Ok(None);
        };
        let (dividend, odd) = (self.extended(left, signed, Quad)?, divisor >> divisor.trailing_zeros());
        // Each step of Newton's method doubles the number of right bits, from three.
        let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(inverse))));
        let reduced = self.shifted(if signed { "sar" } else { "shr" }, dividend, divisor.trailing_zeros());
        Ok(Some(self.times(reduced, inverse)))
    }

    /// The quotient and the remainder.
    fn divide(&mut self, size: Size, signed: bool, dividend: VReg, divisor: VReg) -> (VReg, VReg) {
        self.code.read_fixed(dividend, RAX);
        let divisor = self.code.read_throughout(divisor, size);
        let results = (self.code.write_fixed(RAX), self.code.write_fixed(RDX));
        if signed {
            self.code.line(Plain(if size == Quad { "cqo" } else { "cdq" }), []);
        } else {
            self.code.line(Sized("xor"), [Arg::Fixed(RDX, Long); 2]);
        }
        self.code.line(Sized(if signed { "idiv" } else { "div" }), [divisor]).finish_pure(results.0);
        results
    }
}
