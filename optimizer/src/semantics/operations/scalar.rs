//! Which definition each instruction and intrinsic has, for those that work lane by lane.

use ir_syntax::ir::{CastOp, Flags, Op, Type};
use ir_syntax::meaning::{Extreme, FloatClasses, Intrinsic, Math, Order, Sign};

use super::float::{self, format_of};
use super::{integer, x86};
use crate::semantics::domain::{Count, Domain, FloatOp, Lane, Rounding};

/// What is done, apart from types and operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Instruction(Op),
    /// Its operands are the arguments.
    Intrinsic(Intrinsic),
}

/// An operation on one lane of each operand.
pub(crate) struct Step<'a, D: Domain> {
    pub(crate) operation: Operation,
    pub(crate) flags: Flags,
    /// The scalar types of the first operand and of the result.
    pub(crate) from: Type,
    pub(crate) to: Type,
    pub(crate) operands: &'a [&'a Lane<D>],
}

impl<D: Domain> Step<'_, D> {
    /// `None` if the operation has no definition here.
    pub(crate) fn run(&self, d: &mut D) -> Option<Lane<D>> {
        let mut result = match self.operation {
            Operation::Instruction(op) => self.instruction(d, op)?,
            Operation::Intrinsic(intrinsic) => self.intrinsic(d, intrinsic)?,
        };
        if self.flags.intersects(Flags::NNAN | Flags::NINF) {
            if self.from.is_float() {
                for operand in self.operands {
                    float::heed_flags(d, self.flags, format_of(self.from)?, &operand.bits, &mut result);
                }
            }
            if self.to.is_float() {
                float::heed_flags(d, self.flags, format_of(self.to)?, &result.bits.clone(), &mut result);
            }
        }
        Some(result)
    }

    fn float(&self, d: &mut D, op: FloatOp) -> Option<Lane<D>> {
        Some(float::apply(d, op, format_of(self.from)?, self.flags, self.operands))
    }

    fn instruction(&self, d: &mut D, op: Op) -> Option<Lane<D>> {
        Some(match (op, self.operands) {
            (Op::Binary(op), [_, _]) if op.is_float() => self.float(d, FloatOp::Binary(op))?,
            (Op::Binary(op), [left, right]) => integer::binary(d, op, self.flags, left, right),
            (Op::ICmp(test), [left, right]) => integer::compare(d, test, self.flags, left, right),
            (Op::FCmp(test), [_, _]) => self.float(d, FloatOp::Compare(test))?,
            (Op::FNeg, [value]) => float::negate(d, format_of(self.from)?, value),
            (Op::Cast(op), [source]) => self.cast(d, op, source)?,
            (Op::Freeze, [value]) => Lane { bits: d.freeze(value), poison: d.no_poison() },
            (Op::Select, [condition, yes, no]) => {
                let chosen = d.pick(&condition.bits, yes, no);
                d.derived(chosen.bits.clone(), &[condition, &chosen])
            }
            _ => return None,
        })
    }

    fn cast(&self, d: &mut D, op: CastOp, source: &Lane<D>) -> Option<Lane<D>> {
        use CastOp::*;
        let sign = if matches!(op, FpToSi | SiToFp) { Sign::Signed } else { Sign::Unsigned };
        let is_number = |ty: Type| ty.is_int() || format_of(ty).is_some();
        Some(match op {
            Trunc | ZExt | SExt => integer::resize(d, op, self.flags, source, self.to.int_bits()?),
            FpTrunc | FpExt => self.float(d, FloatOp::Convert(format_of(self.to)?))?,
            FpToUi | FpToSi => float::to_int(d, format_of(self.from)?, sign, source, self.to.int_bits()?),
            UiToFp | SiToFp => {
                let mut result = float::apply(d, FloatOp::FromInt(sign), format_of(self.to)?, self.flags, &[source]);
                integer::heed_nneg(d, self.flags, source, &mut result);
                result
            }
            Bitcast if self.from == self.to || is_number(self.from) && is_number(self.to) => source.clone(),
            PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast => {
                let bits = d.cast_pointer(op, &source.bits, self.from, self.to);
                d.derived(bits, &[source])
            }
            _ => return None,
        })
    }

    fn intrinsic(&self, d: &mut D, intrinsic: Intrinsic) -> Option<Lane<D>> {
        use Intrinsic::*;
        Some(match (intrinsic, self.operands) {
            (Expect | ExpectWithProbability, [value, ..]) => Lane::clone(value),
            (Abs, [value, flag]) => integer::absolute(d, value, flag),
            (Extreme(extreme), &[left, right]) => self.extreme(d, extreme, [left, right])?,
            (Compare(sign), [left, right]) => integer::order(d, sign, left, right, self.to.int_bits()?),
            (CountOnes, [value]) => integer::count(d, Count::Ones, value, None),
            (LeadingZeros, [value, flag @ ..]) => integer::count(d, Count::LeadingZeros, value, flag.first().copied()),
            (TrailingZeros, [value, flag @ ..]) => {
                integer::count(d, Count::TrailingZeros, value, flag.first().copied())
            }
            (ByteSwap | BitReverse, [value]) => {
                let bits = d.reverse(&value.bits, if intrinsic == ByteSwap { 8 } else { 1 });
                d.derived(bits, &[value])
            }
            (FunnelLeft | FunnelRight, &[high, low, by]) => {
                integer::funnel(d, intrinsic == FunnelLeft, [high, low, by])
            }
            (Saturating(sign, op), [left, right]) => integer::saturating(d, op, sign, left, right),

            (Average, [left, right]) => x86::average(d, left, right),
            (TimesSign, [value, model]) => x86::times_sign(d, value, model),

            (FloatAbs, [value]) => float::absolute(d, format_of(self.from)?, value),
            (CopySign, [magnitude, model]) => float::copy_sign(d, format_of(self.from)?, magnitude, model),
            (IsInClass, [value, mask]) => {
                let classes = FloatClasses::from_bits(d.known(&mask.bits)?.try_into().ok()?)?;
                let bits = float::is_in_class(d, format_of(self.from)?, &value.bits, classes);
                d.derived(bits, &[value])
            }
            (SaturatingToInt(sign), [_]) => self.float(d, FloatOp::ToInt(sign, self.to.int_bits()?))?,
            (MultiplyAdd, [_, _, _]) => self.float(d, FloatOp::MultiplyAdd { must_fuse: false })?,
            (Math(function), _) => self.float(d, exact_math(function)?)?,
            _ => return None,
        })
    }

    fn extreme(&self, d: &mut D, extreme: Extreme, [left, right]: [&Lane<D>; 2]) -> Option<Lane<D>> {
        let (Extreme::Min(order) | Extreme::Max(order)) = extreme;
        let is_min = extreme == Extreme::Min(order);
        Some(match order {
            Order::Integer(sign) => integer::extreme(d, is_min, sign, left, right),
            _ => float::extreme(d, is_min, order, format_of(self.from)?, [left, right]),
        })
    }
}

/// The functions whose result does not depend on a library.
fn exact_math(function: Math) -> Option<FloatOp> {
    Some(match function {
        Math::Fma => FloatOp::MultiplyAdd { must_fuse: true },
        Math::Floor => FloatOp::ToWhole(Rounding::Down),
        Math::Ceil => FloatOp::ToWhole(Rounding::Up),
        Math::Trunc => FloatOp::ToWhole(Rounding::TowardZero),
        Math::Round => FloatOp::ToWhole(Rounding::NearestAway),
        Math::RoundEven | Math::Rint | Math::NearbyInt => FloatOp::ToWhole(Rounding::NearestEven),
        _ => return None,
    })
}
