//! Recognizes two loops that walk a rectangle, with all their work in the inner one.

use ir_syntax::ir::{BinaryOp, Block, Inst, IntPredicate, Op, Value};

use crate::analysis::alias::is_simple_access;
use crate::analysis::evolution::{Evolutions, Sum};
use crate::analysis::loops::Loop;
use crate::analysis::reduction::Reduction;
use crate::passes::loops::place::{Counted, Place};
use crate::passes::{FunctionContext, Refusal};
use crate::semantics::effects::Effects;
use crate::transform::loop_forms;

const MAX_BLOCKS: usize = 32;

/// One loop of the two.
pub(super) struct Level {
    pub(super) id: Loop,
    pub(super) counted: Counted,
    pub(super) phi: Inst,
    pub(super) next: Inst,
    pub(super) start: Value,
    pub(super) entry: Block,
    pub(super) latch: Block,
    /// The highest number of an iteration that runs the body, if it has a formula.
    pub(super) reach: Option<Sum>,
}

pub(super) struct Nest {
    pub(super) outer: Level,
    pub(super) inner: Level,
    /// What the outer loop computes ahead of the inner one, in order.
    pub(super) prelude: Vec<Inst>,
    /// The chains of the sums, and the like, that go through both loops.
    pub(super) gathered: Vec<Inst>,
    pub(super) accesses: Vec<Inst>,
    /// Whether the inner loop is sure to be entered.
    pub(super) is_entered: bool,
}

impl Level {
    fn of<'a>(cx: &'a FunctionContext<'_>, place: Place<'a>) -> Result<(Self, Evolutions<'a>), Refusal> {
        let (editor, (evolutions, counted)) = (&cx.editor, Counted::of(cx, place)?);
        let (exit, header) = (counted.exit, place.header());
        let simple = || {
            let (phi, _) = exit.stay.counter.offset?;
            let next = evolutions.only_incoming(phi, true)?.inst()?;
            let is_step = matches!(editor.definition(next.into())?, (Op::Binary(BinaryOp::Add | BinaryOp::Sub), &[base, amount])
                if base == phi.into() && editor.signed_constant(amount).is_some());
            let tested = if exit.is_at_bottom { next } else { phi };
            let mut entries = editor.predecessors(header).filter(|&from| !place.contains(from));
            let (entry, &[latch]) = (entries.next()?, place.loops.latches(place.id)) else { return None };
            let is_plain =
                is_step && exit.stay.counter.value == tested.into() && (exit.is_at_bottom || exit.block == header);
            (is_plain && entries.next().is_none() && counted.is_exact()).then_some((
                phi,
                next,
                editor.phi_value(phi, entry)?,
                entry,
                latch,
            ))
        };
        let (phi, next, start, entry, latch) = simple()
            .ok_or(Refusal::new(exit.stay.compare, "this is no plain test of a counter, at the top or the bottom"))?;
        let limit = evolutions.limit(place.id).filter(|limit| limit.stride == 1);
        let reach = limit.and_then(|limit| limit.span.minus(&i128::from(!exit.is_at_bottom).into()));
        Ok((Self { id: place.id, counted, phi, next, start, entry, latch, reach }, evolutions))
    }

    /// Whether it goes up or down by one while it is short of its bound, which no start or bound makes wrap.
    pub(super) fn cannot_overflow(&self) -> bool {
        let stay = self.counted.exit.stay;
        stay.is_strict() && stay.predicate != IntPredicate::Ne && stay.counter.step.abs() == 1
    }
}

