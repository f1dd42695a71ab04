//! Arithmetic on integers of up to 64 bits. Most of it ignores the bits above an operand's width; a division
//! or a right shift extends its operands first.

use ir_syntax::ir::{BinaryOp, Value};
use regalloc2::{RegClass, VReg};

use super::Selector;
use super::builder::Source;
use crate::x86::Result;
use crate::x86::machine::Arg;
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::registers::{RAX, RCX, RDX, Size};

impl Selector<'_> {
    pub(super) fn integer_binary(&mut self, op: BinaryOp, bits: u32, left: Value, right: Value) -> Result<VReg> {
        use BinaryOp::*;
        let size = Size::working(bits);
        let (left, right) =
            if op.is_commutative() && left.constant().is_some() { (right, left) } else { (left, right) };
        let signed = matches!(op, SDiv | SRem | AShr);
        if let UDiv | SDiv | URem | SRem = op {
            let (dividend, divisor) = (self.extended(left, signed, size)?, self.extended(right, signed, size)?);
            let (quotient, remainder) = self.divide(size, signed, dividend, divisor);
            return Ok(if matches!(op, UDiv | SDiv) { quotient } else { remainder });
        }
        if let Shl | LShr | AShr = op {
            let value = if op == Shl { self.register(left)? } else { self.extended(left, signed, size)? };
            // The processor reads five or six bits of the count, which may be more than a narrow one has.
            let count = if bits < 8 { self.extended(right, false, size)?.into() } else { self.source(right)? };
            return Ok(self.shift(
                if op == Shl {
                    "shl"
                } else if signed {
                    "sar"
                } else {
                    "shr"
                },
                size,
                value,
                count,
            ));
        }
        let (left, right) = (self.register(left)?, self.source(right)?);
        Ok(match op {
            Mul => self.multiply(size, left, right),
            Add => self.code.alu("add", size, left, right),
            Sub => self.code.alu("sub", size, left, right),
            And => self.code.alu("and", size, left, right),
            Or => self.code.alu("or", size, left, right),
            _ => self.code.alu("xor", size, left, right),
        })
    }

    pub(super) fn multiply(&mut self, size: Size, left: VReg, right: Source) -> VReg {
        match right {
            Source::Immediate(factor @ 1..) if factor.count_ones() == 1 => {
                self.code.alu("shl", size, left, factor.ilog2() as i32)
            }
            Source::Immediate(factor) => {
                let input = self.code.read_source(left.into(), size);
                let (result, target) = self.code.write(RegClass::Int, size);
                self.code.line(Sized("imul"), [target, input, Arg::Immediate(factor.into())]).finish_pure(result)
            }
            Source::Register(_) => self.code.alu("imul", size, left, right),
        }
    }

    /// The low and the high half of the unsigned product. The carry flag says whether the high half is not zero.
    pub(super) fn multiply_fully(&mut self, size: Size, left: VReg, right: VReg) -> (VReg, VReg) {
        self.code.read_fixed(left, RAX);
        let factor = self.code.read(right, size);
        let halves = (self.code.write_fixed(RAX), self.code.write_fixed(RDX));
        self.code.line(Sized("mul"), [factor]).finish_pure(halves.0);
        halves
    }

    /// A shift or a rotation.
    pub(super) fn shift(&mut self, name: &'static str, size: Size, value: VReg, count: Source) -> VReg {
        let (result, target) = self.code.modify(value, size);
        let count = self.shift_count(count, size);
        self.code.line(Sized(name), [target, count]).finish_pure(result)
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
        self.code.line(Sized(name), [target, other, count]).finish_pure(result)
    }

    fn shift_count(&mut self, count: Source, size: Size) -> Arg {
        match count {
            Source::Immediate(count) => Arg::Immediate(i64::from(count) & i64::from(size.bits().max(32) - 1)),
            Source::Register(count) => {
                self.code.read_fixed(count, RCX);
                Arg::Fixed(RCX, Size::Byte)
            }
        }
    }

    /// The quotient and the remainder.
    fn divide(&mut self, size: Size, signed: bool, dividend: VReg, divisor: VReg) -> (VReg, VReg) {
        self.code.read_fixed(dividend, RAX);
        let divisor = self.code.read_throughout(divisor, size);
        let results = (self.code.write_fixed(RAX), self.code.write_fixed(RDX));
        if signed {
            self.code.line(Plain(if size == Size::Quad { "cqo" } else { "cdq" }), []);
        } else {
            self.code.line(Sized("xor"), [Arg::Fixed(RDX, Size::Long); 2]);
        }
        self.code.line(Sized(if signed { "idiv" } else { "div" }), [divisor]).finish_pure(results.0);
        results
    }
}
