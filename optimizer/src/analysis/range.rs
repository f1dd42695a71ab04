//! The values that an integer of up to 64 bits may have, as one interval for each of its two readings.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, IntPredicate};

use super::known_bits::KnownBits;

/// The numbers that an integer type holds, in one of its two readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IntRange {
    pub(crate) bits: u32,
    pub(crate) signed: bool,
}

impl IntRange {
    pub(crate) fn min(self) -> i128 {
        if self.signed { -1 << (self.bits - 1) } else { 0 }
    }

    pub(crate) fn max(self) -> i128 {
        self.min() + (1 << self.bits) - 1
    }

    /// The end that a counter with this step moves towards.
    pub(crate) fn limit(self, step: i128) -> i128 {
        if step > 0 { self.max() } else { self.min() }
    }

    pub(crate) fn wrap(self, number: i128) -> i128 {
        (number.wrapping_sub(self.min()) & ((1 << self.bits) - 1)) + self.min()
    }

    pub(crate) fn holds(self, number: i128) -> bool {
        (self.min()..=self.max()).contains(&number)
    }

    /// The flag that promises to stay in this range.
    pub(crate) fn flag(self) -> Flags {
        if self.signed { Flags::NSW } else { Flags::NUW }
    }
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

impl Interval {
    fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    fn of_type(reading: IntRange) -> Self {
        Self::new(reading.min(), reading.max())
    }

    /// `None` if it is empty.
    fn meet(self, other: Self) -> Option<Self> {
        Some(Self::new(self.low.max(other.low), self.high.min(other.high))).filter(|it| it.low <= it.high)
    }

    fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// Where its numbers are after wrapping into a type.
    fn wrapped(self, reading: IntRange) -> Self {
        let moved = Self::new(reading.wrap(self.low), reading.wrap(self.high));
        let is_unbroken = self.high.checked_sub(self.low) == Some(moved.high - moved.low);
        if is_unbroken { moved } else { Self::of_type(reading) }
    }

    /// Of an operation that has its extremes at the ends.
    pub(super) fn corners(self, other: Self, apply: impl Fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let corner = |left, right| apply(left, right).map(|result| Self::new(result, result));
        let side = |left| Some(corner(left, other.low)?.join(corner(left, other.high)?));
        Some(side(self.low)?.join(side(self.high)?))
    }
}

/// It is never empty: where facts contradict each other the code is dead, and any range is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) bits: u32,
    pub(crate) signed: Interval,
    pub(crate) unsigned: Interval,
}

impl Range {
    pub(crate) fn full(bits: u32) -> Self {
        let [signed, unsigned] = [true, false].map(|signed| Interval::of_type(IntRange { bits, signed }));
        Self { bits, signed, unsigned }
    }

    /// The numbers from `low` to `high`, wrapped into the type.
    pub(crate) fn between(bits: u32, low: i128, high: i128) -> Self {
        let [signed, unsigned] =
            [true, false].map(|signed| Interval::new(low, high).wrapped(IntRange { bits, signed }));
        Self { bits, signed, unsigned }
    }

    pub(crate) fn of_bits(known: KnownBits) -> Self {
        Self::between(known.bits, known.ones.into(), known.possible.into())
    }

    pub(crate) fn constant(self) -> Option<i128> {
        (self.signed.low == self.signed.high).then_some(self.signed.low)
    }

    pub(crate) fn is_non_negative(self) -> bool {
        self.signed.low >= 0
    }

    pub(crate) fn read(self, signed: bool) -> Interval {
        if signed { self.signed } else { self.unsigned }
    }

    pub(crate) fn meet(self, other: Self) -> Self {
        let plain = |one: Self, other: Self| {
            let (signed, unsigned) = one.signed.meet(other.signed).zip(one.unsigned.meet(other.unsigned))?;
            Some(Self { bits: one.bits, signed, unsigned })
        };
        // Each reading may narrow the other.
        let both = || {
            let met = plain(self, other)?;
            let met = plain(met, Self::between(self.bits, met.signed.low, met.signed.high))?;
            plain(met, Self::between(self.bits, met.unsigned.low, met.unsigned.high))
        };
        both().unwrap_or(self)
    }

    pub(crate) fn join(self, other: Self) -> Self {
        Self { bits: self.bits, signed: self.signed.join(other.signed), unsigned: self.unsigned.join(other.unsigned) }
    }

    /// The result of comparing any two of their values, if it is always the same.
    pub(crate) fn compare(self, test: IntPredicate, other: Self) -> Option<bool> {
        use IntPredicate::*;
        let always = |test: IntPredicate| {
            let (left, right) = (self.read(test.is_signed()), other.read(test.is_signed()));
            match test {
                Eq => self.constant().is_some() && self.constant() == other.constant(),
                Ne => left.meet(right).and(self.signed.meet(other.signed)).is_none(),
                Ult | Slt => left.high < right.low,
                Ule | Sle => left.high <= right.low,
                Ugt | Sgt => left.low > right.high,
                Uge | Sge => left.low >= right.high,
            }
        };
        if always(test) { Some(true) } else { always(test.negated()).then_some(false) }
    }

    /// What is left of it where the comparison with some value of `other` holds.
    pub(crate) fn given(self, test: IntPredicate, other: Self) -> Self {
        use IntPredicate::*;
        let within =
            |this: Self, low, high| if low <= high { this.meet(Self::between(self.bits, low, high)) } else { this };
        let (own, bound) = (self.read(test.is_signed()), other.read(test.is_signed()));
        match test {
            Eq => self.meet(other),
            Ne if other.constant().is_none() => self,
            Ne => [true, false].into_iter().fold(self, |this, signed| {
                let (own, number) = (this.read(signed), other.read(signed).low);
                within(this, own.low + i128::from(own.low == number), own.high - i128::from(own.high == number))
            }),
            Ult | Slt => within(self, own.low, own.high.min(bound.high - 1)),
            Ule | Sle => within(self, own.low, own.high.min(bound.high)),
            Ugt | Sgt => within(self, own.low.max(bound.low + 1), own.high),
            Uge | Sge => within(self, own.low.max(bound.low), own.high),
        }
    }

