//! Conversions between scalars.

use ir_syntax::ir::{BinaryOp, CastOp, Type, Value};
use regalloc2::{RegClass, VReg};

use super::{Registers, Selector, one};
use crate::x86::Result;
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::registers::{Cc, Size};
use crate::x86::scalar::{Precision, Scalar};

impl Selector<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Result<Registers> {
        use Scalar::{Float, Int, Wide};
        let signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
        let (from, to) = (self.scalar(value)?, Scalar::of(self.types, ty)?);
        Ok(one(match (from, to) {
            _ if op == CastOp::Bitcast || from == to => return self.reinterpret(value, to),
            (Int(from), Int(to)) if from < to => self.extended(value, signed, Size::working(to))?,
            (Int(_) | Wide(_), Int(_)) => self.register(value)?,
            (Int(_) | Wide(_), Wide(_)) => return self.limbs(value, signed, to.registers()),
            (Int(bits), Float(precision)) if signed || bits < 64 => {
                let size = if signed && bits <= 32 { Size::Long } else { Size::Quad };
                let register = self.extended(value, signed, size)?;
                self.signed_to_float(register, size, precision)
            }
            (Int(_), Float(precision)) => {
                self.register(value).map(|register| self.unsigned_to_float(register, precision))?
            }
            (Float(precision), Int(bits)) => {
                let register = self.register(value)?;
                if signed || bits < 64 {
                    self.float_to_signed(register, precision)
                } else {
                    self.float_to_unsigned(register, precision)
                }
            }
            (Int(_) | Wide(_), _) => {
                return self.integer_to_format(value, signed, ty).and_then(|float| self.registers(float));
            }
            (_, Int(_) | Wide(_)) => {
                return self.format_to_integer(value, signed, ty).and_then(|integer| self.registers(integer));
            }
            _ => return self.as_format(value, ty).and_then(|float| self.registers(float)),
        }))
    }

    /// The same bits, in the registers of another scalar of their width.
    pub(super) fn reinterpret(&mut self, value: Value, to: Scalar) -> Result<Registers> {
        let (from, registers) = (self.scalar(value)?, self.registers(value)?);
        Ok(match (from.class(), to.class()) {
            (RegClass::Int, RegClass::Float) if to.bits() <= 32 => one(self.move_bits(registers[0], Size::Long)),
            (RegClass::Int, RegClass::Float) => registers.chunks(2).map(|limbs| self.join_limbs(limbs)).collect(),
            (RegClass::Float, RegClass::Int) => {
                from.parts().zip(registers).flat_map(|((_, bits), register)| self.split_limbs(register, bits)).collect()
            }
            _ => registers,
        })
    }

    /// One or two general registers in an SSE register.
    pub(super) fn join_limbs(&mut self, limbs: &[VReg]) -> VReg {
        let low = self.move_bits(limbs[0], Size::Quad);
        let Some(&high) = limbs.get(1) else { return low };
        let high = self.move_bits(high, Size::Quad);
        self.sse("punpcklqdq", low, high)
    }

    /// The low bits of an SSE register, in general registers.
    pub(super) fn split_limbs(&mut self, register: VReg, bits: u32) -> Registers {
        let mut limbs = one(self.move_bits(register, Size::holding(bits)));
        if bits > 64 {
            let high = self.rearranged("pshufd", register, 0xEE);
            limbs.push(self.move_bits(high, Size::Quad));
        }
        limbs
    }

    fn signed_to_float(&mut self, value: VReg, size: Size, precision: Precision) -> VReg {
        // The conversion keeps the register's upper half, and would wait for whatever wrote that.
        let clean = self.sse_constant(0, Size::Vector);
        let (result, target) = self.code.modify(clean, Size::Vector);
        let input = self.code.read(value, size);
        self.code.line(Plain(precision.pick("cvtsi2ss", "cvtsi2sd")), [target, input]).finish_pure(result)
    }

    /// A value with its top bit set is halved, keeping the lost bit for rounding, converted, and doubled.
    fn unsigned_to_float(&mut self, value: VReg, precision: Precision) -> VReg {
        let (half, lost) = (self.code.alu("shr", Size::Quad, value, 1), self.code.alu("and", Size::Long, value, 1));
        let half = self.code.alu("or", Size::Quad, half, lost);
        let (small, half) =
            (self.signed_to_float(value, Size::Quad, precision), self.signed_to_float(half, Size::Quad, precision));
        let large = self.float_arithmetic(BinaryOp::FAdd, precision, half, half);
        self.code.test(Sized("test"), Size::Quad, value, value);
        self.code.choose_if(Cc::Sign, large, small)
    }

    fn float_to_signed(&mut self, value: VReg, precision: Precision) -> VReg {
        self.code.convert(
            Plain(precision.pick("cvttss2si", "cvttsd2si")),
            (RegClass::Int, Size::Quad),
            value,
            Size::Vector,
        )
    }

    /// From 2^63 on, the signed conversion gives just the top bit; the rest comes from converting 2^63 less.
    fn float_to_unsigned(&mut self, value: VReg, precision: Precision) -> VReg {
        let limit = self.sse_constant(
            precision.pick(2f32.powi(63).to_bits().into(), 2f64.powi(63).to_bits().into()),
            precision.size(),
        );
        let excess = self.float_arithmetic(BinaryOp::FSub, precision, value, limit);
        let (direct, excess) = (self.float_to_signed(value, precision), self.float_to_signed(excess, precision));
        let overflowed = self.code.alu("sar", Size::Quad, direct, 63);
        let rest = self.code.alu("and", Size::Quad, excess, overflowed);
        self.code.alu("or", Size::Quad, direct, rest)
    }
}
