//! Division by zero, a shift by the type's width or more, and constants whose result overflows where it must not.

use num_bigint::BigInt;

use super::Linter;
use crate::Code;
use crate::ir::{BinaryOp, Flags, Function, Inst};

impl Linter<'_> {
    pub(super) fn check_arithmetic(&mut self, function: &Function, inst: Inst, op: BinaryOp) {
        use BinaryOp::*;
        let (Some(right), Some(bits)) =
            (function.unsigned_constant(function.operand(inst, 1)), function.ty(inst).int_bits())
        else {
            return;
        };
        let span = function.operand_span(inst, 1);
        match op {
            UDiv | SDiv | URem | SRem if right == 0 => {
                self.warn(Code::DivisionByZero, span, "dividing by zero is undefined behaviour")
            }
            Shl | LShr | AShr if right >= bits.into() => {
                self.warn(
                    Code::OversizedShift,
                    span,
                    format!("shifting an `i{bits}` by {right} gives poison: the count must be below {bits}"),
                );
            }
            _ => self.check_overflow(function, inst, op, bits),
        }
    }

    fn check_overflow(&mut self, function: &Function, inst: Inst, op: BinaryOp, bits: u32) {
        use BinaryOp::*;
        let signed = |index| function.constant(function.operand(inst, index))?.as_big();
        let Some((left, right)) = signed(0).and_then(|left| Some((left, signed(1)?))) else { return };
        let unsigned = |number: &BigInt| number & ((BigInt::from(1) << bits) - 1);
        let exactly = |left: BigInt, right: BigInt| match op {
            Add => Some(left + right),
            Sub => Some(left - right),
            Mul => Some(left * right),
            Shl => Some(left << u32::try_from(unsigned(&right)).ok()?),
            SDiv | SRem => Some(left / right),
            _ => None,
        };
        let (flags, half) = (function.flags(inst), BigInt::from(1) << (bits - 1));
        let as_unsigned =
            exactly(unsigned(&left), unsigned(&right)).filter(|it| flags.contains(Flags::NUW) && *it != unsigned(it));
        let message = match (exactly(left, right).filter(|it| *it >= half || *it < -&half), as_unsigned) {
            (Some(exact), _) if matches!(op, SDiv | SRem) => {
                format!("the quotient, {exact}, does not fit `i{bits}`, which is undefined behaviour")
            }
            (Some(exact), _) if flags.contains(Flags::NSW) => {
                format!("{exact} does not fit a signed `i{bits}`, so `nsw` makes this poison")
            }
            (_, Some(exact)) => format!("{exact} does not fit an unsigned `i{bits}`, so `nuw` makes this poison"),
            _ => return,
        };
        self.warn(Code::Overflow, function.span(inst), message);
    }
}
