//! One loop as a pass looks at it, and the order of work that lets one analysis of the graph serve all the loops.

use ir_syntax::graph::Dominators;
use ir_syntax::ir::{Block, Function};

use super::{chosen_loops, explain};
use crate::analysis::alias::Alias;
use crate::analysis::evolution::{self, Atom, Count, CountingExit, Evolutions};
use crate::analysis::loop_hints::Hints;
use crate::analysis::loops::{Loop, Loops};
use crate::passes::{FunctionContext, Refusal};
use crate::transform::loop_forms;
use crate::transform::tidy::{remove_dead, remove_trivial_phis};

#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) dominators: &'a Dominators,
    pub(crate) loops: &'a Loops,
    pub(crate) id: Loop,
}

impl<'a> Place<'a> {
    pub(crate) fn header(self) -> Block {
        self.loops.header(self.id)
    }

    pub(crate) fn blocks(self) -> &'a [Block] {
        self.loops.blocks(self.id)
    }

    pub(crate) fn contains(self, block: Block) -> bool {
        self.loops.contains(self.id, block)
    }

    pub(crate) fn hints(self, cx: &'a FunctionContext<'_>) -> Hints<'a> {
        Hints::new(cx.module, &cx.editor, self.loops.latches(self.id))
    }

    pub(crate) fn analyze(self, cx: &'a FunctionContext<'_>) -> (Evolutions<'a>, Option<CountingExit>) {
        evolution::analyze(&cx.editor, cx.module.types(), self.dominators, self.loops, self.id)
    }

    /// Each edge that leaves the loop, as it is now.
    pub(crate) fn exits(self, function: &'a Function) -> impl Iterator<Item = (Block, Block)> {
        let edges = self.blocks().iter().flat_map(|&from| function.successors(from).map(move |to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(to))
    }
}

/// A loop whose only exit counts its iterations.
#[derive(Clone)]
pub(crate) struct Counted {
    pub(crate) exit: CountingExit,
    pub(crate) count: Count,
    /// The exit's target.
    pub(crate) after: Block,
}

impl Counted {
    pub(crate) fn of<'a>(cx: &'a FunctionContext<'_>, place: Place<'a>) -> Result<(Evolutions<'a>, Self), Refusal> {
        let (evolutions, exit) = place.analyze(cx);
        let exit = exit.ok_or_else(|| explain::no_counting_exit(&evolutions))?;
        if let Some((from, _)) = place.exits(&cx.editor).find(|&(from, _)| from != exit.block) {
            let branch = cx.editor.terminator(from).expect("an exit ends in a branch");
            return Err(Refusal::new(branch, "this may leave the loop early, so its iterations cannot be counted"));
        }
        let count = exit.count(&evolutions).ok_or_else(|| explain::no_counting_exit(&evolutions))?;
        let (_, after) = place.exits(&cx.editor).next().expect("it has its exit");
        Ok((evolutions, Self { exit, count, after }))
    }

    /// Whether `count` is how often the test passes, and not only at least.
    pub(crate) fn is_exact(&self) -> bool {
        self.exit.is_reached() && self.count.assumed.is_empty()
    }

    /// How many whole iterations there are, if that is a constant.
    pub(crate) fn constant_trips(&self, function: &Function) -> Option<i128> {
        Some(self.exit.times_passed(function)? + i128::from(self.exit.is_at_bottom))
    }

    pub(crate) fn most_trips(&self, evolutions: &Evolutions<'_>) -> Option<i128> {
        Some(evolutions.extreme(&Atom::Iteration(evolutions.id).into(), 1)? + i128::from(self.exit.is_at_bottom))
    }
}

/// Plans for each innermost loop, says why not where that fails, and applies the plans.
///
/// A loop that is applied to has a preheader and is closed. It is planned anew just before, because closing another
/// loop may have replaced a value that it uses. `apply` must leave the other loops' blocks alone.
pub(crate) fn rewrite_innermost<Plan>(
    cx: &mut FunctionContext<'_>,
    not_done: &str,
    plan: impl Fn(&FunctionContext<'_>, &mut Alias<'_>, Place<'_>) -> Result<Plan, Refusal>,
    mut apply: impl FnMut(&mut FunctionContext<'_>, Place<'_>, Plan),
) {
    let (graph, mut alias) = (cx.graph(), Alias::new(cx.program()));
    let (dominators, loops) = (graph.dominators(), graph.loops());
    let mut chosen = chosen_loops(cx, loops);
    chosen.retain(|&id| {
        let header = loops.header(id);
        let planned = match loops.children(id) {
            [] if !cx.is_cancelled() => plan(cx, &mut alias, Place { dominators, loops, id }),
            _ if cx.focus.is_some() => Err(Refusal::new(header, "it has a loop inside it")),
            _ => Err(Refusal::unremarkable(header)),
        };
        let obstacle = || loop_forms::header_obstacle(&cx.editor, header).map(|why| Refusal::new(header, why));
        planned.err().or_else(obstacle).map(|refusal| cx.refuse(not_done, refusal)).is_none()
    });
    let headers: Vec<Block> = chosen.iter().map(|&id| loops.header(id)).collect();
    chosen.iter().for_each(|&id| _ = loop_forms::preheader(&mut cx.editor, loops, id));
    let graph = cx.graph();
    let (dominators, loops) = (graph.dominators(), graph.loops());
    let (chosen, mut exit_phis): (Vec<Loop>, _) =
        (headers.iter().filter_map(|&it| loops.headed_by(it)).collect(), Vec::new());
    for &id in &chosen {
        exit_phis.extend(loop_forms::close(&mut cx.editor, (&graph.cfg, dominators, loops), id, loops.blocks(id)));
    }
    for place in chosen.into_iter().map(|id| Place { dominators, loops, id }) {
        if let Ok(plan) = plan(cx, &mut alias, place) {
            apply(cx, place, plan);
        }
    }
    exit_phis.retain(|&phi| cx.editor.has_inst(phi));
    remove_trivial_phis(&mut cx.editor, exit_phis.clone());
    remove_dead(&mut cx.editor, &exit_phis);
}
