//! The exit that counts a loop's iterations, and what it proves.

use ir_syntax::graph::Dominators;
use ir_syntax::ir::{Block, Flags, Function, IntPredicate, TypeTable};

use super::induction::{Induction, IntRange, Test};
use super::loops::{Loop, Loops};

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

/// A loop's counters, with all that is known about their wrapping, and its counting exit.
pub(crate) fn analyze<'a>(
    function: &'a Function,
    types: &'a TypeTable,
    dominators: &Dominators,
    loops: &'a Loops,
    id: Loop,
) -> (Induction<'a>, Option<CountingExit>) {
    let mut induction = Induction::new(function, types, loops, id);
    let Some(exit) = counting_exit(&induction, dominators) else { return (induction, None) };
    if let Some(flag) = bound_keeps_in_range(&induction, exit.stay) {
        induction.add_no_wrap(exit.stay.counter.phi, flag);
    }
    if let Some(steps) = exit.times_passed(function) {
        for counter in induction.phis().collect::<Vec<_>>() {
            for range in [true, false].map(|signed| IntRange { bits: counter.bits, signed }) {
                let last = counter.first.and_then(|first| range.wrap(first).checked_add(steps * counter.step));
                if last.is_some_and(|last| range.holds(last)) {
                    induction.add_no_wrap(counter.phi, range.flag());
                }
            }
        }
    }
    let exit = exit_at(&induction, exit.block);
    (induction, exit)
}

/// The latch's if it has one, or else the first.
fn counting_exit(induction: &Induction, dominators: &Dominators) -> Option<CountingExit> {
    let (loops, id) = (induction.loops, induction.id);
    let lowest = loops.latches(id).iter().copied().reduce(|one, other| dominators.common(one, other))?;
    let always_passed = |&block: &Block| loops.innermost(block) == Some(id) && dominators.dominates(block, lowest);
    let blocks = loops.latches(id).iter().chain(loops.blocks(id)).copied();
    blocks.filter(always_passed).find_map(|block| exit_at(induction, block))
}

fn exit_at(induction: &Induction, block: Block) -> Option<CountingExit> {
    let Induction { function, loops, id, .. } = *induction;
    let (condition, yes, no) = function.conditional_branch(function.terminator(block)?)?;
    let stays_if = loops.contains(id, yes);
    if stays_if == loops.contains(id, no) {
        return None;
    }
    let test = induction.test(induction.inside(condition)?, true)?;
    let (stay, inside) = if stays_if { (test, yes) } else { (test.negated(), no) };
    let is_at_bottom = loops.latches(id) == [block];
    stay.approaches().then_some(CountingExit { block, stay, stays_if, inside, is_at_bottom })
}

/// The flag that the tested phi deserves because the loop ends before it can wrap.
fn bound_keeps_in_range(induction: &Induction, stay: Test) -> Option<Flags> {
    let (counter, range, function) = (stay.counter, stay.range(), induction.function);
    let (start, step) = (induction.start(counter.phi).and_then(|start| function.signed_constant(start)), counter.step);
    let is_phi = counter.value == counter.phi.into();
    if !is_phi && !induction.incoming(counter.phi, true).all(|next| next == counter.value) {
        return None;
    }
    if stay.predicate == IntPredicate::Ne {
        return (step == 1 && start == Some(0)).then_some(Flags::NUW);
    }
    let bound = function.signed_constant(stay.bound).map_or(range.limit(step), |bound| range.wrap(bound));
    let furthest_passing = bound - step.signum() * i128::from(stay.is_strict());
    // A test of the next value says nothing about the first step.
    let first_step_fits = is_phi || start.is_some_and(|start| range.holds(range.wrap(start) + step));
    (first_step_fits && range.holds(furthest_passing + step)).then_some(range.flag())
}

impl CountingExit {
    /// Whether the counter cannot step over its bound and come round again, so that the test fails in the end.
    pub(crate) fn is_reached(&self) -> bool {
        let stay = self.stay;
        let meets_bound = stay.is_strict() && stay.counter.step.abs() == 1;
        stay.counter.narrow.is_none() && (meets_bound || stay.predicate != IntPredicate::Ne && !stay.may_wrap())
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
}
