//! Cross-jumping: of several blocks with the same code and the same target, one is emitted, and serves the others' edges.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use ir_syntax::ir::{AttributeKind, Block, Flags, Inst, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Graph;
use crate::analysis::shape::{self, Shape};
use crate::semantics::calls::is_note;

/// A block, and the jumps that its place in the order saves.
#[derive(Clone, Copy)]
struct Placed {
    block: Block,
    is_fallen_into: bool,
    falls_out: bool,
}

/// A hash of how a block starts and where it goes, if it may have a twin. Only blocks that share one need a shape.
fn outline_of(graph: &Graph<'_>, block: Block) -> Option<u64> {
    let (function, targets) = (graph.function, graph.cfg.successors(block));
    // With one target, and in one loop, a twin's values can be used only by that target's phis.
    match *targets {
        [to] if graph.cfg.predecessors(to).len() > 1 && !graph.is_crowded(to) => {}
        [] => {}
        _ => return None,
    }
    let first = function.insts(block).find(|&inst| !function.op(inst).is_debug())?;
    Some(FxBuildHasher.hash_one((targets, function.operands(first))))
}

fn shape_of(graph: &Graph<'_>, block: Block) -> Option<Shape> {
    let (module, function) = (graph.module, graph.function);
    let code = shape::code(function, block)?;
    let is_bound = |&inst: &Inst| match function.op(inst) {
        Op::Alloca { .. } => true,
        Op::Call(_) => [AttributeKind::NoMerge, AttributeKind::Convergent]
            .iter()
            .any(|&kind| module.call_has_attribute(function, inst, kind)),
        _ => false,
    };
    let has_work = code[..code.len() - 1].iter().any(|&inst| !is_note(function, inst));
    if !has_work || code.iter().any(is_bound) || module.is_address_taken(function, block) {
        return None;
    }
    Shape::of(function, &code, Flags::all(), |_, _| false, |phi| graph.phi_value(phi, block))
}

/// Each block that is left out, with its twin, in no set order. Outside cold code, none is if that would cost a jump.
pub(super) fn find(graph: &Graph<'_>, order: &[Block]) -> Vec<(Block, Block)> {
    let leads_to = |from: Block, to: Block| graph.function.successors(from).any(|target| target == to);
    let mut groups = FxHashMap::<_, usize>::default();
    let mut members = Vec::<Vec<Placed>>::new();
    let mut outlines: Vec<_> = (1..order.len()).filter_map(|at| Some((outline_of(graph, order[at])?, at))).collect();
    outlines.sort_unstable();
    for &(_, place) in outlines.chunk_by(|one, other| one.0 == other.0).filter(|alike| alike.len() > 1).flatten() {
        let block = order[place];
        let Some(shape) = shape_of(graph, block) else { continue };
        let falls_out = order.get(place + 1).is_some_and(|&next| leads_to(block, next));
        let placed = Placed { block, is_fallen_into: leads_to(order[place - 1], block), falls_out };
        match groups.entry((shape, graph.loops.innermost(block), graph.is_cold(block))) {
            Entry::Occupied(group) => members[*group.get()].push(placed),
            Entry::Vacant(free) => {
                free.insert(members.len());
                members.push(vec![placed]);
            }
        }
    }
    let mut pairs = Vec::new();
    for group in members.iter().filter(|group| group.len() > 1) {
        let Some(kept) = group.iter().rev().max_by_key(|it| (it.falls_out, it.is_fallen_into)) else { continue };
        let is_free = |it: &&Placed| !it.is_fallen_into || kept.falls_out || graph.is_cold(it.block);
        pairs.extend(group.iter().filter(|it| it.block != kept.block).filter(is_free).map(|it| (it.block, kept.block)));
    }
    pairs
}