    pub(crate) fn cast(self, op: CastOp, bits: u32) -> Self {
        let read = |signed| Self::between(bits, self.read(signed).low, self.read(signed).high);
        match op {
            CastOp::SExt => read(true),
            CastOp::ZExt => read(false),
            CastOp::Trunc => read(true).meet(read(false)),
            _ => Self::full(bits),
        }
    }

    /// Of the results that are not poison.
    pub(crate) fn binary(self, op: BinaryOp, flags: Flags, other: Self) -> Self {
        let mut range = Self::full(self.bits);
        for signed in [true, false] {
            let reading = IntRange { bits: self.bits, signed };
            let Some(mut result) = self.exact(op, other, signed) else { continue };
            if flags.contains(reading.flag()) {
                let Some(inside) = result.meet(Interval::of_type(reading)) else {
                    // Every result is poison. The nearest number keeps narrower operands from giving a wider range.
                    let nearest = result.low.clamp(reading.min(), reading.max());
                    return Self::between(self.bits, nearest, nearest);
                };
                result = inside;
            }
            range = range.meet(Self::between(self.bits, result.low, result.high));
        }
        range
    }

    /// Whether the operation never wraps in that reading.
    pub(crate) fn fits(self, op: BinaryOp, other: Self, signed: bool) -> bool {
        let reading = IntRange { bits: self.bits, signed };
        self.exact(op, other, signed).is_some_and(|exact| reading.holds(exact.low) && reading.holds(exact.high))
    }

    /// The results before wrapping.
    fn exact(self, op: BinaryOp, other: Self, signed: bool) -> Option<Interval> {
        use BinaryOp::*;
        let (left, right) = (self.read(signed), other.read(signed));
        let distance = || other.unsigned.meet(Interval::new(0, i128::from(self.bits) - 1));
        let mask = || (1 << (128 - left.high.max(right.high).leading_zeros())) - 1;
        match (op, signed) {
            (Add, _) => Some(Interval::new(left.low + right.low, left.high + right.high)),
            (Sub, _) => Some(Interval::new(left.low - right.high, left.high - right.low)),
            (Mul, _) => left.corners(right, i128::checked_mul),
            (Shl, _) => left.corners(distance()?, |number, by| number.checked_mul(1 << by)),
            (LShr, false) | (AShr, true) => left.corners(distance()?, |number, by| Some(number >> by)),
            (UDiv, false) => left.corners(Interval::new(right.low.max(1), right.high.max(1)), i128::checked_div),
            (SDiv, true) if right.low > 0 => left.corners(right, i128::checked_div),
            (URem, false) | (SRem, true) => {
                let most = (right.high.max(-right.low) - 1).max(0);
                Some(Interval::new(left.low.clamp(-most, 0), left.high.clamp(0, most)))
            }
            (And, false) => Some(Interval::new(0, left.high.min(right.high))),
            (Or, false) => Some(Interval::new(left.low.max(right.low), mask())),
            (Xor, false) => Some(Interval::new(0, mask())),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use ir_syntax::ir::{Context, Op, Type};

    use super::*;
    use crate::semantics::fold::integers;

    const BITS: u32 = 3;

    /// Every run of numbers, wrapping ones too.
    fn runs() -> impl Iterator<Item = (Range, std::ops::RangeInclusive<i128>)> {
        (0..8).flat_map(|low| (low..low + 8).map(move |high| (Range::between(BITS, low, high), low..=high)))
    }

    fn has(range: Range, number: i128) -> bool {
        range.compare(IntPredicate::Eq, Range::between(BITS, number, number)) != Some(false)
    }

    #[test]
    fn no_result_is_left_out() {
        let context = Context::default();
        let table = |op: Op| -> Vec<Option<i128>> {
            let fold = |a, b| integers(&context, op, Type::int(BITS), &[a, b].map(|n| context.int(Type::int(BITS), n)));
            (0..64).map(|pair| context[fold(pair / 8, pair % 8)?].as_signed()).collect()
        };
        let arithmetic = BinaryOp::ALL.iter().filter(|op| !op.is_float()).map(|&op| Op::Binary(op));
        for op in arithmetic.chain(IntPredicate::ALL.iter().map(|&test| Op::ICmp(test))) {
            let results = table(op);
            for ((left, lefts), (right, rights)) in
                runs().flat_map(|left| runs().map(move |right| (left.clone(), right)))
            {
                let pairs = lefts.flat_map(|a| rights.clone().map(move |b| (a, b)));
                let mut all = pairs.filter_map(|(a, b)| Some((a, results[(a % 8 * 8 + b % 8) as usize]?)));
                let is_right = match op {
                    Op::ICmp(test) => {
                        let (verdict, rest) = (left.compare(test, right), left.given(test, right));
                        all.all(|(a, holds)| verdict != Some(holds == 0) && (holds == 0 || has(rest, a)))
                    }
                    Op::Binary(op) => {
                        let range = left.binary(op, Flags::empty(), right);
                        all.all(|(_, result)| has(range, result))
                    }
                    _ => unreachable!(),
                };
                assert!(is_right, "{op:?} on {left:?} and {right:?}");
            }
        }
    }
}
