//! What a value may be made of: a constant, a number in a running program, or a term.
//!
//! `operations` says what each operation computes, when it is poison and when it is undefined, in the few primitives
//! of a [`Domain`]. It never asks whether a condition holds, so that the same words serve where that is not known.

use std::fmt;

use ir_syntax::ir::{BinaryOp, CastOp, Flags, FloatKind, FloatPredicate, IntPredicate, Type};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;
use smallvec::SmallVec;

/// One scalar of a value.
pub(crate) struct Lane<D: Domain> {
    /// Of no meaning where the lane is poison.
    pub(crate) bits: D::Bits,
    pub(crate) poison: D::Poison,
}

/// A value's scalars in order, however deep they lie in vectors, arrays and structs.
pub(crate) type Lanes<D> = SmallVec<[Lane<D>; 1]>;

impl<D: Domain> Clone for Lane<D> {
    fn clone(&self) -> Self {
        Self { bits: self.bits.clone(), poison: self.poison.clone() }
    }
}

/// Why an operation makes poison of operands that are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Overflow(Sign),
    OversizedShift,
    Inexact,
    SharedBits,
    Negative,
    SignsDiffer,
    ExcludedOperand,
    NotANumber,
    Infinite,
    OutOfRange,
    NoSuchLane,
}

impl Cause {
    #[rustfmt::skip]
    pub(crate) const ALL: [Self; 12] = [
        Self::Overflow(Sign::Signed), Self::Overflow(Sign::Unsigned), Self::OversizedShift, Self::Inexact, Self::SharedBits,
        Self::Negative, Self::SignsDiffer, Self::ExcludedOperand, Self::NotANumber, Self::Infinite, Self::OutOfRange,
        Self::NoSuchLane,
    ];
}

/// Why an operation's behaviour is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    ZeroDivisor,
    PoisonDivisor,
    QuotientOverflow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Count {
    Ones,
    LeadingZeros,
    TrailingZeros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounding {
    Down,
    Up,
    TowardZero,
    NearestAway,
    NearestEven,
}

/// An operation of IEEE 754, which rounds to nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatOp {
    Binary(BinaryOp),
    MultiplyAdd {
        must_fuse: bool,
    },
    ToWhole(Rounding),
    /// Gives one bit.
    Compare(FloatPredicate),
    Convert(FloatKind),
    /// Its operand is an integer.
    FromInt(Sign),
    /// Towards zero, and to the nearer limit of an integer of this width. A NaN gives 0.
    ToInt(Sign, u32),
    /// Gives one bit: whether `ToInt` meets neither a limit nor a NaN.
    FitsInt(Sign, u32),
    /// Any of the NaNs that an operation on these operands may give.
    SomeNan,
}

impl FloatOp {
    pub(crate) fn result_width(self, format: FloatKind) -> u32 {
        match self {
            Self::Compare(_) | Self::FitsInt(..) => 1,
            Self::ToInt(_, width) => width,
            Self::Convert(other) => other.bits(),
            _ => format.bits(),
        }
    }
}

/// A number in a definition. A domain of machine words need not make a `BigInt` of it.
pub(crate) trait Literal: Into<BigInt> {
    /// In two's complement.
    fn low_word(&self) -> u64;
}

macro_rules! literals {
    ($($ty:ty),*) => {$(
        impl Literal for $ty {
            fn low_word(&self) -> u64 {
                *self as u64
            }
        }
    )*};
}
literals!(i32, u32, usize);

impl Literal for BigInt {
    fn low_word(&self) -> u64 {
        let magnitude = self.iter_u64_digits().next().unwrap_or(0);
        if self.sign() == num_bigint::Sign::Minus { magnitude.wrapping_neg() } else { magnitude }
    }
}

/// A condition is [`Domain::Bits`] of width 1.
pub(crate) trait Domain: Sized {
    /// An integer, the encoding of a float, or a pointer. It knows its width.
    type Bits: Clone;
    /// Whether a lane is poison, and whatever the domain likes to keep about why.
    type Poison: Clone;

    /// The most scalars in one value.
    const MAX_LANES: usize;

    /// `value`, wrapped to the width.
    fn number(&mut self, width: u32, value: impl Literal) -> Self::Bits;
    fn width(&self, bits: &Self::Bits) -> u32;
    /// The number, if the domain happens to know it. It only ever saves work.
    fn known(&self, bits: &Self::Bits) -> Option<u64>;

