//! Arithmetic on `float` and `double`, in SSE2.

use ir_syntax::ir::{BinaryOp, Value};
use regalloc2::{RegClass, VReg};

use super::{Registers, Selector};
use crate::x86::machine::Mnemonic::{Plain, Sized};
use crate::x86::registers::{Cc, Condition, Size};
use crate::x86::scalar::{Precision, Scalar};
use crate::x86::{Result, unsupported};

impl Selector<'_> {
    pub(super) fn precision(&self, value: Value) -> Result<Precision> {
        match self.scalar(value)? {
            Scalar::Float(precision) => Ok(precision),
            _ => unsupported("a floating-point operation on an integer"),
        }
    }

    pub(super) fn float_binary(
        &mut self,
        op: BinaryOp,
        precision: Precision,
        left: Value,
        right: Value,
    ) -> Result<VReg> {
        if op == BinaryOp::FRem {
            return Ok(self.math_call("fmod", &[left, right], Scalar::Float(precision))?[0]);
        }
        let (left, right) = (self.register(left)?, self.register(right)?);
        Ok(self.float_arithmetic(op, precision, left, right))
    }

    pub(super) fn float_arithmetic(&mut self, op: BinaryOp, precision: Precision, left: VReg, right: VReg) -> VReg {
        let name = match op {
            BinaryOp::FAdd => precision.pick("addss", "addsd"),
            BinaryOp::FSub => precision.pick("subss", "subsd"),
            BinaryOp::FMul => precision.pick("mulss", "mulsd"),
            _ => precision.pick("divss", "divsd"),
        };
        self.code.binary(Plain(name), precision.size(), left, right)
    }

    /// Calls the C library's function for the first argument's type: `name`, or `namef`.
    pub(super) fn math_call(&mut self, name: &str, arguments: &[Value], result: Scalar) -> Result<Registers> {
        let name = format!("{name}{}", self.precision(arguments[0])?.pick("f", ""));
        self.call_with_values(&name, arguments, Some(result))
    }

    /// Combines a float with a mask of its sign bit, or of all its other bits.
    fn mask_sign(&mut self, name: &'static str, value: Value, sign_only: bool) -> Result<VReg> {
        let (precision, register) = (self.precision(value)?, self.register(value)?);
        let sign = 1u64 << (precision.size().bits() - 1);
        let mask = self.float_constant(precision, if sign_only { sign } else { sign - 1 });
        Ok(self.code.binary(Plain(name), Size::Vector, register, mask))
    }

    pub(super) fn float_negate(&mut self, value: Value) -> Result<VReg> {
        self.mask_sign("xorps", value, true)
    }

    pub(super) fn float_magnitude(&mut self, value: Value) -> Result<VReg> {
        self.mask_sign("andps", value, false)
    }

    pub(super) fn copy_sign(&mut self, magnitude: Value, sign: Value) -> Result<VReg> {
        let (magnitude, sign) = (self.float_magnitude(magnitude)?, self.mask_sign("andps", sign, true)?);
        Ok(self.code.binary(Plain("orps"), Size::Vector, magnitude, sign))
    }

    pub(super) fn square_root(&mut self, value: Value) -> Result<VReg> {
        let (precision, register) = (self.precision(value)?, self.register(value)?);
        Ok(self.code.convert(
            Plain(precision.pick("sqrtss", "sqrtsd")),
            (RegClass::Float, Size::Vector),
            register,
            Size::Vector,
        ))
    }

    /// `llvm.is.fpclass`. Read as an unsigned integer, each class of each sign is one range of bit patterns.
    pub(super) fn is_in_class(&mut self, value: Value, classes: i64) -> Result<VReg> {
        let (precision, register) = (self.precision(value)?, self.register(value)?);
        let (size, bits) = (precision.size(), self.move_bits(register, precision));
        let (sign, normal) = (1u64 << (size.bits() - 1), 1u64 << precision.pick(23, 52));
        let infinity = sign - normal;
        let bounds = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
        // The mask's bit for zero, subnormal, normal, infinity, signalling NaN and quiet NaN.
        let flags = [(0, [6, 7, 8, 9, 0, 1]), (sign, [5, 4, 3, 2, 0, 1])];
        let mut result = self.code.constant(0);
        for (sign, flags) in flags {
            for (range, _) in bounds.windows(2).zip(flags).filter(|(_, flag)| classes >> flag & 1 == 1) {
                let (start, len) =
                    (self.code.constant((sign + range[0]) as i64), self.code.constant((range[1] - range[0]) as i64));
                let distance = self.code.alu("sub", size, bits, start);
                self.code.test(Sized("cmp"), size, distance, len);
                let inside = self.code.set_if(Condition::Is(Cc::Below));
                result = self.code.alu("or", Size::Long, result, inside);
            }
        }
        Ok(result)
    }
}
