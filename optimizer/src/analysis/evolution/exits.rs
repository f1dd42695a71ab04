//! The exit that counts a loop's iterations, and what it proves about wrapping.

use ir_syntax::graph::Dominators;
use ir_syntax::ir::{Block, Function, IntPredicate, TypeTable};

use super::chains::{Evolutions, Limit, NoWrap};
use super::counters::Test;
use super::forms::Reading;
use super::sum::Sum;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::range::IntRange;

/// A branch that every iteration passes, and that leaves the loop when a counter reaches a bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CountingExit {
    pub(crate) block: Block,
    /// What holds while the loop goes on.
    pub(crate) stay: Test,
    /// The value of the branch's condition with which it goes on.
    pub(crate) stays_if: bool,
    /// The target with which it goes on.
    pub(crate) inside: Block,
    /// The block is the only latch, so the test is the last thing that an iteration does.
    pub(crate) is_at_bottom: bool,
}

/// What it takes to compute, before a loop, how often its test passes before it fails or its counter wraps.
#[derive(Clone, Debug)]
pub(crate) struct Count {
    pub(crate) stay: Test,
    pub(crate) first: Sum,
    pub(crate) bound: Sum,
    /// From `first` to `bound`, going the way of the step.
    pub(crate) distance: Sum,
    pub(crate) assumed: Vec<NoWrap>,
}

/// A loop's evolutions, with all that is known about their wrapping, and its counting exit.
pub(crate) fn analyze<'a>(
    function: &'a Function,
    types: &'a TypeTable,
    dominators: &Dominators,
    loops: &'a Loops,
    id: Loop,
) -> (Evolutions<'a>, Option<CountingExit>) {
    let mut evolutions = Evolutions::new(function, types, loops, id);
    let Some(exit) = counting_exit(&evolutions, dominators) else { return (evolutions, None) };
    let Some(limit) = exit.limit(&evolutions) else { return (evolutions, Some(exit)) };
    evolutions.add_limit(id, limit);
    let exit = exit_at(&evolutions, exit.block);
    (evolutions, exit)
}

/// The latch's if it has one, or else the first.
fn counting_exit(evolutions: &Evolutions, dominators: &Dominators) -> Option<CountingExit> {
    let (loops, id) = (evolutions.loops, evolutions.id);
    let lowest = loops.latches(id).iter().copied().reduce(|one, other| dominators.common(one, other))?;
    let always_passed = |&block: &Block| loops.innermost(block) == Some(id) && dominators.dominates(block, lowest);
    let blocks = loops.latches(id).iter().chain(loops.blocks(id)).copied();
    blocks.filter(always_passed).find_map(|block| exit_at(evolutions, block))
}

fn exit_at(evolutions: &Evolutions, block: Block) -> Option<CountingExit> {
    let Evolutions { function, loops, id, .. } = *evolutions;
    let (condition, yes, no) = function.conditional_branch(function.terminator(block)?)?;
    let stays_if = loops.contains(id, yes);
    if stays_if == loops.contains(id, no) {
        return None;
    }
    let test = evolutions.test(evolutions.inside(condition)?, true)?;
    let (stay, inside) = if stays_if { (test, yes) } else { (test.negated(), no) };
    let is_at_bottom = loops.latches(id) == [block];
    stay.approaches().then_some(CountingExit { block, stay, stays_if, inside, is_at_bottom })
}

impl CountingExit {
    /// Whether the counter cannot step over its bound and come round again, so that the test fails in the end.
    pub(crate) fn is_reached(&self) -> bool {
        let stay = self.stay;
        stay.counter.narrow.is_none() && (stay.is_strict() && stay.counter.step.abs() == 1 || !stay.may_wrap())
    }

    /// How often the test lets the loop go on, if that is a constant. Another exit may end the loop sooner.
    pub(crate) fn times_passed(&self, function: &Function) -> Option<i128> {
        let (stay, range, step) = (self.stay, self.stay.range(), self.stay.counter.step);
        let first = range.wrap(stay.counter.first.filter(|_| stay.counter.narrow.is_none())?);
        let distance = (range.wrap(function.signed_constant(stay.bound)?) - first) * step.signum();
        if stay.predicate == IntPredicate::Ne {
            let distance = range.wrap(distance);
            return (distance % step == 0).then(|| distance / step.abs());
        }
        let passes = ((distance - i128::from(stay.is_strict())).div_euclid(step.abs()) + 1).max(0);
        range.holds(first + passes * step).then_some(passes)
    }

    pub(crate) fn count(&self, evolutions: &Evolutions) -> Option<Count> {
        let stay = self.stay;
        let counter = evolutions.affine(stay.counter.value, Reading::Wrapping)?;
        let bound = evolutions.always_affine(stay.bound)?.first;
        let distance = bound.minus(&counter.first)?.scaled(stay.counter.step.signum())?.wrapped(stay.counter.bits);
        Some(Count { stay, first: counter.first, bound, distance, assumed: counter.assumed })
    }

    fn limit(&self, evolutions: &Evolutions) -> Option<Limit> {
        let stay = self.stay;
        let at_most = |passes: i128| Limit { span: passes.into(), stride: 1 };
        if let Some(passes) = self.times_passed(evolutions.function) {
            return Some(at_most(passes));
        }
        if stay.predicate != IntPredicate::Ne {
            return limit_by_bound(evolutions, stay, stay.predicate.is_signed());
        }
        let meets_bound = stay.counter.step.abs() == 1 && stay.counter.narrow.is_none();
        let by_bound = || [false, true].into_iter().find_map(|signed| limit_by_bound(evolutions, stay, signed));
        meets_bound.then(|| by_bound().unwrap_or_else(|| at_most((1 << stay.counter.bits) - 1)))
    }
}

/// An iteration runs only if the test passed in the one before.
fn limit_by_bound(evolutions: &Evolutions, stay: Test, signed: bool) -> Option<Limit> {
    let (reading, step, direction) = (Reading::exact(signed), stay.counter.step, stay.counter.step.signum());
    let counter = evolutions.affine(stay.counter.value, reading).filter(|it| it.step.as_constant() == Some(step))?;
    let bound = evolutions.affine(stay.bound, reading).filter(|it| it.assumed.is_empty())?.first;
    let distance = bound.minus(&counter.first)?.scaled(direction)?;
    if stay.predicate == IntPredicate::Ne && evolutions.extreme(&distance, -1)? < 0 {
        return None;
    }
    let overshoot = step.abs() - i128::from(stay.is_strict());
    for NoWrap { value, range, sum } in &counter.assumed {
        // It must move with the tested counter, and be inside at the start and one step past the last value that passes.
        let (first, own_step) = evolutions.split(sum)?;
        let lead = counter.first.distance_to(&first).filter(|_| own_step == counter.step)?;
        let is_phi = evolutions.function.phis(evolutions.loops.header(evolutions.id)).any(|phi| *value == phi.into());
        let type_end = IntRange { bits: stay.counter.bits, signed }.limit(step);
        let bound_end = evolutions.extreme(&bound, direction).unwrap_or(type_end);
        let bound_end = if step > 0 { bound_end.min(type_end) } else { bound_end.max(type_end) };
        let is_inside = is_phi || evolutions.is_within(&first, *range);
        if !is_inside || !range.holds(bound_end + direction * overshoot + lead) {
            return None;
        }
    }
    Some(Limit { span: distance.plus(&overshoot.into())?, stride: step.abs() })
}
