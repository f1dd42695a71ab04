//! Holds the order of the vector accesses to the loop's dependences.
//!
//! A round makes one access for all its lanes before the next. Two accesses that keep their order then change places
//! only where the second got there in an earlier iteration of the same round. Two that are swapped change places at
//! every other distance within a round.

use std::ops::RangeInclusive;

use ir_syntax::ir::{AttributeKind, Function, Op, Value};

use super::groups::Group;
use crate::analysis::alias::Alias;
use crate::analysis::dependence::{Access, Dependence};
use crate::analysis::evolution::Sum;
use crate::analysis::loop_hints::Hints;
use crate::passes::loops::body::Body;
use crate::passes::vector::graph::Id;
use crate::passes::{FunctionContext, Refusal, Remedy};

/// Two accesses whose distance is known only at run time.
pub(super) struct Pair {
    pub(super) first: Access,
    pub(super) second: Access,
    is_swapped: bool,
    is_guarded: bool,
}

/// The vector loop must not run if `difference` is in `fixed`, widened by so much for each iteration after the first.
pub(super) struct Check {
    pub(super) difference: Sum,
    pub(super) fixed: RangeInclusive<i128>,
    pub(super) downward: i128,
    pub(super) upward: i128,
    pub(super) is_guarded: bool,
}

#[derive(Default)]
pub(super) struct Constraints {
    pub(super) most_lanes: Option<u32>,
    /// How many iterations after a store a load takes its bytes.
    pub(super) forwarded: Vec<u32>,
    pub(super) pairs: Vec<Pair>,
}

