//! The domain of constants. What it cannot be sure of is unknown, and so is what depends on that.

use ir_syntax::ir::{BinaryOp, CastOp, Const, ConstantKind, Context, Flags, FloatKind, IntPredicate, Type};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;

use crate::semantics::domain::{Cause, Count, Domain, Fault, FloatOp, Lane, Literal};
use crate::semantics::number::Number;
use crate::semantics::soft_float;

/// A wider constant is no improvement on its instruction, and is slow to compute with.
pub(super) const MAX_WIDTH: u32 = 1 << 14;
/// Only `null` is ever a known pointer, so any width will do, and none rests on the data layout.
const POINTER_WIDTH: u32 = 64;

#[derive(Clone)]
pub(super) enum Bits {
    Known(Number),
    /// An address, an expression or `undef`. It can be moved, but not computed with.
    Written(Const, u32),
    Unknown(u32),
}

/// A lane that may be poison counts as not: any value refines poison.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Poison {
    NotKnown,
    Written,
    Made(Cause),
}

pub(super) struct Constants<'a> {
    pub(super) context: &'a Context,
    pub(super) floats: Floats,
    /// Whether the behaviour is sure to be undefined.
    pub(super) is_undefined: bool,
}

/// How a function's floats behave.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Floats {
    Standard,
    MayFlushDenormals,
    /// Rounding and exceptions may not be the default ones.
    Strict,
}

impl Bits {
    fn number(&self) -> Option<&Number> {
        if let Self::Known(number) = self { Some(number) } else { None }
    }

    fn truth(&self) -> Option<bool> {
        self.number().map(|number| !number.is_zero())
    }

    fn of(number: Option<Number>, width: u32) -> Self {
        number.map_or(Self::Unknown(width), Self::Known)
    }
}

fn width_of(ty: Type) -> u32 {
    ty.int_bits().or(ty.float_kind().map(FloatKind::bits)).unwrap_or(POINTER_WIDTH)
}

impl Constants<'_> {
    /// A scalar, or with `None` a value of which nothing is known. It is `None` itself if that is too wide.
    pub(super) fn lane(&self, ty: Type, constant: Option<Const>) -> Option<Lane<Self>> {
        let width = Some(width_of(ty)).filter(|&width| width <= MAX_WIDTH)?;
        let Some(constant) = constant else {
            return Some(Lane { bits: Bits::Unknown(width), poison: Poison::NotKnown });
        };
        let written = &self.context[constant];
        let number = match written.kind {
            ConstantKind::Poison => return Some(Lane { bits: Bits::Unknown(width), poison: Poison::Written }),
            ConstantKind::Float(bits) if soft_float::is_proper(ty.float_kind()?, bits) => Some(bits.into()),
            ConstantKind::Zero if ty == Type::PTR => Some(BigInt::ZERO),
            _ => written.as_big(),
        };
        let bits = number.map_or(Bits::Written(constant, width), |number| Bits::Known(Number::new(width, number)));
        Some(Lane { bits, poison: Poison::NotKnown })
    }

    pub(super) fn constant(&self, ty: Type, lane: &Lane<Self>) -> Option<Const> {
        match &lane.bits {
            _ if lane.poison != Poison::NotKnown => Some(self.context.poison(ty)),
            Bits::Known(number) if ty.is_int() => Some(self.context.big_int(ty, number.read(Sign::Signed))),
            Bits::Known(number) if ty.is_float() => {
                Some(self.context.constant(ty, ConstantKind::Float(number.small()?)))
            }
            Bits::Known(number) => number.is_zero().then(|| self.context.zero(ty)),
            &Bits::Written(constant, _) => Some(constant).filter(|&constant| self.context[constant].ty == ty),
            Bits::Unknown(_) => None,
        }
    }
}

