//! Decides whether a loop is vectorized, and with how many lanes. Nothing is changed here.

use std::iter::successors;

use ir_syntax::ir::{Inst, Op, Type, Value};
use ir_syntax::meaning::Intrinsic;

use super::groups::{Group, Grouping, Shape};
use super::order::{self, Check, Constraints};
use super::widen::{Own, Widened, Widening};
use crate::analysis::alias::{Alias, is_simple_access};
use crate::analysis::dependence::Access;
use crate::analysis::evolution::{Evolutions, NoWrap, Reading};
use crate::analysis::loop_hints::{Hints, IS_VECTORIZED};
use crate::passes::loops::body::Body;
use crate::passes::loops::place::{Counted, Place};
use crate::passes::vector::graph::{Id, Kind, is_packed_element, scalar_cost};
use crate::passes::{FunctionContext, Refusal, Remedy};
use crate::semantics::effects::Effects;
use crate::target::{Target, Work};

const MAX_SIZE: usize = 400;
const MAX_ACCESSES: usize = 64;
const MAX_CHECKS: usize = 16;
const MAX_LANES: u32 = 128;
/// A round grows until its widest value fills so many registers, or until it costs so much that its jump is lost in that.
const MOST_REGISTERS: u32 = 4;
const LONG_ROUND: u32 = 40;
/// A load that straddles two recent stores waits until they have reached the cache.
const STALL: u32 = 40;
const ROUNDS_TO_CACHE: u32 = 8;

pub(super) struct Plan {
    pub(super) counted: Counted,
    pub(super) accesses: Vec<Access>,
    pub(super) groups: Vec<Group>,
    pub(super) widened: Widened,
    /// The nodes to write, in order.
    pub(super) needed: Vec<Id>,
    /// The lanes of each new loop.
    pub(super) stages: Vec<u32>,
    pub(super) checks: Vec<Check>,
    pub(super) assumed: Vec<NoWrap>,
    constraints: Constraints,
}

impl Plan {
    pub(super) fn new(cx: &FunctionContext<'_>, alias: &mut Alias<'_>, place: Place<'_>) -> Result<Self, Refusal> {
        let (header, hints) = (place.header(), place.hints(cx));
        let width = hints.number("llvm.loop.vectorize.width").filter(|&width| width > 0);
        let verdict = width
            .map(|width| width > 1)
            .into_iter()
            .chain(hints.number("llvm.loop.vectorize.enable").map(|it| it != 0))
            .min();
        let verdict = verdict.or(hints.verdict("llvm.loop.vectorize.enable"));
        if hints.has(IS_VECTORIZED) {
            return Err(Refusal::new(header, "it is vectorized already, or does what such a loop leaves"));
        }
        if verdict == Some(false) {
            return Err(Refusal::new(header, "its metadata forbids that"));
        }
        if let Some(reason) = cx.size_obstacle().filter(|_| verdict.is_none()) {
            return Err(Refusal::new(header, reason));
        }
        let target = cx.target().map_err(|why| Refusal::new(header, why.to_string()))?;
        screen(cx, place)?;
        let (evolutions, counted) = Counted::of(cx, place)?;
        let body = Body::of(cx, place.loops, place.id)?;
        let plan = Self::legal(cx, alias, &evolutions, &body, (counted, hints, target));
        let chosen = plan.and_then(|plan| plan.with_lanes(cx, &evolutions, &body, hints, verdict.is_some()));
        chosen.map_err(|refusal| suggest_splitting(cx, &evolutions, &body, refusal))
    }

