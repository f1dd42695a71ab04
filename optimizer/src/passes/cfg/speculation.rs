//! Running a block's instructions before the branch that led to it.

use ir_syntax::edit::{Editor, Position};
use ir_syntax::ir::{BinaryOp, Block, Function, Inst, Op};

use crate::passes::FunctionContext;
use crate::transform::motion::speculate;

fn work(function: &Function, block: Block) -> impl Iterator<Item = Inst> + '_ {
    function.insts(block).filter(|&inst| !function.op(inst).is_debug() && !function.op(inst).is_terminator())
}

/// How many instructions the block has, if each is quick, has no effect and cannot trap, and they are at most `limit`.
pub(super) fn speculation_cost(cx: &FunctionContext<'_>, block: Block, limit: usize) -> Option<usize> {
    use BinaryOp::{FDiv, FRem, SDiv, SRem, UDiv, URem};
    work(&cx.editor, block).try_fold(0, |count, inst| {
        let is_slow = matches!(cx.editor.op(inst), Op::Binary(UDiv | SDiv | URem | SRem | FDiv | FRem))
            || matches!(cx.editor.op(inst), Op::Call(_)) && !cx.editor.ty(inst).is_int();
        (count < limit && !is_slow && cx.effects(inst).is_empty()).then_some(count + 1)
    })
}

/// Moves all but the terminator and the debug records, which would no longer be true, to the end of `above`.
pub(super) fn hoist(editor: &mut Editor, block: Block, above: Block) {
    for inst in work(editor, block).collect::<Vec<_>>() {
        editor.move_inst(inst, Position::End(above));
        speculate(editor, inst);
    }
}
