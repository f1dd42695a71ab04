//! Writes the emit order into the text. No edge changes: a `br` always names its targets.

use ir_syntax::ir::Block;

use crate::layout::EmitPlan;
use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "layout",
    title: "Put blocks in emit order",
    summary: "Order blocks as they are emitted: likely paths straight, loop tests at the bottom, cold blocks last",
    llvm_name: None,
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    let plan = EmitPlan::new(cx.module, &cx.editor);
    let before: Vec<Block> = cx.editor.blocks().collect();
    // This leaves the unreachable blocks at the end, in their old order.
    for &[previous, block] in plan.text_order().array_windows() {
        cx.editor.move_block(block, previous);
    }
    let moved = cx.editor.blocks().zip(&before).filter(|&(now, &before)| now != before).count();
    if moved > 0 {
        cx.done(cx.editor.entry(), format_args!("gave {moved} of {} blocks a new place", before.len()));
    }
}