    fn legal(
        cx: &FunctionContext<'_>,
        alias: &mut Alias<'_>,
        evolutions: &Evolutions<'_>,
        body: &Body,
        (counted, hints, target): (Counted, Hints<'_>, Target),
    ) -> Result<Self, Refusal> {
        let accesses: Vec<Access> =
            body.insts(&cx.editor).filter_map(|inst| Access::assuming(cx.program(), evolutions, inst)).collect();
        if accesses.len() > MAX_ACCESSES {
            return Err(Refusal::new(body.blocks[0], format!("it has more than {MAX_ACCESSES} accesses")));
        }
        let is_at_bottom = counted.exit.is_at_bottom;
        let groups = Grouping { cx, evolutions, body, accesses: &accesses, can_spare_last: is_at_bottom }.groups()?;
        let may_finish = is_at_bottom && counted.exit.is_reached() && !groups.iter().any(Group::has_gap_at_end);
        let widened = Widening::new(cx, evolutions, body, (&accesses, &groups), target).run(may_finish)?;
        let constraints = Constraints::of(cx, alias, (body, hints), (&accesses, &groups), &widened.places)?;
        let mut assumed: Vec<NoWrap> = Vec::new();
        let addresses = accesses.iter().filter_map(|access| access.address.as_ref());
        for condition in addresses.flat_map(|address| &address.assumed).chain(&counted.count.assumed) {
            let is_checkable = evolutions.split(&condition.sum).is_some_and(|(first, step)| {
                step.as_constant().is_some()
                    && [-1, 1].iter().all(|&way| evolutions.extreme(&first, way).is_some_and(|end| end.abs() < 1 << 62))
            });
            if !is_checkable || condition.range.bits > 60 {
                return Err(Refusal::new(
                    condition.value,
                    format!("`{}` may wrap, and it lacks `nsw` or `nuw`", cx.show(condition.value)),
                ));
            }
            if assumed.iter().all(|other| (&other.sum, other.range) != (&condition.sum, condition.range)) {
                assumed.push(condition.clone());
            }
        }
        let (needed, (stages, checks)) = (widened.graph.needed(&widened.roots), Default::default());
        Ok(Self { counted, accesses, groups, widened, needed, stages, checks, assumed, constraints })
    }

    fn with_lanes(
        mut self,
        cx: &FunctionContext<'_>,
        evolutions: &Evolutions<'_>,
        body: &Body,
        hints: Hints<'_>,
        is_forced: bool,
    ) -> Result<Self, Refusal> {
        let (header, graph) = (body.blocks[0], &self.widened.graph);
        let Some(narrowest) = self.elements().map(|(element, _)| graph.target.lanes(element)).max() else {
            return Err(Refusal::new(header, "it only counts, which `scev-cprop` and `ivcanon` do better"));
        };
        let most_trips = self.counted.most_trips(evolutions).and_then(|trips| u32::try_from(trips).ok());
        let most = [self.constraints.most_lanes, most_trips].into_iter().flatten().fold(MAX_LANES, u32::min);
        if most < 2 {
            return Err(Refusal::new(header, "it runs only once"));
        }
        let candidates = |limit: u32| {
            successors(Some(2), |lanes| Some(lanes * 2)).take_while(move |&lanes| lanes <= limit.min(most))
        };
        let scalar = scalar_iteration(cx, evolutions, body);
        let per_iteration = |lanes: u32| self.cost(lanes) * MAX_LANES / lanes;
        let pays = |lanes: u32| 10 * per_iteration(lanes) < 9 * scalar * MAX_LANES;
        let asked =
            |name| hints.number(name).and_then(|number| u32::try_from(number).ok()).filter(|it| it.is_power_of_two());
        let (width, count) = (asked("llvm.loop.vectorize.width"), asked("llvm.loop.interleave.count"));
        let best = match width {
            Some(width) => candidates(width).last(),
            None => candidates(narrowest).min_by_key(|&lanes| per_iteration(lanes)),
        };
        let mut lanes = best.unwrap_or(2);
        if !is_forced && !pays(lanes) {
            return Err(self.too_costly(lanes, scalar));
        }
        let most_registers =
            |lanes| self.elements().map(|(element, factor)| graph.target.registers(element, lanes * factor)).max();
        let may_double = |lanes: u32| match count {
            Some(count) => lanes < best.unwrap_or(2).saturating_mul(count),
            None => {
                width.is_none()
                    && most_registers(2 * lanes) <= Some(MOST_REGISTERS)
                    && self.cost(lanes) < LONG_ROUND
                    && pays(2 * lanes)
            }
        };
        while 2 * lanes <= most && may_double(lanes) {
            lanes *= 2;
        }
        let left =
            self.counted.constant_trips(&cx.editor).map_or(lanes - 1, |trips| (trips % i128::from(lanes)) as u32);
        let second = candidates(lanes / 4).find(|&second| second * second >= lanes && second <= left && pays(second));
        self.stages =
            [lanes].into_iter().chain(second.filter(|_| width.is_none() && cx.size_obstacle().is_none())).collect();
        self.checks = self.constraints.checks(cx, lanes)?;
        if let Some(pair) = self.constraints.pairs.last().filter(|_| self.checks.len() > MAX_CHECKS && !is_forced) {
            let why = format!("and the loop would need more than {MAX_CHECKS} checks");
            return Err(order::overlap(cx, &pair.first, &pair.second, &why));
        }
        Ok(self)
    }

    /// The type of each vector that a round computes, with its factor.
    fn elements(&self) -> impl Iterator<Item = (Type, u32)> + '_ {
        let nodes = self.needed.iter().map(|&id| &self.widened.graph[id]);
        nodes.filter(|node| node.element != Type::I1 && !node.is_fixed).map(|node| (node.element, node.factor))
    }

