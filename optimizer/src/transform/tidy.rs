//! Clears away what a pass has made needless, in the blocks that it worked on and nowhere else.

use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{Block, Inst, Op, Origin, Symbol, Type};
use rustc_hash::FxHashSet;

use super::builder::simplify;

const MAX_ROUNDS: usize = 8;

/// Folds branches, selects and logic on constants, then removes unreachable blocks, needless phis, unused values and
/// needless jumps. The first block is where the region is entered; it stays, and so does what it held before.
pub(crate) fn tidy(editor: &mut Editor, region: &[Block]) {
    let is_added = |&inst: &Inst| editor.origin(inst) == Origin::New && editor.op(inst) != Op::Phi;
    let rest = region[1..].iter().flat_map(|&block| editor.insts(block));
    let insts: Vec<Inst> = editor.insts(region[0]).filter(is_added).chain(rest).collect();
    // Each round finds the constants that the last one's phis turned out to be.
    for _ in 0..MAX_ROUNDS {
        let revision = editor.revision();
        insts.iter().for_each(|&inst| fold(editor, inst));
        remove_unreachable(editor, region);
        remove_trivial_phis(editor, insts.clone());
        if editor.revision() == revision {
            break;
        }
    }
    remove_dead(editor, &insts);
    let members: FxHashSet<Block> = region.iter().copied().collect();
    for &block in region {
        while editor.has_block(block)
            && let Some(next) = editor.terminator(block).and_then(|jump| editor.jump_target(jump))
            && members.contains(&next)
            && ![block, region[0]].contains(&next)
            && editor.use_count(next) == 1
        {
            editor.merge_into_predecessor(next);
        }
    }
    region[1..].iter().for_each(|&block| _ = bypass(editor, block));
}

/// The user's own arithmetic is left as it is written.
fn fold(editor: &mut Editor, inst: Inst) {
    let op = editor.op(inst);
    if let Some((condition, yes, no)) = editor.conditional_branch(inst) {
        if let Some(known) = editor.unsigned_constant(condition) {
            editor.jump_instead(editor.block_of(inst), if known == 0 { no } else { yes });
        }
    } else if op == Op::Select || editor.ty(inst) == Type::I1 || editor.origin(inst) != Origin::Source {
        simplify_in_place(editor, inst);
    }
}

/// Replaces an instruction that needs none, unless it is already removed.
pub(crate) fn simplify_in_place(editor: &mut Editor, inst: Inst) {
    if editor.has_inst(inst)
        && let Some(value) = simplify(editor, editor.op(inst), editor.ty(inst), editor.operands(inst))
        && value != inst.into()
    {
        editor.replace(inst, value);
    }
}

fn remove_unreachable(editor: &mut Editor, region: &[Block]) {
    let mut unreached: FxHashSet<Block> = region.iter().copied().filter(|&block| editor.has_block(block)).collect();
    let is_entered = |&block: &Block| editor.predecessors(block).any(|source| !unreached.contains(&source));
    let mut work: Vec<Block> = region[1..].iter().copied().filter(is_entered).chain([region[0]]).collect();
    while let Some(block) = work.pop() {
        if unreached.remove(&block) {
            work.extend(editor.successors(block));
        }
    }
    let doomed: Vec<Block> = region.iter().copied().filter(|block| unreached.contains(block)).collect();
    editor.remove_blocks(&doomed);
}

/// Removes a block that a pass made, if it only passes one edge of a `br` on.
pub(crate) fn bypass(editor: &mut Editor, block: Block) -> Option<()> {
    let jump = editor.first_inst(block).filter(|_| editor.block_origin(block) != Origin::Source)?;
    let (target, source) = (editor.jump_target(jump)?, editor.single_predecessor(block)?);
    let edge: Use = editor.uses(block).next().filter(|edge| editor.op(edge.inst) == Op::Br)?;
    if editor.successors(source).any(|other| other == target) || editor.attachment(jump, Symbol::LOOP).is_some() {
        return None;
    }
    editor.redirect_edge(edge, target, |editor, phi| editor.phi_value(phi, block).expect("the edge has an entry"));
    editor.remove_blocks(&[block]);
    Some(())
}

/// Replaces those of the phis among `work` that merge only one value.
pub(crate) fn remove_trivial_phis(editor: &mut Editor, mut work: Vec<Inst>) {
    work.retain(|&inst| editor.op(inst) == Op::Phi);
    let members: FxHashSet<Inst> = work.iter().copied().collect();
    while let Some(phi) = work.pop() {
        let mut values = editor.phi_entries(phi).map(|entry| entry.value).filter(|&value| value != phi.into());
        let only = values.next().filter(|&first| values.all(|other| other == first));
        drop(values);
        if let Some(only) = only {
            work.extend(editor.uses(phi).map(|at| at.inst).filter(|user| members.contains(user)));
            editor.replace(phi, only);
        }
    }
}

/// Removes those of `candidates` that only compute a value that nothing but each other uses.
pub(crate) fn remove_dead(editor: &mut Editor, candidates: &[Inst]) {
    use Op::*;
    let only_computes = |op| matches!(op, Phi | ICmp(_) | Binary(_) | Cast(_) | Select | Freeze | GetElementPtr(_));
    let mut dead: FxHashSet<Inst> =
        candidates.iter().copied().filter(|&inst| editor.has_inst(inst) && only_computes(editor.op(inst))).collect();
    let mut live: Vec<Inst> =
        dead.iter().copied().filter(|&inst| editor.uses(inst).any(|at| !dead.contains(&at.inst))).collect();
    while let Some(inst) = live.pop() {
        if dead.remove(&inst) {
            live.extend(editor.operands(inst).iter().filter_map(|operand| operand.inst()));
        }
    }
    candidates.iter().rev().filter(|inst| dead.remove(inst)).for_each(|&inst| editor.erase(inst));
}
