//! Arithmetic on integers of 65 to 128 bits, in a pair of registers.

use ir_syntax::ir::{BinaryOp, IntPredicate, Value};
use regalloc2::VReg;

use super::builder::Source;
use super::compare::int_cc;
use super::{Registers, Selector};
use crate::x86::Result;
use crate::x86::machine::Mnemonic::Sized;
use crate::x86::registers::Cc;
use crate::x86::registers::Size::{Byte, Quad};
use crate::x86::scalar::Scalar;

/// The low and the high register.
pub(super) type Pair = [VReg; 2];

impl Selector<'_> {
    pub(super) fn pair(&mut self, value: Value) -> Result<Pair> {
        let registers = self.registers(value)?;
        Ok([registers[0], registers[1]])
    }

    /// Any integer, extended to 128 bits.
    pub(super) fn extended_pair(&mut self, value: Value, signed: bool) -> Result<Pair> {
        if let Scalar::Wide(bits) = self.scalar(value)? {
            let [low, high] = self.pair(value)?;
            return Ok([low, self.code.extend(high, bits - 64, signed, Quad)]);
        }
        let low = self.extended(value, signed, Quad)?;
        Ok([low, if signed { self.code.alu("sar", Quad, low, 63) } else { self.code.constant(0) }])
    }

    pub(super) fn wide_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Registers> {
        use BinaryOp::*;
        let signed = matches!(op, SDiv | SRem | AShr);
        let pair = match op {
            UDiv | SDiv | URem | SRem => {
                let (left, right) = (self.extended_pair(left, signed)?, self.extended_pair(right, signed)?);
                let name =
                    [["__umodti3", "__modti3"], ["__udivti3", "__divti3"]][usize::from(matches!(op, UDiv | SDiv))];
                let wide = Scalar::Wide(128);
                return self.library_call(name[usize::from(signed)], &[(wide, &left), (wide, &right)], Some(wide));
            }
            Shl | LShr | AShr => {
                let value = if op == Shl { self.pair(left)? } else { self.extended_pair(left, signed)? };
                let count = match self.function.unsigned_constant(right) {
                    Some(count) => Source::Immediate(count as i32 & 127),
                    None => self.register(right)?.into(),
                };
                self.wide_shift(op, value, count)
            }
            _ => {
                let (left, right) = (self.pair(left)?, self.pair(right)?);
                match op {
                    Mul => self.wide_multiply(left, right),
                    Add => self.by_halves(["add", "adc"], left, right),
                    Sub => self.by_halves(["sub", "sbb"], left, right),
                    And => self.by_halves(["and"; 2], left, right),
                    Or => self.by_halves(["or"; 2], left, right),
                    _ => self.by_halves(["xor"; 2], left, right),
                }
            }
        };
        Ok(pair.into())
    }

    /// The low halves, then the high. The flags go from one to the other, and are left as the second sets them.
    pub(super) fn by_halves(&mut self, names: [&'static str; 2], left: Pair, right: Pair) -> Pair {
        [0, 1].map(|half| {
            let result = self.code.alu(names[half], Quad, left[half], right[half]);
            self.code.keep_last();
            result
        })
    }

    fn wide_multiply(&mut self, left: Pair, right: Pair) -> Pair {
        let (low, mut high) = self.multiply_fully(Quad, left[0], right[0]);
        for (one, other) in [(left[0], right[1]), (left[1], right[0])] {
            let cross = self.code.alu("imul", Quad, one, other);
            high = self.code.alu("add", Quad, high, cross);
        }
        [low, high]
    }

    /// Shifts by the count modulo 64, then moves the halves over if it is 64 or more.
    fn wide_shift(&mut self, op: BinaryOp, [low, high]: Pair, count: Source) -> Pair {
        let (near, far) = if op == BinaryOp::Shl {
            let (low, high) = (self.shift("shl", Quad, low, count), self.shift_double("shld", Quad, high, low, count));
            ([low, high], [self.code.constant(0), low])
        } else {
            let signed = op == BinaryOp::AShr;
            let fill = if signed { self.code.alu("sar", Quad, high, 63) } else { self.code.constant(0) };
            let low = self.shift_double("shrd", Quad, low, high, count);
            let high = self.shift(if signed { "sar" } else { "shr" }, Quad, high, count);
            ([low, high], [high, fill])
        };
        match count {
            Source::Immediate(..64) => near,
            Source::Immediate(_) => far,
            Source::Register(count) => {
                self.code.test(Sized("test"), Byte, count, 64);
                [0, 1].map(|half| self.code.choose_if(Cc::NotEqual, far[half], near[half]))
            }
        }
    }

    pub(super) fn wide_compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Result<Cc> {
        use IntPredicate::{Sgt, Sle, Ugt, Ule};
        // A subtraction with borrow leaves no zero flag for the whole, so only `<` and `>=` can be read from it.
        if let Ugt | Ule | Sgt | Sle = predicate {
            return self.wide_compare(predicate.swapped(), right, left);
        }
        let (left, right) =
            (self.extended_pair(left, predicate.is_signed())?, self.extended_pair(right, predicate.is_signed())?);
        if predicate.is_equality() {
            let [low, high] = self.by_halves(["xor"; 2], left, right);
            self.code.alu("or", Quad, low, high);
        } else {
            self.code.test(Sized("cmp"), Quad, left[0], right[0]);
            self.code.alu("sbb", Quad, left[1], right[1]);
        }
        self.code.keep_last();
        Ok(int_cc(predicate))
    }
}