impl Constraints {
    pub(super) fn of(
        cx: &FunctionContext<'_>,
        alias: &mut Alias<'_>,
        (body, hints): (&Body, Hints<'_>),
        (accesses, groups): (&[Access], &[Group]),
        places: &[Id],
    ) -> Result<Self, Refusal> {
        let (editor, mut all) = (&cx.editor, Self::default());
        for (i, j) in
            (0..accesses.len()).flat_map(|j| (0..j).map(move |i| (i, j))).filter(|&(i, j)| places[i] != places[j])
        {
            let (first, second, is_swapped) = (&accesses[i], &accesses[j], places[j] < places[i]);
            let blocks = [first, second].map(|access| editor.block_of(access.inst));
            if !is_swapped && hints.is_parallel(first.inst) && hints.is_parallel(second.inst) {
                continue;
            }
            let distances = match Dependence::between(alias, editor, first, second) {
                Dependence::Independent => continue,
                Dependence::Distances(distances) => distances,
                Dependence::Checkable => {
                    let is_guarded =
                        groups.iter().any(|it| it.is_guarded && it.members.iter().any(|it| [i, j].contains(&it.0)));
                    all.pairs.push(Pair { first: first.clone(), second: second.clone(), is_swapped, is_guarded });
                    continue;
                }
                Dependence::Unknown => return Err(overlap(cx, first, second, "and no check before the loop can tell")),
            };
            let (low, high) = (*distances.start(), *distances.end());
            let nearest = i128::from(body.excludes(blocks[0], blocks[1]));
            let limit =
                if is_swapped { (high >= nearest).then(|| low.max(nearest)) } else { (low < 0).then(|| -high.min(-1)) };
            if let Some(limit @ ..2) = limit {
                let when =
                    if limit == 0 { "in one iteration, and lanes would swap them" } else { "one iteration apart" };
                let reason = format!(
                    "{} and {} touch the same memory {when}",
                    first.describe(&cx.editor),
                    second.describe(&cx.editor)
                );
                return Err(Refusal::new(second.inst, reason).also(first.inst));
            }
            all.most_lanes = all.most_lanes.into_iter().chain(limit.and_then(|limit| u32::try_from(limit).ok())).min();
            let flow = if first.is_store() { low } else { high.saturating_neg() };
            all.forwarded
                .extend(u32::try_from(flow).ok().filter(|&flow| flow > 0 && first.is_store() != second.is_store()));
        }
        Ok(all)
    }

    /// Those that differ only by a little are one.
    pub(super) fn checks(&self, cx: &FunctionContext<'_>, lanes: u32) -> Result<Vec<Check>, Refusal> {
        let mut checks: Vec<Check> = Vec::new();
        for pair in &self.pairs {
            let check = pair
                .check(lanes)
                .ok_or_else(|| overlap(cx, &pair.first, &pair.second, "as one overtakes the other"))?;
            let (low, high) = (*check.fixed.start(), *check.fixed.end());
            let is_near = |other: &&mut Check| {
                (&other.difference, other.downward, other.upward) == (&check.difference, check.downward, check.upward)
                    && (check.downward + check.upward > 0
                        || low <= other.fixed.end() + 1 && *other.fixed.start() <= high + 1)
            };
            match checks.iter_mut().find(is_near) {
                Some(other) => {
                    other.fixed = low.min(*other.fixed.start())..=high.max(*other.fixed.end());
                    other.is_guarded |= check.is_guarded;
                }
                None => checks.push(check),
            }
        }
        Ok(checks)
    }
}

impl Pair {
    /// `None` if it is sure to fail.
    fn check(&self, lanes: u32) -> Option<Check> {
        let (Self { first, second, .. }, last_lane) = (self, i128::from(lanes) - 1);
        let difference = second.address.as_ref()?.first.minus(&first.address.as_ref()?.first)?.wrapped(64);
        let (mut low, mut high) = (1 - second.size - difference.constant, first.size - 1 - difference.constant);
        let (own, other, mut downward, mut upward) = (first.stride()?, second.stride()?, 0, 0);
        if own == other {
            let ways = (if self.is_swapped { [0, last_lane] } else { [-1, -last_lane] }).map(|distance| distance * own);
            (low, high) = (low - ways[0].max(ways[1]), high - ways[0].min(ways[1]));
        } else {
            (downward, upward) = (other.max(0) - own.min(0), own.max(0) - other.min(0));
        }
        let fails =
            difference.as_constant().is_some() && low - downward * last_lane <= 0 && 0 <= high + upward * last_lane;
        let difference = difference.without_constant();
        (!fails).then_some(Check { difference, fixed: low..=high, downward, upward, is_guarded: self.is_guarded })
    }
}

pub(super) fn overlap(cx: &FunctionContext<'_>, first: &Access, second: &Access, why: &str) -> Refusal {
    let mut reason =
        format!("{} and {} may touch the same memory, {why}", first.describe(&cx.editor), second.describe(&cx.editor));
    let parameter = separating_parameter(&cx.editor, first, second);
    reason.extend(
        parameter.map(|index| format!("; `noalias` on `{}` says that they do not", cx.show(Value::Param(index)))),
    );
    let refusal = Refusal::new(second.inst, reason).also(first.inst);
    parameter.into_iter().fold(refusal, |refusal, index| refusal.with_remedy(Remedy::no_alias(index)))
}

/// The parameter that only one of the two is derived from: that of a store, if there is a choice.
pub(super) fn separating_parameter(function: &Function, first: &Access, second: &Access) -> Option<u32> {
    const MAX_STEPS: usize = 16;
    let root = |access: &Access| {
        let base = access
            .address
            .iter()
            .flat_map(|it| it.first.atoms())
            .find_map(|it| it.value().filter(|&it| function.ty(it).is_ptr()));
        let step = |&pointer: &Value| match function.definition(pointer)? {
            (Op::GetElementPtr(_), operands) => Some(operands[0]),
            _ => None,
        };
        std::iter::successors(base.or(Some(access.pointer)), step).take(MAX_STEPS).last()
    };
    let roots = (if first.is_store() { [first, second] } else { [second, first] }).map(root);
    // Both ways of a choice may lead to the parameter.
    let is_choice = |root: Value| matches!(function.definition(root), Some((Op::Phi | Op::Select, _)));
    if roots[0] == roots[1] || roots.into_iter().flatten().any(is_choice) {
        return None;
    }
    let lacks_promise = |&index: &u32| {
        let list = function.signature().param_attributes[index as usize];
        function.context().find_attribute(list, AttributeKind::NoAlias).is_none()
    };
    let parameter = |root| if let Value::Param(index) = root { Some(index) } else { None };
    roots.into_iter().flatten().filter_map(parameter).find(lacks_promise)
}
