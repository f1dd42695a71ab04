//! `vect`: an innermost counted loop gets a loop in front of it that does several iterations at once, one in each lane.
//!
//! Branches become masks. More lanes than one register holds are this pass's interleaving: the back end splits them
//! into independent instructions. The old loop stays as it is, for the iterations that are left over and for the case
//! that a check at run time fails.
//!
//! `groups` sorts the accesses, `widen` plans the lanes' work, `order` holds that to the dependences, `plan` chooses how
//! many lanes, and `rewrite` writes the loops.

mod groups;
mod order;
mod plan;
mod rewrite;
mod widen;

use self::plan::Plan;
use crate::passes::loops::place::rewrite_innermost;
use crate::passes::{FunctionContext, Pass, Scope};

pub(super) static PASS: Pass = Pass {
    name: "vect",
    title: "Vectorize this loop",
    summary: "Does several iterations of a loop at once, in the lanes of vectors",
    llvm_name: Some("loop-vectorize"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    rewrite_innermost(cx, "loop not vectorized", Plan::new, |cx, place, plan| {
        cx.done(place.header(), plan.summary(cx));
        rewrite::vectorize(cx, place, &plan);
    });
}
