//! A *counter* is a value whose evolution has a constant step.

use ir_syntax::ir::{Flags, Inst, IntPredicate, Op, Value};

use super::chains::{Evolutions, NoWrap};
use super::forms::Reading;
use super::sum::{Atom, Sum};
use crate::analysis::range::IntRange;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub(crate) value: Value,
    /// The width of its arithmetic: at most 64.
    pub(crate) bits: u32,
    /// Never 0. In bytes for a pointer.
    pub(crate) step: i128,
    /// `NSW` or `NUW`: read as signed or unsigned, it is `first + iteration * step` exactly, or else poison.
    pub(crate) no_wrap: Flags,
    /// Its first value, up to a multiple of `2^bits`, if that is a constant.
    pub(crate) first: Option<i128>,
    /// A header phi, and the constant that it adds to that, casts aside.
    pub(crate) offset: Option<(Inst, i128)>,
    /// If it extends a counter that may wrap, it keeps to its step only until then.
    pub(crate) narrow: Option<Narrow>,
}

/// A counter that may wrap, under a `sext` or a `zext`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Narrow {
    pub(crate) value: Value,
    pub(crate) range: IntRange,
    pub(crate) step: i128,
}

/// A value that is `first + iteration × step`, where both are invariant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Affine {
    pub(crate) first: Sum,
    pub(crate) step: Sum,
    pub(crate) assumed: Vec<NoWrap>,
}

/// `counter predicate bound`, where the bound is invariant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub(crate) compare: Inst,
    pub(crate) counter: Counter,
    pub(crate) predicate: IntPredicate,
    pub(crate) bound: Value,
}

impl Test {
    pub(crate) fn negated(self) -> Self {
        Self { predicate: self.predicate.negated(), ..self }
    }

    pub(crate) fn range(self) -> IntRange {
        IntRange { bits: self.counter.bits, signed: self.predicate.is_signed() }
    }

    /// Whether it holds until the counter reaches the bound, as `i < n` does for a rising `i`, or `i != n`.
    pub(crate) fn approaches(self) -> bool {
        use IntPredicate::*;
        match self.predicate {
            Ne => true,
            Eq => false,
            Ult | Ule | Slt | Sle => self.counter.step > 0,
            Ugt | Uge | Sgt | Sge => self.counter.step < 0,
        }
    }

    /// Whether it fails at the bound itself.
    pub(crate) fn is_strict(self) -> bool {
        use IntPredicate::*;
        matches!(self.predicate, Ne | Ult | Ugt | Slt | Sgt)
    }

    /// Whether the counter may come round again in the reading that this test takes.
    pub(crate) fn may_wrap(self) -> bool {
        let enough = if self.predicate.is_equality() { Flags::NO_WRAP } else { self.range().flag() };
        !self.counter.no_wrap.intersects(enough)
    }
}

impl Evolutions<'_> {
    /// A sum as its first value and its step.
    pub(crate) fn split(&self, sum: &Sum) -> Option<(Sum, Sum)> {
        let is_invariant = |part: &Sum| part.atoms().all(|atom| atom.value().is_some());
        sum.split(Atom::Iteration(self.id)).filter(|(first, step)| is_invariant(first) && is_invariant(step))
    }

    pub(crate) fn affine(&self, value: Value, reading: Reading) -> Option<Affine> {
        let evolution = self.of(value, reading)?;
        let (first, step) = self.split(&evolution.sum)?;
        Some(Affine { first, step, assumed: evolution.assumed })
    }

    /// In the wrapping reading, and on no condition.
    pub(crate) fn always_affine(&self, value: Value) -> Option<Affine> {
        self.affine(value, Reading::Wrapping).filter(|it| it.assumed.is_empty())
    }

    /// The header phis that are counters, in text order.
    pub(crate) fn counter_phis(&self) -> impl Iterator<Item = (Inst, Counter)> + '_ {
        let phis = self.function.phis(self.loops.header(self.id));
        phis.filter_map(|phi| Some((phi, self.counter(phi.into(), false)?)))
    }

    /// The compare as a test of a counter. `always_branched` says that no iteration ends without branching on it, so
    /// that its first value is not poison. Otherwise `add nsw %i, 5` may start beyond the type and come back into it.
    pub(crate) fn test(&self, compare: Inst, always_branched: bool) -> Option<Test> {
        let (Op::ICmp(predicate), &[left, right]) = (self.function.op(compare), self.function.operands(compare)) else {
            return None;
        };
        let (value, predicate, bound) =
            if self.is_invariant(right) { (left, predicate, right) } else { (right, predicate.swapped(), left) };
        let counter = self.is_invariant(bound).then(|| self.counter(value, always_branched))??;
        Some(Test { compare, counter, predicate, bound })
    }

    pub(crate) fn counter(&self, value: Value, first_is_defined: bool) -> Option<Counter> {
        let bits = self.forms.bits(value).filter(|&bits| bits > 1)?;
        let Affine { first, step, assumed } = self.affine(value, Reading::Wrapping)?;
        let step = step.as_constant().filter(|&step| step != 0)?;
        let narrow = match assumed[..] {
            [] => None,
            [NoWrap { value, range, ref sum }] => {
                Some(Narrow { value, range, step: self.split(sum)?.1.as_constant().filter(|&step| step != 0)? })
            }
            _ => return None,
        };
        let ranges = [true, false].map(|signed| IntRange { bits, signed }).into_iter();
        let exact = ranges.filter(|&range| narrow.is_none() && self.stays_in(value, range, step, first_is_defined));
        let no_wrap = exact.map(IntRange::flag).collect();
        Some(Counter { value, bits, step, no_wrap, first: first.as_constant(), offset: self.offset(value), narrow })
    }

    fn stays_in(&self, value: Value, range: IntRange, step: i128, first_is_defined: bool) -> bool {
        let reading = Reading::exact(range.signed);
        let Some(exact) = self.affine(value, reading) else { return false };
        // A sum that overflows in the direction of the step never comes back.
        let is_not_behind = |sum: &Sum| {
            let end = self.extreme(sum, -step.signum());
            end.is_some_and(|end| if step > 0 { end >= range.min() } else { end <= range.max() })
        };
        exact.assumed.is_empty()
            && exact.step.as_constant() == Some(step)
            && (first_is_defined
                || is_not_behind(&exact.first)
                || self.forms.of(value, reading).is_some_and(|form| is_not_behind(&form)))
    }

    fn offset(&self, value: Value) -> Option<(Inst, i128)> {
        let form = self.forms.of(value, Reading::Wrapping)?;
        let phi = form.lone_atom()?.value()?.inst()?;
        (self.function.op(phi) == Op::Phi).then_some((phi, form.constant))
    }
}