    /// An integer operation that wraps. Where it would be poison or undefined, any result will do.
    fn compute(&mut self, op: BinaryOp, left: &Self::Bits, right: &Self::Bits) -> Self::Bits;
    fn compare(&mut self, test: IntPredicate, left: &Self::Bits, right: &Self::Bits) -> Self::Bits;
    /// Truncates, or extends as the sign says.
    fn resize(&mut self, bits: &Self::Bits, width: u32, sign: Sign) -> Self::Bits;
    fn count(&mut self, what: Count, bits: &Self::Bits) -> Self::Bits;
    /// Reverses the order of the groups of `unit` bits.
    fn reverse(&mut self, bits: &Self::Bits, unit: u32) -> Self::Bits;
    fn choose(&mut self, condition: &Self::Bits, yes: &Self::Bits, no: &Self::Bits) -> Self::Bits;
    /// The exact result is always right. `flags` say which others would be too.
    fn float(&mut self, op: FloatOp, format: FloatKind, flags: Flags, operands: &[&Self::Bits]) -> Self::Bits;
    /// A cast to or from a pointer, which rests on what the domain takes memory to be.
    fn cast_pointer(&mut self, op: CastOp, bits: &Self::Bits, from: Type, to: Type) -> Self::Bits;
    /// The lane's bits, with one fixed choice for any that are poison or `undef`.
    fn freeze(&mut self, lane: &Lane<Self>) -> Self::Bits;

    fn no_poison(&mut self) -> Self::Poison;
    fn poison_if(&mut self, condition: &Self::Bits, cause: Cause) -> Self::Poison;
    fn either_poison(&mut self, first: &Self::Poison, second: &Self::Poison) -> Self::Poison;
    fn choose_poison(&mut self, condition: &Self::Bits, yes: &Self::Poison, no: &Self::Poison) -> Self::Poison;
    fn is_poison(&mut self, poison: &Self::Poison) -> Self::Bits;
    fn undefined_if(&mut self, condition: &Self::Bits, fault: Fault);

    /// Whether a sum, a difference or a product does not fit. A domain may have a quicker way.
    fn overflows(&mut self, op: BinaryOp, sign: Sign, left: &Self::Bits, right: &Self::Bits) -> Self::Bits {
        self.overflows_when_widened(op, sign, left, right)
    }

    #[cold]
    fn overflows_when_widened(
        &mut self,
        op: BinaryOp,
        sign: Sign,
        left: &Self::Bits,
        right: &Self::Bits,
    ) -> Self::Bits {
        let width = self.width(left);
        let wide = if op == BinaryOp::Mul { 2 * width } else { width + 1 };
        let (left, right) = (self.resize(left, wide, sign), self.resize(right, wide, sign));
        let exact = self.compute(op, &left, &right);
        self.is_lost(&exact, width, sign)
    }

    /// Whether truncating to this width changes the number.
    #[inline(always)]
    fn is_lost(&mut self, bits: &Self::Bits, width: u32, sign: Sign) -> Self::Bits {
        let low = self.resize(bits, width, sign);
        let back = self.resize(&low, self.width(bits), sign);
        self.compare(IntPredicate::Ne, &back, bits)
    }

    /// A number as wide as `model`.
    #[inline(always)]
    fn like(&mut self, model: &Self::Bits, value: impl Literal) -> Self::Bits {
        self.number(self.width(model), value)
    }

    #[inline(always)]
    fn compare_with(&mut self, test: IntPredicate, bits: &Self::Bits, value: impl Literal) -> Self::Bits {
        let other = self.like(bits, value);
        self.compare(test, bits, &other)
    }

    #[inline(always)]
    fn compute_with(&mut self, op: BinaryOp, bits: &Self::Bits, value: impl Literal) -> Self::Bits {
        let other = self.like(bits, value);
        self.compute(op, bits, &other)
    }

    /// A result that is poison if any of its operands is.
    #[inline(always)]
    fn derived(&mut self, bits: Self::Bits, operands: &[&Lane<Self>]) -> Lane<Self> {
        let none = self.no_poison();
        Lane { bits, poison: operands.iter().fold(none, |all, lane| self.either_poison(&all, &lane.poison)) }
    }

    /// Makes the lane poison where the condition holds, too.
    #[inline(always)]
    fn spoil(&mut self, lane: &mut Lane<Self>, condition: &Self::Bits, cause: Cause) {
        let new = self.poison_if(condition, cause);
        lane.poison = self.either_poison(&lane.poison, &new);
    }

    /// One of two lanes. The other's poison does no harm.
    #[inline(always)]
    fn pick(&mut self, condition: &Self::Bits, yes: &Lane<Self>, no: &Lane<Self>) -> Lane<Self> {
        let bits = self.choose(condition, &yes.bits, &no.bits);
        Lane { bits, poison: self.choose_poison(condition, &yes.poison, &no.poison) }
    }
}

/// A clause to follow "because".
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Overflow(Sign::Signed) => "it overflows, and is `nsw`",
            Self::Overflow(Sign::Unsigned) => "it overflows, and is `nuw`",
            Self::OversizedShift => "it shifts by its width or more",
            Self::Inexact => "it leaves a remainder, and is `exact`",
            Self::SharedBits => "its operands share a bit, and it is `disjoint`",
            Self::Negative => "its operand is negative, and it is `nneg`",
            Self::SignsDiffer => "the signs differ, and it is `samesign`",
            Self::ExcludedOperand => "its last argument excludes this operand",
            Self::NotANumber => "it meets a NaN, and is `nnan`",
            Self::Infinite => "it meets an infinity, and is `ninf`",
            Self::OutOfRange => "the number does not fit",
            Self::NoSuchLane => "the vector has no such lane",
        })
    }
}