impl Domain for Constants<'_> {
    type Bits = Bits;
    type Poison = Poison;

    const MAX_LANES: usize = 256;

    fn number(&mut self, width: u32, value: impl Literal) -> Bits {
        Bits::Known(Number::new(width, value.into()))
    }

    fn width(&self, bits: &Bits) -> u32 {
        match *bits {
            Bits::Known(Number { width, .. }) | Bits::Written(_, width) | Bits::Unknown(width) => width,
        }
    }

    fn known(&self, bits: &Bits) -> Option<u64> {
        bits.number()?.small()
    }

    fn compute(&mut self, op: BinaryOp, left: &Bits, right: &Bits) -> Bits {
        let decides = |number: &&Number| match op {
            BinaryOp::And | BinaryOp::Mul => number.is_zero(),
            BinaryOp::Or => number.is_all_ones(),
            _ => false,
        };
        let result = match (left.number(), right.number()) {
            (Some(left), Some(right)) => Some(left.compute(op, right)),
            (left, right) => left.or(right).filter(decides).cloned(),
        };
        Bits::of(result, self.width(left))
    }

    fn compare(&mut self, test: IntPredicate, left: &Bits, right: &Bits) -> Bits {
        let holds = left.number().zip(right.number()).map(|(left, right)| left.compare(test, right));
        Bits::of(holds.map(|holds| Number::new(1, holds.into())), 1)
    }

    fn resize(&mut self, bits: &Bits, width: u32, sign: Sign) -> Bits {
        Bits::of(bits.number().map(|number| Number::new(width, number.read(sign))), width)
    }

    fn count(&mut self, what: Count, bits: &Bits) -> Bits {
        Bits::of(bits.number().map(|number| number.count(what)), self.width(bits))
    }

    fn reverse(&mut self, bits: &Bits, unit: u32) -> Bits {
        Bits::of(bits.number().map(|number| number.reverse(unit)), self.width(bits))
    }

    fn choose(&mut self, condition: &Bits, yes: &Bits, no: &Bits) -> Bits {
        condition.truth().map_or(Bits::Unknown(self.width(yes)), |holds| if holds { yes } else { no }.clone())
    }

    fn float(&mut self, op: FloatOp, format: FloatKind, _: Flags, operands: &[&Bits]) -> Bits {
        let width = op.result_width(format);
        let numbers: Option<Vec<&Number>> = operands.iter().map(|operand| operand.number()).collect();
        let numbers = numbers.filter(|_| self.floats != Floats::Strict);
        let may_flush = self.floats == Floats::MayFlushDenormals;
        Bits::of(numbers.and_then(|numbers| soft_float::compute(op, format, &numbers, may_flush)), width)
    }

    fn cast_pointer(&mut self, op: CastOp, bits: &Bits, from: Type, to: Type) -> Bits {
        let is_null = bits.truth() == Some(false) && op != CastOp::AddrSpaceCast && [from, to].contains(&Type::PTR);
        Bits::of(is_null.then(|| Number::new(width_of(to), BigInt::ZERO)), width_of(to))
    }

    fn freeze(&mut self, lane: &Lane<Self>) -> Bits {
        let is_fixed = match lane.bits {
            Bits::Written(constant, _) => {
                !matches!(self.context[constant].kind, ConstantKind::Undef | ConstantKind::Expr(_))
            }
            _ => true,
        };
        if is_fixed && lane.poison == Poison::NotKnown {
            lane.bits.clone()
        } else {
            Bits::Unknown(self.width(&lane.bits))
        }
    }

    fn no_poison(&mut self) -> Poison {
        Poison::NotKnown
    }

    fn poison_if(&mut self, condition: &Bits, cause: Cause) -> Poison {
        if condition.truth() == Some(true) { Poison::Made(cause) } else { Poison::NotKnown }
    }

    fn either_poison(&mut self, first: &Poison, second: &Poison) -> Poison {
        if *first == Poison::NotKnown { *second } else { *first }
    }

    fn choose_poison(&mut self, condition: &Bits, yes: &Poison, no: &Poison) -> Poison {
        condition.truth().map_or(Poison::NotKnown, |holds| if holds { *yes } else { *no })
    }

    fn is_poison(&mut self, poison: &Poison) -> Bits {
        self.number(1, i32::from(*poison != Poison::NotKnown))
    }

    fn undefined_if(&mut self, condition: &Bits, _: Fault) {
        self.is_undefined |= condition.truth() == Some(true);
    }
}
