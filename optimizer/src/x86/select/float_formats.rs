//! The formats that SSE2 has no arithmetic for, and conversions between all formats.
//!
//! `x86_fp80` goes through the x87 stack, which is empty again after each operation. `fp128` is left to the compiler's
//! runtime library. `half` and `bfloat` are computed as `float` and rounded back.

use ir_syntax::ir::BinaryOp::{Add, And, LShr, Or, Shl, Sub};
use ir_syntax::ir::{BinaryOp, CastOp, FloatKind, FloatPredicate, IntPredicate, Op, Type, Value};
use ir_syntax::meaning::{Intrinsic, Math};
use regalloc2::VReg;

use super::derived::power_of_two;
use super::{Registers, Selector, one};
use crate::x86::Result;
use crate::x86::machine::Mnemonic::{Plain, Sized, X87};
use crate::x86::machine::{Address, Arg, Purpose};
use crate::x86::registers::{Condition, Size};
use crate::x86::scalar::{Precision, Scalar};

const QUAD: Type = Type::float(FloatKind::Fp128);
const QUAD_FRACTION_BITS: u32 = 112;
const QUAD_BIAS: u32 = 16383;
/// In the x87 control word.
const ROUND_TO_ZERO: i64 = 0xC00;

/// How the runtime library's names spell a format.
pub(super) fn mode(ty: Type) -> &'static str {
    ty.float_kind().map_or("", |kind| ["hf", "bf", "sf", "df", "xf", "tf", "tf"][kind as usize])
}

