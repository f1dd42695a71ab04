//! `linterchange`: two loops, one right inside the other, change places if memory is then walked in smaller steps.
//!
//! Where some access takes long steps in either order, the nest is *tiled*: a new loop around both lets the inner one
//! do a short stretch at a time, so that the cache lines of that stretch serve the next iterations of the outer one.
//! Both are right unless some dependence goes forward in one loop and backward in the other.

mod nest;
mod rewrite;
mod strides;

use self::nest::Nest;
use self::strides::Strides;
use super::chosen_loops;
use super::place::Place;
use crate::analysis::alias::Alias;
use crate::analysis::loops::Loop;
use crate::passes::{FunctionContext, Pass, Refusal, Scope};
use crate::transform::loop_forms;

pub(super) static PASS: Pass = Pass {
    name: "linterchange",
    title: "Interchange or tile loops",
    summary: "Swaps or tiles two nested loops, so that they walk through memory in smaller steps",
    llvm_name: Some("loop-interchange"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

/// How many iterations of the inner loop a tile has, and the hint that the loop is a tile's already.
const TILE: i128 = 64;
const IS_TILED: &str = "irlsp.loop.tiled";

#[derive(Clone, Copy)]
enum Change {
    Interchange,
    Tile,
}

fn run(cx: &mut FunctionContext<'_>) {
    let (loops, mut alias) = (cx.loops(), Alias::new(cx.program()));
    let has_one_leaf = |&id: &Loop| matches!(loops.children(id), &[inner] if loops.children(inner).is_empty());
    let around =
        |id: Loop| if cx.focus.is_some() && loops.children(id).is_empty() { loops.parent(id) } else { Some(id) };
    let outers: Vec<Loop> = chosen_loops(cx, &loops).into_iter().filter_map(around).filter(has_one_leaf).collect();
    let Some(dominators) = outers.first().map(|_| cx.dominators()) else { return };
    // No nest uses a value of another, so a change to one leaves the others' analysis true.
    for outer in outers.into_iter().map(|id| Place { dominators: &dominators, loops: &loops, id }) {
        match plan(cx, &mut alias, outer) {
            Ok((nest, change)) => {
                let preheader = loop_forms::preheader(&mut cx.editor, &loops, outer.id);
                match change {
                    Change::Interchange => rewrite::interchange(cx, outer, preheader, &nest),
                    Change::Tile => rewrite::tile(cx, outer, preheader, &nest),
                }
            }
            Err(refusal) => cx.refuse("loops stay as they are", refusal),
        }
    }
}

fn plan(cx: &FunctionContext<'_>, alias: &mut Alias<'_>, outer: Place<'_>) -> Result<(Nest, Change), Refusal> {
    let (nest, evolutions) = Nest::of(cx, outer)?;
    let strides = Strides::of(cx, &nest, &evolutions)?;
    let ([outer_cost, inner_cost], inner) = (strides.costs(), Place { id: nest.inner.id, ..outer });
    let is_long = nest.inner.counted.constant_trips(&cx.editor).is_none_or(|trips| trips > 2 * TILE);
    let change = if outer_cost < inner_cost {
        Change::Interchange
    } else if strides.has_reuse_across()
        && is_long
        && nest.can_be_tiled()
        && cx.size_obstacle().is_none()
        && !inner.hints(cx).has(IS_TILED)
    {
        Change::Tile
    } else {
        return Err(Refusal::new(outer.header(), "the inner loop takes the smaller steps already"));
    };
    if [outer, inner].iter().any(|place| place.hints(cx).verdict("llvm.loop.interchange.enable") == Some(false)) {
        return Err(Refusal::new(outer.header(), "their metadata forbids a change"));
    }
    match strides.conflict(alias, &cx.editor, &nest, &evolutions) {
        Some((one, other)) => {
            Err(Refusal::new(one, "this and another access may touch the same memory in an order that would change")
                .also(other))
        }
        None => Ok((nest, change)),
    }
}
