//! The integer intrinsics: counting and moving bits, and arithmetic that reports or avoids overflow.
//! Only instructions that every x86-64 processor has are used.

use ir_syntax::ir::{BinaryOp, IntPredicate, Op, Value};
use regalloc2::{RegClass, VReg};

use super::builder::Source;
use super::{Registers, Selector, one};
use crate::x86::machine::Mnemonic::Sized;
use crate::x86::registers::Size::{Long, Quad};
use crate::x86::registers::{Cc, Condition, Size};
use crate::x86::scalar::Scalar;
use crate::x86::{Result, unsupported};

impl Selector<'_> {
    /// The width of an integer that one register holds.
    fn narrow_bits(&self, value: Value) -> Result<u32> {
        match self.scalar(value)? {
            Scalar::Int(bits) => Ok(bits),
            _ => unsupported(format!("this intrinsic on `{}`", self.context.show_type(self.function.ty(value)))),
        }
    }

    pub(super) fn swap_bytes(&mut self, value: Value) -> Result<Registers> {
        if self.scalar(value)? == Scalar::Wide(128) {
            return Ok(self.pair(value)?.into_iter().rev().map(|half| self.code.unary("bswap", Quad, half)).collect());
        }
        let (bits, register) = (self.narrow_bits(value)?, self.register(value)?);
        let size = Size::working(bits);
        let swapped = self.code.unary("bswap", size, register);
        Ok(one(if bits == size.bits() {
            swapped
        } else {
            self.code.alu("shr", size, swapped, (size.bits() - bits) as i32)
        }))
    }

    /// `bsr` and `bsf` give the position of a set bit, and set the zero flag if there is none.
    pub(super) fn count_zeros(&mut self, value: Value, leading: bool) -> Result<VReg> {
        let (bits, register) = (self.narrow_bits(value)?, self.extended(value, false, Quad)?);
        let if_none = self.code.constant(if leading { -1 } else { bits.into() });
        let position =
            self.code.convert(Sized(if leading { "bsr" } else { "bsf" }), (RegClass::Int, Quad), register, Quad);
        let position = self.code.choose_if(Cc::Equal, if_none, position);
        if !leading {
            return Ok(position);
        }
        let top = self.code.constant(i64::from(bits) - 1);
        Ok(self.code.alu("sub", Quad, top, position))
    }

    /// Adds neighbouring fields of 1, 2 and 4 bits, then all the bytes at once.
    pub(super) fn count_ones(&mut self, value: Value) -> Result<VReg> {
        self.narrow_bits(value)?;
        let mut sums = self.extended(value, false, Quad)?;
        for (width, pattern) in [(1, 0x55), (2, 0x33), (4, 0x0F)] {
            let (mask, upper) =
                (self.code.constant(i64::from_le_bytes([pattern; 8])), self.code.alu("shr", Quad, sums, width));
            let [lower, upper] = [sums, upper].map(|fields| self.code.alu("and", Quad, fields, mask));
            sums = self.code.alu("add", Quad, lower, upper);
        }
        let ones = self.code.constant(i64::from_le_bytes([1; 8]));
        let total = self.code.alu("imul", Quad, sums, ones);
        Ok(self.code.alu("shr", Quad, total, 56))
    }

    /// `llvm.fshl` or `llvm.fshr`.
    pub(super) fn funnel_shift(&mut self, left: bool, high: Value, low: Value, count: Value) -> Result<VReg> {
        let bits = self.narrow_bits(high)?;
        if !bits.is_power_of_two() {
            return unsupported(format!("a funnel shift of `i{bits}`"));
        }
        let (size, amount) = (Size::working(bits), self.source(count)?);
        let upper = self.register(high)?;
        if bits == size.bits() {
            let lower = self.register(low)?;
            return Ok(match (high == low, left) {
                (true, _) => self.shift(if left { "rol" } else { "ror" }, size, upper, amount),
                (false, true) => self.shift_double("shld", size, upper, lower, amount),
                (false, false) => self.shift_double("shrd", size, lower, upper, amount),
            });
        }
        let (upper, lower) = (self.code.alu("shl", Long, upper, bits as i32), self.extended(low, false, Long)?);
        let (joined, amount) = (self.code.alu("or", Long, upper, lower), self.code.in_register(amount));
        let amount = Source::Register(self.code.alu("and", Long, amount, bits as i32 - 1));
        let shifted = self.shift(if left { "shl" } else { "shr" }, Long, joined, amount);
        Ok(if left { self.code.alu("shr", Long, shifted, bits as i32) } else { shifted })
    }

    /// The first value if the predicate holds of the two, else the second.
    pub(super) fn pick(&mut self, predicate: IntPredicate, first: Value, second: Value) -> Result<Registers> {
        let (yes, no) = (self.registers(first)?, self.registers(second)?);
        let condition = self.compare(Op::ICmp(predicate), first, second)?;
        Ok(self.choose_each(condition, &yes, &no))
    }

    pub(super) fn absolute(&mut self, value: Value) -> Result<Registers> {
        let ty = self.function.ty(value);
        let zero = self.context.zero(ty).into();
        let (negated, plain) = (self.operation(Op::Binary(BinaryOp::Sub), ty, &[zero, value])?, self.registers(value)?);
        let negative = self.compare(Op::ICmp(IntPredicate::Slt), value, zero)?;
        Ok(self.choose_each(negative, &negated, &plain))
    }

    /// `llvm.scmp` or `llvm.ucmp`: -1, 0 or 1.
    pub(super) fn three_way(&mut self, greater: IntPredicate, left: Value, right: Value) -> Result<VReg> {
        let mut holds =
            |predicate| self.compare(Op::ICmp(predicate), left, right).map(|condition| self.code.set_if(condition));
        let (above, below) = (holds(greater)?, holds(greater.swapped())?);
        Ok(self.code.alu("sub", Quad, above, below))
    }

    /// The wrapped result, and flags that say whether it overflowed.
    pub(super) fn checked(
        &mut self,
        op: BinaryOp,
        signed: bool,
        left: Value,
        right: Value,
    ) -> Result<(Registers, Condition)> {
        let names = if op == BinaryOp::Add { ["add", "adc"] } else { ["sub", "sbb"] };
        let overflow = Condition::Is(if signed { Cc::Overflow } else { Cc::Below });
        let result = match (self.scalar(left)?, op) {
            (Scalar::Wide(128), BinaryOp::Add | BinaryOp::Sub) => {
                let (left, right) = (self.pair(left)?, self.pair(right)?);
                return Ok((self.by_halves(names, left, right).into(), overflow));
            }
            (Scalar::Int(bits @ (32 | 64)), _) => {
                let (size, left, right) = (Size::holding(bits), self.register(left)?, self.register(right)?);
                match op {
                    BinaryOp::Mul if !signed => self.multiply_fully(size, left, right).0,
                    _ => self.code.alu(if op == BinaryOp::Mul { "imul" } else { names[0] }, size, left, right),
                }
            }
            // The exact result fits 64 bits; it overflowed if extending its low bits does not give it back.
            (Scalar::Int(bits), _) if bits < 32 || op != BinaryOp::Mul => {
                let (left, right) = (self.extended(left, signed, Quad)?, self.extended(right, signed, Quad)?);
                let exact = self.code.alu(if op == BinaryOp::Mul { "imul" } else { names[0] }, Quad, left, right);
                let wrapped = self.code.extend(exact, bits, signed, Quad);
                self.code.test(Sized("cmp"), Quad, exact, wrapped);
                return Ok((one(exact), Condition::Is(Cc::NotEqual)));
            }
            (scalar, _) => return unsupported(format!("checked `{op}` of `i{}`", scalar.bits())),
        };
        self.code.keep_last();
        Ok((one(result), overflow))
    }

    pub(super) fn saturating(&mut self, op: BinaryOp, signed: bool, left: Value, right: Value) -> Result<Registers> {
        let bits = self.narrow_bits(left)?;
        let limit = if signed {
            // An overflow goes the way of the left operand's sign.
            let value = self.extended(left, true, Quad)?;
            let (sign, most) = (self.code.alu("sar", Quad, value, 63), self.code.constant(i64::MAX >> (64 - bits)));
            self.code.alu("xor", Quad, sign, most)
        } else {
            self.code.constant(if op == BinaryOp::Add { -1 } else { 0 })
        };
        let (result, overflow) = self.checked(op, signed, left, right)?;
        Ok(self.choose_each(overflow, &one(limit), &result))
    }
}
