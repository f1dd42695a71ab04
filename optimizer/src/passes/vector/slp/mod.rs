//! `slp`: like statements that stand side by side become one statement on vectors.
//!
//! A *seed* is a run of stores to neighbouring addresses, some terms of a long sum, or some phis of a loop. From there
//! `grow` follows the operands, a *bundle* of one scalar for each lane at a time, for as long as those are computed alike.
//! `price` weighs the result, and `tree` writes it.
//!
//! The method is Larsen and Amarasinghe's superword-level parallelism, grown from the uses upward.

mod grow;
mod price;
mod seeds;
mod tree;

use self::grow::{Scene, grow};
use self::seeds::Seed;
use self::tree::Tree;
use crate::analysis::alias::Alias;
use crate::passes::{FunctionContext, Pass, Scope};

pub(super) static PASS: Pass = Pass {
    name: "slp",
    title: "Vectorize straight-line code",
    summary: "Makes like statements on neighbouring memory one statement on vectors",
    llvm_name: Some("slp-vectorizer"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How many trees are tried in one function.
const MAX_TRIES: usize = 4096;

fn run(cx: &mut FunctionContext<'_>) {
    let (cfg, loops) = (cx.cfg(), cx.loops());
    let seeds = seeds::find(cx, &cfg, &loops);
    let Some(Ok(target)) = seeds.first().map(|_| cx.target()) else { return };
    let mut scene = Scene { loops: &loops, target, alias: Alias::new(cx.program()) };
    let mut tries = 0..MAX_TRIES;
    for Seed { kind, scalars } in seeds {
        let (mut rest, mut reason) = (&scalars[..], None);
        while rest.len() >= kind.least_lanes() {
            if tries.next().is_none() || cx.is_cancelled() {
                return cx.missed(rest[0], format_args!("stopped here, after {MAX_TRIES} tries"));
            }
            let most = (target.lanes(kind.element(&cx.editor, rest[0])) as usize).min(1 << rest.len().ilog2());
            let widths = (kind.least_lanes().ilog2()..=most.ilog2()).rev().map(|power| 1 << power);
            let mut trees = widths.map(|lanes| grow(cx, &mut scene, kind, &rest[..lanes]));
            let tree = trees.find_map(|tree| tree.map_err(|why| _ = reason.get_or_insert(why)).ok());
            rest = &rest[tree.as_ref().map_or(1, Tree::lanes)..];
            if let Some(tree) = tree {
                tree.write(cx, target);
                reason = None;
            }
        }
        if let Some(Some(refusal)) = reason {
            cx.refuse("not vectorized", refusal);
        }
    }
}