    fn node_cost(&self, id: Id, lanes: u32) -> u32 {
        let (node, target) = (&self.widened.graph[id], self.widened.graph.target);
        let Kind::Own(own) = node.kind else { return self.widened.graph.cost(id, lanes) };
        let cost = |work| target.cost(work, node.element, lanes * node.factor);
        match self.widened.own[own] {
            Own::Memory { group, .. } => match self.groups[group].shape {
                Shape::Wide { .. } if self.groups[group].is_masked => cost(Work::MaskedAccess),
                Shape::Wide { .. } => cost(Work::Access),
                Shape::Uniform => 2,
                Shape::Lanewise => {
                    cost(Work::Scattered)
                        + lanes * u32::from(self.accesses[self.groups[group].lowest()].address.is_none())
                }
            },
            Own::Counter(_) => cost(Work::Access),
            Own::Accumulator(_) => 0,
            Own::Previous(_) => 2 * cost(Work::Access),
        }
    }

    /// Of one round.
    fn cost(&self, lanes: u32) -> u32 {
        let stalls =
            self.constraints.forwarded.iter().filter(|&&flow| flow % lanes != 0 && flow < ROUNDS_TO_CACHE * lanes);
        2 + STALL * stalls.count() as u32 + self.needed.iter().map(|&id| self.node_cost(id, lanes)).sum::<u32>()
    }

    fn too_costly(&self, lanes: u32, scalar: u32) -> Refusal {
        let (graph, target) = (&self.widened.graph, self.widened.graph.target);
        let worst =
            &graph[*self.needed.iter().max_by_key(|&&id| self.node_cost(id, lanes)).expect("some node has lanes")];
        let group = match worst.kind {
            Kind::Own(own) if let Own::Memory { group, .. } = self.widened.own[own] => Some(&self.groups[group]),
            _ => None,
        };
        let cause = match group {
            Some(group) if group.is_masked && !target.has_masked_access(worst.element) => {
                format!("only some iterations come to this access, and {} has no mask for it", target.name())
            }
            Some(group) if group.shape == Shape::Lanewise => {
                "this access's addresses are no neighbours, so each lane makes its own".into()
            }
            _ if self.constraints.forwarded.iter().any(|flow| flow % lanes != 0) => {
                "a load would wait for parts of two recent stores".into()
            }
            _ => format!("this is its slowest part with {}", target.name()),
        };
        let cost = self.cost(lanes);
        Refusal::new(
            worst.origin,
            format!("{cause}; {lanes} iterations cost {} as they are, and {cost} in lanes", lanes * scalar),
        )
    }

    pub(super) fn summary(&self, cx: &FunctionContext<'_>) -> String {
        let mut text = format!(
            "vectorized this loop for {}: {} iterations at a time",
            self.widened.graph.target.name(),
            self.stages[0]
        );
        text.extend(self.stages.get(1).map(|lanes| format!(", then {lanes}")));
        if let Some(pair) = self.constraints.pairs.first() {
            let count = self.checks.len();
            text += &format!(", if {count} {} no overlap", if count == 1 { "check finds" } else { "checks find" });
            let parameter = order::separating_parameter(&cx.editor, &pair.first, &pair.second);
            text.extend(
                parameter.map(|index| format!(" (`noalias` on `{}` would spare that)", cx.show(Value::Param(index)))),
            );
        }
        text.extend(self.assumed.first().map(|condition| format!(", if `{}` does not wrap", cx.show(condition.value))));
        text
    }
}

