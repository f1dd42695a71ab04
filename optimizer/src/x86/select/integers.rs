//! Arithmetic on integers of up to 64 bits. Most of it ignores the bits above an operand's width; a division
//! or a right shift extends its operands first.

use ir_syntax::ir::{BinaryOp, Op, Value};
use regalloc2::{RegClass, VReg};

use super::Selector;
use super::builder::Source;
use crate::x86::Result;
use crate::x86::machine::Mnemonic::Sized;
use crate::x86::machine::{Address, Arg, Base};
use crate::x86::registers::{RAX, RCX, RDX, Size};

impl Selector<'_> {
    pub(super) fn integer_binary(&mut self, op: BinaryOp, bits: u32, left: Value, right: Value) -> Result<VReg> {
        use BinaryOp::*;
        let size = Size::working(bits);
        match op {
            UDiv | SDiv | URem | SRem => return self.division(op, bits, left, right),
            Shl | LShr | AShr => return self.integer_shift(op, bits, left, right),
            Sub if self.number(left) == Some(0) => {
                return self.register(right).map(|value| self.code.unary("neg", size, value));
            }
            Add if let Some(sum) = self.scaled_sum(size, left, right)? => return Ok(sum),
            _ => {}
        }
        let (left, right) = self.best_order(op, size, left, right);
        let (left, mut right) = (self.register(left)?, self.operand(right, size)?);
        if let (And, Source::Immediate(mask), ..32) = (op, right, bits) {
            right = Source::Immediate(mask & ((1u32 << bits) - 1) as i32);
        }
        let widths = [self.code.significant(left), self.code.significant(right)];
        let (result, width) = match (op, right) {
            (Mul, _) => (self.multiply(size, left, right), widths[0] + widths[1]),
            (Add, Source::Immediate(addend)) => {
                (self.code.sum(size, Address::new(Base::Register(left), addend)), widths[0].max(widths[1]) + 1)
            }
            (Add, _) => (self.code.alu("add", size, left, right), widths[0].max(widths[1]) + 1),
            (Sub, _) => (self.code.alu("sub", size, left, right), 64),
            (And, Source::Immediate(0xFF)) => (self.code.extend(left, 8, false, Size::Quad), 8),
            (And, Source::Immediate(0xFFFF)) => (self.code.extend(left, 16, false, Size::Quad), 16),
            (And, _) => (self.code.alu("and", size, left, right), widths[0].min(widths[1])),
            (Or, _) => (self.code.alu("or", size, left, right), widths[0].max(widths[1])),
            (_, Source::Immediate(-1)) if bits == 1 => (self.code.alu("xor", size, left, 1), widths[0].max(1)),
            (_, Source::Immediate(-1)) => (self.code.unary("not", size, left), 64),
            _ => (self.code.alu("xor", size, left, right), widths[0].max(widths[1])),
        };
        Ok(self.code.zero_above(result, width))
    }

    /// The left operand is overwritten, so it should die here, and the right one may be a constant or in memory.
    pub(super) fn best_order(&self, op: BinaryOp, size: Size, left: Value, right: Value) -> (Value, Value) {
        let fitness_for_right = |value: Value| match value {
            Value::Const(_) => 3,
            _ if self.in_memory(value, size).is_some() => 2,
            _ => u8::from(self.sole_use(value).is_none()),
        };
        if op.is_commutative() && fitness_for_right(left) > fitness_for_right(right) {
            (right, left)
        } else {
            (left, right)
        }
    }

    /// A value that is only another one times 2, 4 or 8.
    pub(super) fn as_scaled(&self, value: Value) -> Option<(Value, u8)> {
        match self.sole_use(value)? {
            (Op::Binary(BinaryOp::Shl), &[scaled, count]) => {
                self.number(count).filter(|count| (1..=3).contains(count)).map(|count| (scaled, 1 << count))
            }
            _ => None,
        }
    }

    fn scaled_sum(&mut self, size: Size, left: Value, right: Value) -> Result<Option<VReg>> {
        let found =
            [(left, right), (right, left)].into_iter().find_map(|(base, other)| Some((base, self.as_scaled(other)?)));
        let Some((base, (index, scale))) = found.filter(|(base, _)| base.constant().is_none()) else { return Ok(None) };
        let (base, index) = (Base::Register(self.register(base)?), Some((self.register(index)?, scale)));
        Ok(Some(self.code.sum(size, Address { base, index, offset: 0 })))
    }

    fn integer_shift(&mut self, op: BinaryOp, bits: u32, left: Value, right: Value) -> Result<VReg> {
        let size = Size::working(bits);
        let (name, value) = match op {
            BinaryOp::Shl => ("shl", self.register(left)?),
            BinaryOp::LShr => ("shr", self.extended(left, false, size)?),
            _ => ("sar", self.extended(left, true, size)?),
        };
        // The processor reads five or six bits of the count, which may be more than a narrow one has.
        let count = if bits < 8 { self.extended(right, false, size)?.into() } else { self.source(right)? };
        let (result, width) = (self.shift(name, size, value, count), self.code.significant(value).min(size.bits()));
        let width = match (op, count) {
            (BinaryOp::Shl, Source::Immediate(count)) => width + (count as u32 & (size.bits() - 1)),
            (BinaryOp::LShr, Source::Immediate(count)) => width.saturating_sub(count as u32 & (size.bits() - 1)),
            _ => size.bits(),
        };
        Ok(self.code.zero_above(result, width.min(size.bits())))
    }

    pub(super) fn multiply(&mut self, size: Size, left: VReg, right: Source) -> VReg {
        match right {
            Source::Immediate(1) => left,
            Source::Immediate(factor @ (2 | 3 | 5 | 9)) => self
                .code
                .sum(size, Address { base: Base::Register(left), index: Some((left, factor as u8 - 1)), offset: 0 }),
            Source::Immediate(factor @ 1..) if factor.count_ones() == 1 => {
                self.code.alu("shl", size, left, factor.ilog2() as i32)
            }
            Source::Immediate(factor) => {
                let input = self.code.read_source(left.into(), size);
                let (result, target) = self.code.write(RegClass::Int, size);
                self.code.line(Sized("imul"), [target, input, Arg::Immediate(factor.into())]).finish_sized(result, size)
            }
            _ => self.code.alu("imul", size, left, right),
        }
    }

    /// The low and the high half of the product. The carry flag says whether the low half is less than all of it.
    pub(super) fn multiply_fully(&mut self, size: Size, signed: bool, left: VReg, right: VReg) -> (VReg, VReg) {
        self.code.read_fixed(left, RAX);
        let factor = self.code.read(right, size);
        let halves = (self.code.write_fixed(RAX), self.code.write_fixed(RDX));
        self.code.line(Sized(if signed { "imul" } else { "mul" }), [factor]).finish_pure(halves.0);
        halves
    }

    /// A shift or a rotation.
    pub(super) fn shift(&mut self, name: &'static str, size: Size, value: VReg, count: Source) -> VReg {
        let (result, target) = self.code.modify(value, size);
        let count = self.shift_count(count, size);
        self.code.line(Sized(name), [target, count]).finish_sized(result, size)
    }

    /// `shld` or `shrd`: shifts `value`, filling it from `other`.
    pub(super) fn shift_double(
        &mut self,
        name: &'static str,
        size: Size,
        value: VReg,
        other: VReg,
        count: Source,
    ) -> VReg {
        let (result, target) = self.code.modify(value, size);
        let (other, count) = (self.code.read(other, size), self.shift_count(count, size));
        self.code.line(Sized(name), [target, other, count]).finish_sized(result, size)
    }

    fn shift_count(&mut self, count: Source, size: Size) -> Arg {
        match count {
            Source::Immediate(count) => Arg::Immediate(i64::from(count) & i64::from(size.bits().max(32) - 1)),
            Source::Register(count) => {
                self.code.read_fixed(count, RCX);
                Arg::Fixed(RCX, Size::Byte)
            }
            Source::Memory(_) => unreachable!("a count is never taken from memory"),
        }
    }
}
