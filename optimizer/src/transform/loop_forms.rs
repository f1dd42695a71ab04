//! The shapes that make a loop easy to change: a preheader, one latch, and closed SSA.
//!
//! Each is for one loop, so that a pass leaves no trace in the loops that it does not change.

use ir_syntax::edit::{Editor, Use};
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Inst, Op, Symbol, Value};
use rustc_hash::FxHashMap;

use super::tidy::remove_trivial_phis;
use super::{add_phi, name_after};
use crate::analysis::loops::{Loop, Loops};

/// Why the edges into a header cannot be led through a new block, if so.
pub(crate) fn header_obstacle(editor: &Editor, header: Block) -> Option<String> {
    if editor.first_non_phi(header).is_some_and(|first| editor.op(first).is_pad()) {
        return Some("it is entered by unwinding".into());
    }
    let fixed =
        editor.uses(header).map(|edge| editor.op(edge.inst)).find(|op| matches!(op, Op::IndirectBr | Op::CallBr(_)));
    fixed.map(|op| format!("it is entered by `{}`", op.name()))
}

/// The one block that enters the loop and only does that, made if there is none. See [`header_obstacle`].
pub(crate) fn preheader(editor: &mut Editor, loops: &Loops, id: Loop) -> Block {
    let header = loops.header(id);
    let edges: Vec<Use> = editor.uses(header).filter(|edge| !loops.contains(id, editor.block_of(edge.inst))).collect();
    let before = editor.previous_block(header).expect("the entry is no header");
    funnel(editor, header, &edges, before, "preheader")
}

/// The one block that jumps back to the header and only does that, made if there is none.
pub(crate) fn single_latch(editor: &mut Editor, header: Block, preheader: Block, after: Block) -> Block {
    let edges: Vec<Use> = editor.uses(header).filter(|edge| editor.block_of(edge.inst) != preheader).collect();
    let latch = funnel(editor, header, &edges, after, "latch");
    move_loop_id(editor, edges.iter().map(|edge| edge.inst), latch);
    latch
}

/// Takes the loop id from branches that are no longer back edges to the block that now is the latch.
pub(crate) fn move_loop_id(editor: &mut Editor, branches: impl IntoIterator<Item = Inst>, latch: Block) {
    let (Some(target), mut id) = (editor.terminator(latch), None) else { return };
    for branch in branches {
        id = id.or(editor.attachment(branch, Symbol::LOOP));
        editor.set_attachment(branch, Symbol::LOOP, None);
    }
    editor.set_attachment(target, Symbol::LOOP, id);
}

/// Leads some of the edges into `target` through one block that ends in a jump.
fn funnel(editor: &mut Editor, target: Block, edges: &[Use], after: Block, suffix: &str) -> Block {
    if let [edge] = edges
        && editor.jump_target(edge.inst).is_some()
    {
        return editor.block_of(edge.inst);
    }
    let block = editor.add_block(name_after(editor, target, suffix), Some(after));
    editor.append_jump(block, target, edges.first().map(|edge| edge.inst));
    let mut merges = Vec::new();
    for phi in editor.phis(target).collect::<Vec<_>>() {
        let merge = add_phi(editor, block, phi, "merged");
        for edge in edges {
            let from = editor.block_of(edge.inst);
            let value = editor.remove_phi_entry(phi, from).expect("a phi has an entry for each edge");
            editor.add_phi_entry(merge, value, from);
        }
        editor.add_phi_entry(phi, merge.into(), block);
        merges.push(merge);
    }
    edges.iter().for_each(|edge| editor.set_operand(edge.inst, edge.index, block));
    remove_trivial_phis(editor, merges);
    block
}

/// The block in which an operand is read: for a phi, the source of the edge.
pub(crate) fn reading_block(editor: &Editor, at: Use) -> Block {
    let edge_source = (editor.op(at.inst) == Op::Phi).then(|| editor.operand(at.inst, at.index + 1).block());
    edge_source.flatten().unwrap_or_else(|| editor.block_of(at.inst))
}

/// Makes the values of `blocks` leave their loop only through phis on its exit edges, so that a copy of the loop
/// has only to add entries to those. It gives the new phis. No edge changes.
///
/// The phis stand in *gates*: blocks outside the loop whose immediate dominator is inside. Each later use is
/// dominated by exactly one gate, so no path from the loop to the use is walked.
pub(crate) fn close(
    editor: &mut Editor,
    (cfg, dominators, loops): (&Cfg, &Dominators, &Loops),
    id: Loop,
    blocks: &[Block],
) -> Vec<Inst> {
    let below = loops.blocks(id).iter().flat_map(|&block| dominators.children(block)).copied();
    let mut gates: Vec<Block> = below.filter(|&block| !loops.contains(id, block)).collect();
    // A subtree is one run of the preorder, so where that run starts in memory gives its root's place.
    let place = |block: Block| dominators.subtree(block).as_ptr();
    gates.sort_unstable_by_key(|&gate| place(gate));
    let gate_above = |block: Block| {
        let start = cfg.is_reachable(block).then(|| place(block))?;
        let before = &gates[..gates.partition_point(|&gate| place(gate) <= start)];
        before.last().copied().filter(|&gate| dominators.dominates(gate, block))
    };
    let mut made = Vec::new();
    for inst in blocks.iter().flat_map(|&block| editor.insts(block)).collect::<Vec<_>>() {
        let mut phis = FxHashMap::<Block, Inst>::default();
        let mut work: Vec<Use> = editor.uses(inst).collect();
        while let Some(at) = work.pop() {
            let Some(gate) = gate_above(reading_block(editor, at)) else { continue };
            let phi = *phis.entry(gate).or_insert_with(|| {
                let phi = add_phi(editor, gate, inst, "out");
                for (entry, &source) in cfg.predecessors(gate).iter().enumerate() {
                    editor.add_phi_entry(phi, inst.into(), source);
                    work.push(Use { inst: phi, index: 2 * entry });
                }
                made.push(phi);
                phi
            });
            editor.set_operand(at.inst, at.index, phi);
        }
        // A debug record must not cause a phi, so without one its variable is unknown after the loop.
        for at in editor.debug_uses(inst).collect::<Vec<_>>() {
            if let Some(gate) = gate_above(editor.block_of(at.inst)) {
                let unknown = || Value::from(editor.context().poison(editor.ty(inst)));
                editor.set_operand(at.inst, at.index, phis.get(&gate).map_or_else(unknown, |&phi| phi.into()));
            }
        }
    }
    made
}

/// Gives a new phi of a header its value from a latch, which may have several edges back.
pub(crate) fn add_back_entries(editor: &mut Editor, phi: Inst, value: Value, latch: Block) {
    let edges = editor.successors(latch).filter(|&to| to == editor.block_of(phi)).count();
    (0..edges).for_each(|_| editor.add_phi_entry(phi, value, latch));
}