/// The quick refusals: an instruction whose effect lanes cannot have.
fn screen(cx: &FunctionContext<'_>, place: Place<'_>) -> Result<(), Refusal> {
    let editor = &cx.editor;
    let insts =
        place.blocks().iter().flat_map(|&block| editor.insts(block)).filter(|&inst| !editor.op(inst).is_debug());
    insts.enumerate().try_for_each(|(count, inst)| {
        let (op, effects) = (editor.op(inst), || cx.effects(inst));
        let reason = match op {
            _ if count == MAX_SIZE => {
                return Err(Refusal::new(place.header(), format!("it has more than {MAX_SIZE} instructions")));
            }
            Op::Br | Op::Switch | Op::Phi | Op::Binary(_) => return Ok(()),
            Op::Load(_) | Op::Store(_) if !is_simple_access(editor, inst) => "this access is volatile or atomic".into(),
            Op::Load(_) | Op::Store(_) => match accessed_type(cx, inst) {
                ty if is_packed_element(ty) => return Ok(()),
                ty => format!("this access is of `{}`, which fits no lane", editor.context().show_type(ty)),
            },
            Op::Call(_)
                if matches!(editor.called_intrinsic(inst), Some(Intrinsic::Assume | Intrinsic::DeclareScope)) =>
            {
                return Ok(());
            }
            Op::Call(_) if !(effects() - Effects::MAY_TRAP).is_empty() || editor.called_intrinsic(inst).is_none() => {
                format!("it calls `{}`, which has no vector form", cx.show(editor.operand(inst, 0)))
            }
            _ if effects().is_empty() => return Ok(()),
            _ => format!("there is no vector form of this `{}`", op.name()),
        };
        Err(Refusal::new(inst, reason))
    })
}

fn accessed_type(cx: &FunctionContext<'_>, access: Inst) -> Type {
    cx.editor.ty(if let &[value, _] = cx.editor.operands(access) { value } else { access.into() })
}

/// A block under a guard counts half. A back end makes counters and addresses nearly free.
fn scalar_iteration(cx: &FunctionContext<'_>, evolutions: &Evolutions<'_>, body: &Body) -> u32 {
    let is_counted = |inst: Inst| evolutions.of(inst.into(), Reading::Wrapping).is_some();
    let is_data = |inst: Inst| {
        cx.editor.ty(inst).is_int() && cx.editor.uses(inst).any(|at| matches!(cx.editor.op(at.inst), Op::Store(_)))
    };
    let work = body.insts(&cx.editor).filter(|&inst| !is_counted(inst) || is_data(inst));
    let halves = work
        .map(|inst| scalar_cost(&cx.editor, inst) * if body.guard(cx.editor.block_of(inst)).is_some() { 1 } else { 2 });
    halves.sum::<u32>() / 2
}

fn suggest_splitting(
    cx: &FunctionContext<'_>,
    evolutions: &Evolutions<'_>,
    body: &Body,
    mut refusal: Refusal,
) -> Refusal {
    let editor = &cx.editor;
    let conditions = body.insts(editor).filter_map(|inst| match editor.conditional_branch(inst) {
        Some((condition, yes, no)) => [yes, no].iter().all(|to| body.blocks.contains(to)).then_some(condition),
        None => (editor.op(inst) == Op::Select).then(|| editor.operand(inst, 0)),
    });
    let guard = conditions.filter_map(Value::inst).find(|&compare| evolutions.test(compare, false).is_some());
    // Two instructions that stand in each other's way would do so in the parts too.
    if let (Some(guard), None, None) = (guard, &refusal.remedy, refusal.also) {
        refusal.reason += &format!("; `{}` tests a counter, so split the loop first (`lsplit`)", cx.show(guard));
        refusal.remedy = Some(Remedy::split());
    }
    refusal
}
