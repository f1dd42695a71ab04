//! Conversions between scalars.

use ir_syntax::ir::{BinaryOp, CastOp, Value};
use regalloc2::{RegClass, VReg};

use super::{Registers, Selector, one};
use crate::x86::Result;
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::registers::{Cc, Size};
use crate::x86::scalar::{Precision, Scalar};

impl Selector<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Value, to: Scalar) -> Result<Registers> {
        use Scalar::{Float, Int, Wide};
        let signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
        let from = self.scalar(value)?;
        Ok(one(match (from, to) {
            _ if from == to => return self.registers(value),
            (Float(precision), _) | (_, Float(precision)) if op == CastOp::Bitcast => {
                let register = self.register(value)?;
                self.move_bits(register, precision)
            }
            (Int(from), Int(to)) if from < to => self.extended(value, signed, Size::working(to))?,
            (Int(_) | Wide(_), Int(_)) => self.register(value)?,
            (Int(_) | Wide(_), Wide(_)) => return Ok(self.extended_pair(value, signed)?.into()),
            (Float(from), Float(_)) => {
                let register = self.register(value)?;
                self.code.convert(
                    Plain(from.pick("cvtss2sd", "cvtsd2ss")),
                    (RegClass::Float, Size::Vector),
                    register,
                    Size::Vector,
                )
            }
            (Int(bits), Float(precision)) => {
                let register = self.extended(value, signed, Size::Quad)?;
                if signed || bits < 64 {
                    self.signed_to_float(register, precision)
                } else {
                    self.unsigned_to_float(register, precision)
                }
            }
            (Float(precision), Int(bits)) => {
                let register = self.register(value)?;
                if signed || bits < 64 {
                    self.float_to_signed(register, precision)
                } else {
                    self.float_to_unsigned(register, precision)
                }
            }
            (Wide(_), Float(precision)) => {
                let name = format!("__float{}ti{}", if signed { "" } else { "un" }, precision.pick("sf", "df"));
                let pair = self.extended_pair(value, signed)?;
                return self.library_call(&name, &[(Wide(128), &pair)], Some(to));
            }
            (Float(precision), Wide(_)) => {
                let name = format!("__fix{}{}ti", if signed { "" } else { "uns" }, precision.pick("sf", "df"));
                return self.call_with_values(&name, &[value], Some(to));
            }
        }))
    }

    fn signed_to_float(&mut self, value: VReg, precision: Precision) -> VReg {
        // The conversion keeps the register's upper half, and would wait for whatever wrote that.
        let clean = self.float_constant(precision, 0);
        let (result, target) = self.code.modify(clean, Size::Vector);
        let input = self.code.read(value, Size::Quad);
        self.code.line(Plain(precision.pick("cvtsi2ss", "cvtsi2sd")), [target, input]).finish_pure(result)
    }

    /// A value with its top bit set is halved, keeping the lost bit for rounding, converted, and doubled.
    fn unsigned_to_float(&mut self, value: VReg, precision: Precision) -> VReg {
        let (half, lost) = (self.code.alu("shr", Size::Quad, value, 1), self.code.alu("and", Size::Long, value, 1));
        let half = self.code.alu("or", Size::Quad, half, lost);
        let (small, half) = (self.signed_to_float(value, precision), self.signed_to_float(half, precision));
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
        let limit =
            self.float_constant(precision, precision.pick(2f32.powi(63).to_bits().into(), 2f64.powi(63).to_bits()));
        let excess = self.float_arithmetic(BinaryOp::FSub, precision, value, limit);
        let (direct, excess) = (self.float_to_signed(value, precision), self.float_to_signed(excess, precision));
        let overflowed = self.code.alu("sar", Size::Quad, direct, 63);
        let rest = self.code.alu("and", Size::Quad, excess, overflowed);
        self.code.alu("or", Size::Quad, direct, rest)
    }
}
