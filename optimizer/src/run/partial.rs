//! Integers of which some bits are uninitialized, and which bits of a result those can change.
//!
//! A bit that counts as unset by mistake could raise a false alarm, so these rules are exact where programs rely on it.

use ir_syntax::ir::{BinaryOp, IntPredicate};
use ir_syntax::meaning::Sign;
use num_bigint::BigInt;

use crate::semantics::number::Number;

#[derive(Clone)]
pub(super) struct Partial {
    /// With 0 for each unset bit.
    pub(super) value: Number,
    pub(super) unset: Number,
}

fn constant(like: &Number, value: impl Into<BigInt>) -> Number {
    Number::new(like.width, value.into())
}

fn not(number: &Number) -> Number {
    number.compute(BinaryOp::Xor, &constant(number, -1))
}

fn and(one: &Number, other: &Number) -> Number {
    one.compute(BinaryOp::And, other)
}

fn or(one: &Number, other: &Number) -> Number {
    one.compute(BinaryOp::Or, other)
}

/// Every bit up to the highest that is set.
fn filled_down(number: &Number) -> Number {
    constant(number, (BigInt::from(1) << number.read(Sign::Unsigned).bits()) - 1)
}

impl Partial {
    pub(super) fn new(value: &Number, unset: Number) -> Self {
        Self { value: and(value, &not(&unset)), unset }
    }

    pub(super) fn exact(value: Number) -> Self {
        Self { unset: constant(&value, 0), value }
    }

    pub(super) fn unknown(width: u32) -> Self {
        Self { value: Number::new(width, 0.into()), unset: Number::new(width, (-1).into()) }
    }

    pub(super) fn is_exact(&self) -> bool {
        self.unset.is_zero()
    }

    fn most(&self) -> Number {
        or(&self.value, &self.unset)
    }

    /// The least and the greatest that it may be.
    fn limits(&self, is_signed: bool) -> [Number; 2] {
        let open_sign = and(&self.unset, &constant(&self.unset, BigInt::from(is_signed) << (self.unset.width - 1)));
        [or(&self.value, &open_sign), and(&self.most(), &not(&open_sign))]
    }

    pub(super) fn compute(&self, op: BinaryOp, other: &Self) -> Self {
        use BinaryOp::*;
        let value = self.value.compute(op, &other.value);
        if self.is_exact() && other.is_exact() {
            return Self::exact(value);
        }
        let either = or(&self.unset, &other.unset);
        let carried = |low: Number, high: Number| or(&either, &low.compute(Xor, &high));
        let low_zeros = |it: &Self| it.most().read(Sign::Unsigned).trailing_zeros().unwrap_or(value.width.into());
        let unset = match op {
            And => and(&either, &and(&self.most(), &other.most())),
            Or => and(&either, &not(&value)),
            Xor => either,
            Add => carried(value.clone(), self.most().compute(Add, &other.most())),
            Sub => carried(self.value.compute(Sub, &other.most()), self.most().compute(Sub, &other.value)),
            Mul => {
                let first = |it: &Self, by| it.unset.read(Sign::Unsigned).trailing_zeros().map(|at| at + low_zeros(by));
                let first = first(self, other).into_iter().chain(first(other, self)).min().unwrap_or(0);
                constant(&value, BigInt::from(-1) << first)
            }
            Shl | LShr | AShr if other.is_exact() => self.unset.compute(op, &other.value),
            UDiv if other.is_exact() => filled_down(&value.compute(Xor, &self.most().compute(UDiv, &other.value))),
            URem if other.is_exact() => filled_down(&other.value.compute(Sub, &constant(&value, 1))),
            _ => constant(&value, -1),
        };
        Self::new(&value, unset)
    }

    /// `None` if the unset bits decide.
    pub(super) fn compare(&self, test: IntPredicate, other: &Self) -> Option<bool> {
        if matches!(test, IntPredicate::Eq | IntPredicate::Ne) {
            let difference = self.compute(BinaryOp::Xor, other);
            let is_sure = difference.is_exact() || !difference.value.is_zero();
            return is_sure.then(|| difference.value.is_zero() == (test == IntPredicate::Eq));
        }
        let ([least, most], [other_least, other_most]) =
            (self.limits(test.is_signed()), other.limits(test.is_signed()));
        Some(least.compare(test, &other_most)).filter(|&holds| holds == most.compare(test, &other_least))
    }

    pub(super) fn resize(&self, width: u32, sign: Sign) -> Self {
        Self { value: Number::new(width, self.value.read(sign)), unset: Number::new(width, self.unset.read(sign)) }
    }

    /// One of the two, and nobody knows which.
    pub(super) fn either(&self, other: &Self) -> Self {
        Self::new(&self.value, or(&or(&self.unset, &other.unset), &self.value.compute(BinaryOp::Xor, &other.value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: u32 = 3;

    /// Each partial number, with all that it may be.
    fn all() -> Vec<(Partial, Vec<Number>)> {
        let number = |value: u8| Number::new(WIDTH, value.into());
        let pairs = (0..8).flat_map(|value| (0..8).map(move |unset| (value, unset))).filter(|(a, b)| a & b == 0);
        let choices = |value: u8, unset: u8| (0..8).filter(|it| it & !unset == value).map(number).collect();
        pairs.map(|(value, unset)| (Partial::new(&number(value), number(unset)), choices(value, unset))).collect()
    }

    #[test]
    fn a_bit_that_counts_as_set_has_that_value_whatever_the_others_are() {
        use BinaryOp::*;
        for ((left, lefts), (right, rights)) in all().iter().flat_map(|a| all().into_iter().map(move |b| (a, b))) {
            let pairs = || lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b)));
            for op in [Add, Sub, Mul, UDiv, URem, SDiv, Shl, LShr, AShr, And, Or, Xor] {
                let result = left.compute(op, &right);
                assert!(pairs().all(|(a, b)| and(&a.compute(op, b), &not(&result.unset)) == result.value), "{op:?}");
            }
            for &test in IntPredicate::ALL {
                let first = lefts[0].compare(test, &rights[0]);
                let is_sure = pairs().all(|(a, b)| a.compare(test, b) == first);
                assert_eq!(left.compare(test, &right), is_sure.then_some(first), "{test:?}");
            }
        }
    }
}
