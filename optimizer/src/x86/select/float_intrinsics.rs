//! The floating-point intrinsics that are more than one instruction or library call.

use ir_syntax::ir::BinaryOp::{And, FAdd, LShr, Or, Sub};
use ir_syntax::ir::{CastOp, ConstantKind, FloatKind, FloatPredicate, IntPredicate, Type, Value};
use ir_syntax::meaning::Intrinsic;

use super::derived::power_of_two;
use super::float_formats::mode;
use super::{Registers, Selector, one};
use crate::x86::machine::Purpose;
use crate::x86::{Result, unsupported};

impl Selector<'_> {
    fn format(&self, value: Value) -> Result<FloatKind> {
        self.scalar(value)?;
        self.ty(value).float_kind().map_or_else(|| unsupported("a floating-point intrinsic on an integer"), Ok)
    }

    /// `llvm.is.fpclass`. Read as an unsigned integer, each class of each sign is one range of bit patterns.
    pub(super) fn is_in_class(&mut self, value: Value, classes: i64) -> Result<Value> {
        let (format, mut bits) = (self.format(value)?, self.bits_of(value)?);
        if format == FloatKind::X86Fp80 {
            // Without its explicit leading bit, it is laid out like the others.
            let (fraction, upper) = (self.binary_with(And, bits, i64::MAX)?, self.binary_with(LShr, bits, 1)?);
            let upper = self.binary_with(And, upper, i64::MIN)?;
            bits = self.binary(Or, upper, fraction).and_then(|joined| self.resized(joined, 79, false))?;
        }
        let precision = format.precision();
        let (sign, normal) = (1u128 << (self.width(bits) - 1), 1u128 << (precision - 1));
        let infinity = sign - normal;
        let bounds = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
        // The mask's bit for zero, subnormal, normal, infinity, signalling NaN and quiet NaN.
        let flags = [(0, [6, 7, 8, 9, 0, 1]), (sign, [5, 4, 3, 2, 0, 1])];
        let mut ranges: Vec<(u128, u128)> = Vec::new();
        for (sign, flags) in flags {
            for (range, _) in bounds.windows(2).zip(flags).filter(|(_, flag)| classes >> flag & 1 == 1) {
                let (first, last) = (sign + range[0], sign + (range[1] - 1));
                match ranges.last_mut() {
                    Some(earlier) if earlier.1 + 1 == first => earlier.1 = last,
                    _ => ranges.push((first, last)),
                }
            }
        }
        let mut result = None;
        for (first, last) in ranges {
            let distance = self.binary_with(Sub, bits, first)?;
            let inside = self.icmp_with(IntPredicate::Ule, distance, last - first)?;
            result = Some(result.map_or(Ok(inside), |earlier| self.binary(Or, earlier, inside))?);
        }
        Ok(result.unwrap_or(self.context.bool(false).into()))
    }

    /// `llvm.minimum` and its kin, for which -0 is less than +0. A NaN operand is the result, or is passed over.
    pub(super) fn extreme(&mut self, is_minimum: bool, keeps_nan: bool, left: Value, right: Value) -> Result<Value> {
        let is_better = self.fcmp(if is_minimum { FloatPredicate::Olt } else { FloatPredicate::Ogt }, left, right)?;
        let mut result = self.choice(is_better, left, right)?;
        let (left_bits, right_bits) = (self.bits_of(left)?, self.bits_of(right)?);
        let of_equals = self.binary(if is_minimum { Or } else { And }, left_bits, right_bits)?;
        let of_equals = self.converted(CastOp::Bitcast, of_equals, self.ty(left))?;
        let are_equal = self.fcmp(FloatPredicate::Oeq, left, right)?;
        result = self.choice(are_equal, of_equals, result)?;
        let (otherwise, is_exception) = if keeps_nan {
            (self.binary(FAdd, left, right)?, self.fcmp(FloatPredicate::Uno, left, right)?)
        } else {
            (left, self.fcmp(FloatPredicate::Uno, right, right)?)
        };
        self.choice(is_exception, otherwise, result)
    }

    /// `llvm.fptosi.sat` or `llvm.fptoui.sat`
    pub(super) fn saturating_conversion(&mut self, signed: bool, ty: Type, value: Value) -> Result<Value> {
        let (format, bits) = (self.format(value)?, ty.int_bits().unwrap_or(1) - u32::from(signed));
        // The first whole number that is too large, or infinity if the format does not reach it.
        let limit = format.power_of_two(bits as i32, false);
        let lowest = if signed { format.power_of_two(bits as i32, true) } else { 0 };
        let [limit, lowest] =
            [limit, lowest].map(|bits| self.context.constant(self.ty(value), ConstantKind::Float(bits)).into());
        let mut result = self.converted(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, value, ty)?;
        let least = if signed { -power_of_two(bits) } else { 0.into() };
        for (predicate, bound, instead) in [
            (FloatPredicate::Oge, limit, power_of_two(bits) - 1),
            (FloatPredicate::Ole, lowest, least),
            (FloatPredicate::Uno, value, 0.into()),
        ] {
            let holds = self.fcmp(predicate, value, bound)?;
            result = self.choice(holds, self.big(ty, instead), result)?;
        }
        Ok(result)
    }

    /// `llvm.frexp` or `llvm.modf`, whose library function gives its second result through a pointer.
    pub(super) fn split_number(&mut self, name: &str, ty: Type, value: Value) -> Result<Registers> {
        let (float, wanted) = (self.ty(value), self.types.element_type(ty, 1).unwrap_or(Type::UNKNOWN));
        let stored = if wanted.is_int() {
            Type::I32
        } else if self.width(value) == 16 {
            Type::FLOAT
        } else {
            float
        };
        let slot = self.stack_slot(16, 16)?;
        let pointer = self.code.address_of(slot);
        let pointer = self.temporary(Type::PTR, one(pointer));
        let mut results = self.math_call(name, float, &[value, pointer])?;
        let second = self.load(stored, slot, Purpose::Value).map(|registers| self.temporary(stored, registers))?;
        let second = match wanted.int_bits() {
            Some(bits) => self.resized(second, bits, true)?,
            None => self.as_format(second, wanted)?,
        };
        results.extend(self.registers(second)?);
        Ok(results)
    }

    /// `llvm.ldexp` or `llvm.powi`. The library's exponent is an `int`.
    pub(super) fn with_exponent(
        &mut self,
        intrinsic: Intrinsic,
        value: Value,
        mut exponent: Value,
    ) -> Result<Registers> {
        let (ty, wide) = (self.ty(value), self.ty(exponent));
        if self.width(exponent) > 32 {
            if intrinsic == Intrinsic::IntegerPower {
                return unsupported("`llvm.powi` with an exponent of more than 32 bits");
            }
            exponent = self.pick(IntPredicate::Slt, exponent, self.int(wide, i32::MAX.into()))?;
            exponent = self.pick(IntPredicate::Sgt, exponent, self.int(wide, i32::MIN.into()))?;
        }
        let arguments = [value, self.resized(exponent, 32, true)?];
        if let Intrinsic::Math(function) = intrinsic {
            return self.math_call(function.as_str(), ty, &arguments);
        }
        self.in_single_precision(ty, &arguments, |selector, ty, wider| {
            selector.library_call(&format!("__powi{}2", mode(ty)), ty, wider)
        })
    }
}