impl Nest {
    /// With the evolutions in both loops.
    pub(super) fn of<'a>(cx: &'a FunctionContext<'_>, place: Place<'a>) -> Result<(Self, Evolutions<'a>), Refusal> {
        let (editor, inside) = (&cx.editor, Place { id: place.loops.children(place.id)[0], ..place });
        if place.blocks().len() > MAX_BLOCKS || loop_forms::header_obstacle(editor, place.header()).is_some() {
            return Err(Refusal::new(
                place.header(),
                format!("they have more than {MAX_BLOCKS} blocks, or no place before them"),
            ));
        }
        let (mut prelude, mut accesses, mut is_ahead) = (Vec::new(), Vec::new(), true);
        for &block in place.blocks() {
            is_ahead &= block != inside.header();
            for inst in editor.insts(block).filter(|&inst| !matches!(editor.op(inst), Op::Br | Op::Phi | Op::Debug(_)))
            {
                let may_work = inside.contains(block)
                    && (block != inside.header()
                        || inside.exits(editor).all(|(from, _)| inside.loops.latches(inside.id) == [from]));
                match cx.effects(inst) {
                    _ if !may_work && editor.op(inst) == Op::Freeze => {
                        return Err(Refusal::new(inst, "this would choose anew in each iteration of the other loop"));
                    }
                    effects if effects.is_empty() => prelude.extend(is_ahead.then_some(inst)),
                    _ if !may_work => {
                        return Err(Refusal::new(inst, "this is not in the inner loop's body, and cannot move there"));
                    }
                    _ if is_simple_access(editor, inst) => accesses.push(inst),
                    Effects::MAY_TRAP => {}
                    _ => return Err(Refusal::new(inst, "the order of this instruction's effects would change")),
                }
            }
        }
        let ((outer, mut evolutions), (inner, inner_evolutions)) = (Level::of(cx, place)?, Level::of(cx, inside)?);
        let is_straight = |&block: &Block| {
            inside.contains(block) || block == outer.counted.exit.block || editor.successors(block).count() == 1
        };
        if outer.counted.exit.is_at_bottom != inner.counted.exit.is_at_bottom || !place.blocks().iter().all(is_straight)
        {
            return Err(Refusal::new(
                inside.header(),
                "a branch guards the inner loop, or only one of the two is tested at the bottom",
            ));
        }
        if let Some(value) =
            [inner.start, inner.counted.exit.stay.bound].into_iter().find(|&it| !evolutions.is_invariant(it))
        {
            return Err(Refusal::new(
                inner.counted.exit.stay.compare,
                format!("`{}` changes with the outer loop", cx.show(value)),
            ));
        }
        let is_entered = outer.counted.exit.is_at_bottom || outer.counted.constant_trips(editor) > Some(0);
        if !is_entered && !inner.cannot_overflow() && inner.counted.constant_trips(editor).is_none() {
            return Err(Refusal::new(
                inner.counted.exit.stay.compare,
                "this counter might overflow where its loop would not have run",
            ));
        }
        inner_evolutions.limit(inner.id).into_iter().for_each(|limit| evolutions.add_limit(inner.id, limit.clone()));
        let gathered = gathered(cx, &evolutions, [place, inside], [&outer, &inner])?;
        Ok((Self { outer, inner, prelude, gathered, accesses, is_entered }, evolutions))
    }

    pub(super) fn can_be_tiled(&self) -> bool {
        self.gathered.is_empty()
            && self.inner.cannot_overflow()
            && self.inner.counted.exit.stay.counter.step == 1
            && self.inner.counted.exit.stay.counter.bits >= 16
    }
}

/// Refuses any other phi outside the inner body, and any other value that is used after the loops.
fn gathered(
    cx: &FunctionContext<'_>,
    evolutions: &Evolutions<'_>,
    places: [Place<'_>; 2],
    [outer, inner]: [&Level; 2],
) -> Result<Vec<Inst>, Refusal> {
    let (editor, [place, inside], mut all, mut results) = (&cx.editor, places, Vec::new(), Vec::new());
    for phi in editor.phis(inside.header()).filter(|&phi| phi != inner.phi) {
        let chain = || {
            let (start, next) = (editor.phi_value(phi, inner.entry)?.inst()?, editor.phi_value(phi, inner.latch)?);
            let result = if inner.counted.exit.is_at_bottom { next } else { phi.into() };
            let is_handed_on = editor.op(start) == Op::Phi
                && editor.block_of(start) == place.header()
                && evolutions.only_incoming(start, true) == Some(result);
            let chain = Reduction::of(editor, place.loops, inside.id, phi, next).ok().filter(|_| is_handed_on)?.chain;
            let users = chain.iter().chain([&start]).flat_map(|&link| editor.uses(link).map(move |at| (link, at.inst)));
            let is_private = { users }.all(|(link, user)| {
                user == start
                    || chain.contains(&user) && (link != start || user == phi)
                    || !place.contains(editor.block_of(user))
            });
            is_private.then(|| (chain, start, if inner.counted.exit.is_at_bottom { result } else { start.into() }))
        };
        let (chain, start, result) =
            chain().ok_or(Refusal::new(phi, "each iteration computes this from the one before"))?;
        all.extend(chain.into_iter().chain([start]));
        results.push(result);
    }
    for inst in place.blocks().iter().flat_map(|&block| editor.insts(block)) {
        if editor.op(inst) == Op::Phi
            && !inside.contains(editor.block_of(inst))
            && inst != outer.phi
            && !all.contains(&inst)
        {
            return Err(Refusal::new(inst, "each iteration computes this from the one before"));
        }
        if !results.contains(&inst.into()) && editor.uses(inst).any(|at| !place.contains(editor.block_of(at.inst))) {
            return Err(Refusal::new(inst, "this is used after the loops"));
        }
    }
    Ok(all)
}
