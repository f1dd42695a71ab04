//! Floating-point arithmetic. `float` and `double` are done in SSE2; see `float_formats` for the others.

use ir_syntax::ir::{BinaryOp, CastOp, FloatKind, Op, Type, Value};
use regalloc2::{RegClass, VReg};

use super::builder::Source;
use super::derived::power_of_two;
use super::{Registers, Selector, one};
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::registers::Size;
use crate::x86::scalar::{Precision, Scalar};
use crate::x86::{Result, unsupported};

pub(super) fn arithmetic_name(op: BinaryOp, precision: Precision) -> &'static str {
    match op {
        BinaryOp::FAdd => precision.pick("addss", "addsd"),
        BinaryOp::FSub => precision.pick("subss", "subsd"),
        BinaryOp::FMul => precision.pick("mulss", "mulsd"),
        _ => precision.pick("divss", "divsd"),
    }
}

impl Selector<'_> {
    pub(super) fn precision(&self, value: Value) -> Result<Precision> {
        match self.scalar(value)? {
            Scalar::Float(precision) => Ok(precision),
            _ => unsupported(format!("this operation on `{}`", self.context.show_type(self.ty(value)))),
        }
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Registers> {
        let ty = self.ty(left);
        match self.scalar(left)? {
            _ if op == BinaryOp::FRem => self.math_call("fmod", ty, &[left, right]),
            Scalar::Float(precision) => {
                let (left, right) = self.best_order(op, precision.size(), left, right);
                let (left, right) = (self.register(left)?, self.operand(right, precision.size())?);
                Ok(one(self.float_arithmetic(op, precision, left, right)))
            }
            Scalar::Extended => self.x87_arithmetic(op, left, right),
            Scalar::Quad => self.library_call(&format!("__{}tf3", &op.as_str()[1..]), ty, &[left, right]),
            _ => self.in_single_precision(ty, &[left, right], |selector, ty, wider| {
                selector.operation(Op::Binary(op), ty, wider)
            }),
        }
    }

    pub(super) fn float_arithmetic(
        &mut self,
        op: BinaryOp,
        precision: Precision,
        left: VReg,
        right: impl Into<Source>,
    ) -> VReg {
        self.code.binary(Plain(arithmetic_name(op, precision)), precision.size(), left, right)
    }

    /// Calls the C library's function for the first argument's type, such as `sinf` for `sin`.
    pub(super) fn math_call(&mut self, name: &str, ty: Type, arguments: &[Value]) -> Result<Registers> {
        let suffix = match self.ty(arguments[0]).float_kind() {
            Some(FloatKind::Float) => "f",
            Some(FloatKind::Double) => "",
            Some(FloatKind::X86Fp80) => "l",
            Some(FloatKind::Fp128) => "f128",
            Some(FloatKind::Half | FloatKind::BFloat) => {
                return self
                    .in_single_precision(ty, arguments, |selector, ty, wider| selector.math_call(name, ty, wider));
            }
            _ => return unsupported(format!("`{name}` of `{}`", self.context.show_type(self.ty(arguments[0])))),
        };
        self.library_call(&format!("{name}{suffix}"), ty, arguments)
    }

    /// Combines each float of a value with a mask of its sign bit, or of all its other bits.
    fn mask_sign(&mut self, op: BinaryOp, value: Value, sign_only: bool) -> Result<Registers> {
        let (ty, bits) = (self.ty(value), self.width(value));
        if self.scalar(value)? == Scalar::Extended {
            let integer = self.bits_of(value)?;
            let masked = self.binary_with(op, integer, power_of_two(bits - 1) - u8::from(!sign_only))?;
            return self.cast(CastOp::Bitcast, masked, ty);
        }
        let lane = (1u128 << (bits - 1)) - u128::from(!sign_only);
        let mask = self.code.pooled((0..128).step_by(bits as usize).map(|start| lane << start).sum(), Size::Vector);
        let name = Plain(if op == BinaryOp::Xor { "xorps" } else { "andps" });
        Ok(self
            .registers(value)?
            .into_iter()
            .map(|part| self.code.binary(name, Size::Vector, part, Source::Memory(mask)))
            .collect())
    }

    pub(super) fn float_negate(&mut self, value: Value) -> Result<Registers> {
        self.mask_sign(BinaryOp::Xor, value, true)
    }

    pub(super) fn float_magnitude(&mut self, value: Value) -> Result<Registers> {
        self.mask_sign(BinaryOp::And, value, false)
    }

    pub(super) fn copy_sign(&mut self, magnitude: Value, sign: Value) -> Result<Registers> {
        let (magnitude, sign) = (self.float_magnitude(magnitude)?, self.mask_sign(BinaryOp::And, sign, true)?);
        let join = |(magnitude, sign): (VReg, VReg)| match magnitude.class() {
            RegClass::Int => self.code.alu("or", Size::Quad, magnitude, sign),
            _ => self.sse("orps", magnitude, sign),
        };
        Ok(magnitude.into_iter().zip(sign).map(join).collect())
    }

    pub(super) fn square_root(&mut self, value: Value) -> Result<Registers> {
        let Scalar::Float(precision) = self.scalar(value)? else {
            return self.math_call("sqrt", self.ty(value), &[value]);
        };
        let register = self.register(value)?;
        Ok(one(self.in_place(precision.pick("sqrtss", "sqrtsd"), register)))
    }

    /// For an instruction that keeps part of its target, and would otherwise wait for whatever wrote that.
    pub(super) fn in_place(&mut self, name: &'static str, value: VReg) -> VReg {
        let (result, target) = self.code.modify(value, Size::Vector);
        self.code.line(Plain(name), [target, target]).finish_pure(result)
    }
}
