//! Moves a computation down into the arm of a branch that has all its uses, so that the other paths skip it.
//!
//! Nothing moves into a loop. A load moves only into the next block, and past no write.

use ir_syntax::edit::Position;
use ir_syntax::graph::Dominators;
use ir_syntax::ir::{Block, Inst, Op};

use crate::analysis::alias::is_simple_access;
use crate::analysis::loops::Loops;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;
use crate::transform::loop_forms::reading_block;

pub(crate) static PASS: Pass = Pass {
    name: "sink",
    title: "Sink computations to their uses",
    summary: "Move a computation into the branch that uses it, so that the other paths skip it",
    llvm_name: Some("sink"),
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

/// How far down the dominator tree a use may be.
const MAX_DISTANCE: u32 = 64;

fn run(cx: &mut FunctionContext<'_>) {
    let (cfg, dominators, loops) = (cx.cfg(), cx.dominators(), cx.loops());
    // Backwards, so that operands follow their users.
    for &block in cfg.reverse_postorder().iter().rev().filter(|&&block| !dominators.children(block).is_empty()) {
        let (mut previous, mut is_before_write) = (cx.editor.last_inst(block), false);
        while let Some(inst) = previous {
            previous = cx.editor.previous_inst(inst);
            let (op, effects) = (cx.editor.op(inst), cx.effects(inst));
            is_before_write |= effects.contains(Effects::WRITES);
            let is_load = matches!(op, Op::Load(_)) && is_simple_access(&cx.editor, inst) && !is_before_write;
            if !is_load && (!effects.is_empty() || op.call().is_some()) {
                continue;
            }
            let Some(target) = destination(cx, &dominators, &loops, inst, is_load) else { continue };
            cx.done(inst, format_args!("moved this into `{}`, above all its uses", cx.show(target)));
            let editor = &mut cx.editor;
            editor.move_inst(inst, Position::AfterPhis(target));
            for at in editor.debug_uses(inst).collect::<Vec<_>>() {
                if !dominators.dominates(target, editor.block_of(at.inst)) {
                    editor.set_operand(at.inst, at.index, editor.context().poison(editor.ty(inst)));
                }
            }
        }
    }
}

fn destination(
    cx: &FunctionContext<'_>,
    dominators: &Dominators,
    loops: &Loops,
    inst: Inst,
    is_load: bool,
) -> Option<Block> {
    let (editor, home) = (&cx.editor, cx.editor.block_of(inst));
    let is_near =
        |&block: &Block| (1..=MAX_DISTANCE).contains(&dominators.depth(block).wrapping_sub(dominators.depth(home)));
    let mut readers = editor.uses(inst).map(|at| Some(reading_block(editor, at)).filter(is_near));
    let first = readers.next()??;
    let lowest = readers.try_fold(first, |common, reader| Some(dominators.common(common, reader?)))?;
    let is_arm = |&block: &Block| {
        let is_chosen = |from: Block| editor.successors(from).nth(1).is_some() && (from == home || !is_load);
        // Work on a back edge would cost each iteration a jump, and hide that the loop is tested at the bottom.
        let is_back_edge = editor
            .first_inst(block)
            .and_then(|first| editor.jump_target(first))
            .is_some_and(|to| dominators.dominates(to, block));
        editor.single_predecessor(block).is_some_and(is_chosen)
            && !is_back_edge
            && loops.innermost(block).is_none_or(|id| loops.contains(id, home))
            && editor.first_non_phi(block).is_some_and(|first| !editor.op(first).is_pad())
    };
    std::iter::successors(Some(lowest), |&block| dominators.immediate(block)).take_while(is_near).find(is_arm)
}