impl Selector<'_> {
    pub(super) fn spill_for_x87(&mut self, scalar: Scalar, registers: &[VReg], index: usize) -> Result<Address> {
        let address = self.scratch(index)?;
        self.store_scalar(scalar, address, registers);
        Ok(address)
    }

    /// Adds a line to the open instruction, as does [`Self::x87_pop`].
    pub(super) fn x87_push(&mut self, scalar: Scalar, address: Address) {
        let (names, size) = match scalar {
            Scalar::Float(Precision::Single) => (&["fld", "flds"], Size::Long),
            Scalar::Float(Precision::Double) => (&["fld", "fldl"], Size::Quad),
            Scalar::Int(_) => (&["fild", "fildll"], Size::Quad),
            _ => (&["fld", "fldt"], Size::Ten),
        };
        let source = self.code.memory(address, size);
        self.code.line(X87(names), [source]);
    }

    pub(super) fn x87_pop(&mut self, scalar: Scalar, address: Address) {
        let (names, size) = match scalar {
            Scalar::Float(Precision::Single) => (&["fstp", "fstps"], Size::Long),
            Scalar::Float(Precision::Double) => (&["fstp", "fstpl"], Size::Quad),
            Scalar::Int(_) => (&["fistp", "fistpll"], Size::Quad),
            _ => (&["fstp", "fstpt"], Size::Ten),
        };
        let target = self.code.memory(address, size);
        self.code.line(X87(names), [target]);
    }

    /// Opens an instruction that pushes the values, so the last is on top.
    fn x87_operands(&mut self, values: &[Value]) -> Result<()> {
        let mut spilled = Vec::new();
        for (index, &value) in values.iter().enumerate() {
            let (scalar, registers) = (self.scalar(value)?, self.registers(value)?);
            spilled.push((scalar, self.spill_for_x87(scalar, &registers, index)?));
        }
        spilled.into_iter().for_each(|(scalar, address)| self.x87_push(scalar, address));
        Ok(())
    }

    fn x87_result(&mut self, scalar: Scalar) -> Result<Registers> {
        let address = self.scratch(0)?;
        self.x87_pop(scalar, address);
        self.code.finish();
        Ok(self.load_scalar(scalar, address, Purpose::Value))
    }

    pub(super) fn x87_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Registers> {
        // AT&T syntax has always had the plain and the reversed forms of these the other way round.
        let names = match op {
            BinaryOp::FAdd => &["faddp   st(1), st", "faddp   %st, %st(1)"],
            BinaryOp::FSub => &["fsubp   st(1), st", "fsubrp  %st, %st(1)"],
            BinaryOp::FMul => &["fmulp   st(1), st", "fmulp   %st, %st(1)"],
            _ => &["fdivp   st(1), st", "fdivrp  %st, %st(1)"],
        };
        self.x87_operands(&[left, right])?;
        self.code.line(X87(names), []);
        self.x87_result(Scalar::Extended)
    }

    /// Sets the flags as `ucomisd` does.
    pub(super) fn x87_compare(&mut self, left: Value, right: Value) -> Result<()> {
        self.x87_operands(&[right, left])?;
        self.code.line(X87(&["fucomip st, st(1)", "fucomip %st(1), %st"]), []);
        self.code.line(X87(&["fstp    st(0)", "fstp    %st(0)"]), []).finish();
        Ok(())
    }

    fn x87_truncate(&mut self, value: Value) -> Result<Value> {
        self.x87_operands(&[value])?;
        let (result, control) = (self.scratch(0)?, self.scratch(1)?);
        let [usual, changed] = [control, control.plus(2)].map(|word| self.code.memory(word, Size::Word));
        self.code.line(Plain("fnstcw"), [usual]).line(Plain("fnstcw"), [changed]);
        self.code.line(Sized("or"), [changed, Arg::Immediate(ROUND_TO_ZERO)]).line(Plain("fldcw"), [changed]);
        self.x87_pop(Scalar::Int(64), result);
        self.code.line(Plain("fldcw"), [usual]).finish();
        let registers = self.load_scalar(Scalar::Int(64), result, Purpose::Value);
        Ok(self.temporary(Type::I64, registers))
    }

    /// Each function's result compares with zero as its operands do, and makes its own test fail on a NaN.
    pub(super) fn quad_compare(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Result<Condition> {
        use FloatPredicate::*;
        let (name, test) = match predicate {
            Oeq => ("__eqtf2", IntPredicate::Eq),
            Ogt => ("__gttf2", IntPredicate::Sgt),
            Oge => ("__getf2", IntPredicate::Sge),
            Uno => ("__unordtf2", IntPredicate::Ne),
            One => {
                let (above, below) = (self.fcmp(Ogt, left, right)?, self.fcmp(Ogt, right, left)?);
                return self.binary(Or, above, below).and_then(|either| self.condition(either));
            }
            _ => return self.compare(Op::FCmp(predicate.negated()), left, right).map(Condition::negated),
        };
        let order = self.runtime(name, Type::I32, &[left, right])?;
        self.compare(Op::ICmp(test), order, self.int(Type::I32, 0))
    }

    fn runtime(&mut self, name: &str, ty: Type, arguments: &[Value]) -> Result<Value> {
        self.library_call(name, ty, arguments).map(|registers| self.temporary(ty, registers))
    }

    /// Does `work` with each 16-bit float among the result and the operands made a `float`.
    pub(super) fn in_single_precision(
        &mut self,
        ty: Type,
        operands: &[Value],
        work: impl FnOnce(&mut Self, Type, &[Value]) -> Result<Registers>,
    ) -> Result<Registers> {
        let wider = |ty: Type| if ty.float_kind().is_some_and(|kind| kind.bits() == 16) { Type::FLOAT } else { ty };
        let operands =
            operands.iter().map(|&value| self.as_format(value, wider(self.ty(value)))).collect::<Result<Vec<_>>>()?;
        let result = work(self, wider(ty), &operands).map(|registers| self.temporary(wider(ty), registers))?;
        self.as_format(result, ty).and_then(|result| self.registers(result))
    }

    /// `fpext` or `fptrunc`
    pub(super) fn as_format(&mut self, value: Value, ty: Type) -> Result<Value> {
        use Scalar::{Extended, Float, Short};
        let from = self.ty(value);
        if from == ty {
            return Ok(value);
        }
        let to = Scalar::of(self.types, ty)?;
        let registers = match (self.scalar(value)?, to) {
            (Short(_), _) if ty != Type::FLOAT => {
                return self.as_format(value, Type::FLOAT).and_then(|single| self.as_format(single, ty));
            }
            (Short(FloatKind::BFloat), _) => {
                self.register(value).map(|register| one(self.sse_with("pslld", register, 16)))?
            }
            (Float(Precision::Single), Short(FloatKind::BFloat)) => return self.round_to_bfloat(value, ty),
            (Float(precision), Float(_)) => {
                let register = self.register(value)?;
                one(self.in_place(precision.pick("cvtss2sd", "cvtsd2ss"), register))
            }
            (Float(_), Extended) | (Extended, Float(_)) => {
                self.x87_operands(&[value])?;
                self.x87_result(to)?
            }
            (scalar, _) => {
                let way = if scalar.bits() < to.bits() { "extend" } else { "trunc" };
                self.library_call(&format!("__{way}{}{}2", mode(from), mode(ty)), ty, &[value])?
            }
        };
        Ok(self.temporary(ty, registers))
    }

    /// A `bfloat` is the upper half of a `float`. A tie goes to the even one, and a NaN stays one.
    fn round_to_bfloat(&mut self, value: Value, ty: Type) -> Result<Value> {
        let bits = self.bits_of(value)?;
        let upper = self.binary_with(LShr, bits, 16)?;
        let (odd, biased) = (self.binary_with(And, upper, 1)?, self.binary_with(Add, bits, 0x7FFF)?);
        let (rounded, quiet) = (self.binary(Add, biased, odd)?, self.binary_with(Or, bits, 1 << 22)?);
        let is_nan = self.fcmp(FloatPredicate::Uno, value, value)?;
        let bits = self.choice(is_nan, quiet, rounded)?;
        let upper = self.binary_with(LShr, bits, 16).and_then(|upper| self.resized(upper, 16, false))?;
        self.converted(CastOp::Bitcast, upper, ty)
    }

    /// `sitofp` or `uitofp`, where SSE2 has no instruction for it.
    pub(super) fn integer_to_format(&mut self, value: Value, signed: bool, ty: Type) -> Result<Value> {
        let (bits, op) = (self.width(value), if signed { CastOp::SiToFp } else { CastOp::UiToFp });
        match Scalar::of(self.types, ty)? {
            Scalar::Short(_) => self.converted(op, value, Type::FLOAT).and_then(|single| self.as_format(single, ty)),
            _ if bits > 128 => self.huge_to_float(value, signed, ty),
            Scalar::Extended if bits < 64 + u32::from(signed) => {
                let value = self.resized(value, 64, signed)?;
                self.x87_operands(&[value])?;
                self.x87_result(Scalar::Extended).map(|registers| self.temporary(ty, registers))
            }
            _ => {
                let value = self.resized(value, 128, signed)?;
                self.runtime(&format!("__float{}ti{}", if signed { "" } else { "un" }, mode(ty)), ty, &[value])
            }
        }
    }

    /// The top 128 bits are converted and scaled. Their lowest says whether any below is set, for the rounding.
    fn huge_to_float(&mut self, value: Value, signed: bool, ty: Type) -> Result<Value> {
        let (integer, bits) = (self.ty(value), self.width(value));
        let magnitude = if signed { self.absolute(value)? } else { value };
        let zeros = self.count_zeros(magnitude, true, true)?;
        let excess = self.saturating(Sub, false, self.int(integer, (bits - 128).into()), zeros)?;
        let top = self.binary(LShr, magnitude, excess)?;
        let is_inexact = self.binary(Shl, top, excess).and_then(|kept| self.icmp(IntPredicate::Ne, kept, magnitude))?;
        let (top, sticky) = (self.resized(top, 128, false)?, self.resized(is_inexact, 128, false)?);
        let top = self.binary(Or, top, sticky).and_then(|top| self.converted(CastOp::UiToFp, top, ty))?;
        let exponent = self.resized(excess, 32, false)?;
        let scaled = self.apply_intrinsic(Intrinsic::Math(Math::Ldexp), ty, &[top, exponent])?;
        if !signed {
            return Ok(scaled);
        }
        let (negated, is_negative) =
            (self.apply(Op::FNeg, ty, &[scaled])?, self.icmp_with(IntPredicate::Slt, value, 0)?);
        self.choice(is_negative, negated, scaled)
    }

    /// `fptosi` or `fptoui`, where SSE2 has no instruction for it.
    pub(super) fn format_to_integer(&mut self, value: Value, signed: bool, ty: Type) -> Result<Value> {
        let (bits, op) = (Scalar::of(self.types, ty)?.bits(), if signed { CastOp::FpToSi } else { CastOp::FpToUi });
        let whole = match self.scalar(value)? {
            Scalar::Short(_) => {
                return self.as_format(value, Type::FLOAT).and_then(|single| self.converted(op, single, ty));
            }
            _ if bits > 128 => return self.float_to_huge(value, ty),
            Scalar::Extended if bits < 64 + u32::from(signed) => self.x87_truncate(value)?,
            _ => self.runtime(
                &format!("__fix{}{}ti", if signed { "" } else { "uns" }, mode(self.ty(value))),
                Type::I128,
                &[value],
            )?,
        };
        self.resized(whole, bits, signed)
    }

    /// Shifts the significand of the same number as an `fp128`.
    fn float_to_huge(&mut self, value: Value, ty: Type) -> Result<Value> {
        let bits = self.as_format(value, QUAD).and_then(|quad| self.bits_of(quad))?;
        let width = ty.int_bits().unwrap_or(0);
        let fraction = self.binary_with(And, bits, power_of_two(QUAD_FRACTION_BITS) - 1)?;
        let significand = self.binary_with(Or, fraction, power_of_two(QUAD_FRACTION_BITS))?;
        let exponent =
            self.binary_with(LShr, bits, QUAD_FRACTION_BITS).and_then(|top| self.binary_with(And, top, 0x7FFF))?;
        let (significand, exponent) = (self.resized(significand, width, false)?, self.resized(exponent, width, false)?);
        let whole = self.int(ty, (QUAD_BIAS + QUAD_FRACTION_BITS).into());
        let (up, down) = (self.saturating(Sub, false, exponent, whole)?, self.saturating(Sub, false, whole, exponent)?);
        let down = self.pick(IntPredicate::Ult, down, self.int(ty, 127))?;
        let magnitude = self.binary(Shl, significand, up).and_then(|raised| self.binary(LShr, raised, down))?;
        let (negated, is_negative) =
            (self.binary(Sub, self.int(ty, 0), magnitude)?, self.icmp_with(IntPredicate::Slt, bits, 0)?);
        self.choice(is_negative, negated, magnitude)
    }
}
