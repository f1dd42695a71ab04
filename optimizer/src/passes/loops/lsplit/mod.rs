//! `lsplit`: a loop that branches on a counter becomes several loops, each with that branch gone.
//!
//! The *guard* is a compare of a counter with an invariant *border*. A *part* is a copy of the loop for one outcome
//! of the guard. A part is entered only if the guard has that outcome. It first computes for how many iterations both
//! the guard and the loop's own exit test will stay as they are, and counts those down in place of making either test.
//!
//! If no counter can wrap, the parts stand in a *row* and the last is the old loop, with its old exit test.
//! Otherwise a part also stops before a counter wraps, and the parts are run in *rounds* until the loop ends.
//!
//! `plan` decides, `count` writes the arithmetic and `rewrite` the control flow.

mod count;
mod plan;
mod rewrite;

use ir_syntax::ir::Block;
use rustc_hash::FxHashSet;

use self::plan::Plan;
use super::chosen_loops;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::loop_forms;
use crate::transform::tidy::{remove_dead, remove_trivial_phis};

pub(crate) static PASS: Pass = Pass {
    name: "lsplit",
    title: "Split loop",
    summary: "Splits a loop that branches on a counter into loops that do not",
    llvm_name: Some("loop-bound-split"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

/// The most instructions that all the parts of one loop may have together.
const SIZE_BUDGET: usize = 1200;
/// How often the parts of a loop are split again, on further guards, and so on.
const MAX_GUARDS: usize = 3;

/// A loop to try, with its share of the budget.
#[derive(Clone, Copy)]
struct Candidate {
    header: Block,
    budget: usize,
}

fn run(cx: &mut FunctionContext<'_>) {
    let loops = cx.loops();
    let headers = chosen_loops(cx, &loops).into_iter().map(|id| loops.header(id));
    let mut candidates: Vec<Candidate> = headers.map(|header| Candidate { header, budget: SIZE_BUDGET }).collect();
    for generation in 0..MAX_GUARDS {
        if candidates.is_empty() || cx.is_cancelled() {
            return;
        }
        let chosen = choose(cx, &candidates, generation == 0);
        candidates = split_all(cx, &chosen);
    }
}

/// The candidates that can be split, each with its preheader. None is inside another.
fn choose(cx: &mut FunctionContext<'_>, candidates: &[Candidate], are_users_loops: bool) -> Vec<(Candidate, Block)> {
    let (dominators, loops) = (cx.dominators(), cx.loops());
    let (mut chosen, mut enclosing) = (Vec::new(), FxHashSet::default());
    for &candidate in candidates {
        let Some(id) = loops.headed_by(candidate.header) else { continue };
        if enclosing.contains(&id) {
            cx.missed(candidate.header, "loop not split: a loop inside it was split instead");
            enclosing.extend(loops.parent(id));
            continue;
        }
        match Plan::new(cx, &dominators, &loops, id, candidate.budget) {
            Ok(_) => {
                chosen.push((candidate, id));
                enclosing.extend(loops.parent(id));
            }
            Err(refusal) if are_users_loops => cx.refuse("loop not split", refusal),
            Err(_) => {}
        }
    }
    chosen.into_iter().map(|(candidate, id)| (candidate, loop_forms::preheader(&mut cx.editor, &loops, id))).collect()
}

/// Gives the parts. One analysis serves all the loops, since splitting one leaves the blocks of the others alone.
fn split_all(cx: &mut FunctionContext<'_>, chosen: &[(Candidate, Block)]) -> Vec<Candidate> {
    let (cfg, dominators, loops) = (cx.cfg(), cx.dominators(), cx.loops());
    let with_id =
        |&(candidate, preheader): &(Candidate, Block)| Some((loops.headed_by(candidate.header)?, candidate, preheader));
    let chosen: Vec<_> = chosen.iter().filter_map(with_id).collect();
    let mut exit_phis = Vec::new();
    for &(id, ..) in &chosen {
        exit_phis.extend(loop_forms::close(&mut cx.editor, (&cfg, &dominators, &loops), id, loops.blocks(id)));
    }
    let mut parts = Vec::new();
    for (id, candidate, preheader) in chosen {
        // Planned anew, because a bound that comes from another loop is now a phi at that loop's exit.
        let Ok(plan) = Plan::new(cx, &dominators, &loops, id, candidate.budget) else { continue };
        cx.done(plan.guard.compare, &plan.summary);
        let headers = rewrite::split(&mut cx.editor, cx.module, &loops, &plan, preheader);
        parts.extend(headers.iter().map(|&header| Candidate { header, budget: candidate.budget / headers.len() }));
    }
    remove_trivial_phis(&mut cx.editor, exit_phis.clone());
    remove_dead(&mut cx.editor, &exit_phis);
    parts
}
