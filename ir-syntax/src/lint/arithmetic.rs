//! Division by zero, and a shift by the type's width or more.

use super::Linter;
use crate::Code;
use crate::ir::{BinaryOp, Function, Inst};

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
            _ => {}
        }
    }
}
