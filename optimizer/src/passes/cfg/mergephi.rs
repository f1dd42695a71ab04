//! Removes a block that only merges values for the phis of the next block, which then merge them directly.

use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{Block, Inst, Op, Symbol, Value};

use crate::analysis::cycles;
use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "mergephi",
    title: "Merge chained phis",
    summary: "Remove blocks whose only work is phis that feed the phis of the next block",
    llvm_name: Some("simplifycfg"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    let cfg = cx.cfg();
    // A loop keeps its one way in and its one way back.
    let is_header = |block: Block| cycles::is_header(&cfg, block);
    let mut checked = None;
    // From the bottom up, so that no entry is moved twice.
    for &block in cfg.reverse_postorder().iter().rev() {
        let Some(target) = fed_block(&cx.editor, block) else { continue };
        if is_header(block)
            || checked != Some(target) && is_header(target)
            || cx.module.is_address_taken(&cx.editor, block)
        {
            continue;
        }
        checked = Some(target);
        let editor = &cx.editor;
        let edges: Vec<Use> = editor.uses(block).collect();
        let can_move = |edge: &Use| {
            let from = editor.block_of(edge.inst);
            let agrees = |phi| editor.phi_value(phi, from).is_none_or(|own| own == passed_on(editor, phi, block, from));
            matches!(editor.op(edge.inst), Op::Br | Op::Switch) && editor.phis(target).all(agrees)
        };
        if !edges.iter().all(can_move) {
            cx.missed(block, "these phis stay: an edge cannot move, or a phi tells it from a direct one");
            continue;
        }
        cx.done(block, format_args!("merged these phis into those of `{}`", cx.show(target)));
        for edge in edges {
            let from = cx.editor.block_of(edge.inst);
            cx.editor.redirect_edge(edge, target, |editor, phi| passed_on(editor, phi, block, from));
        }
        cx.editor.remove_blocks(&[block]);
    }
}

/// The block that this one jumps to, if it has phis, does nothing else, and only that block's phis use them.
fn fed_block(editor: &Editor, block: Block) -> Option<Block> {
    editor.phis(block).next()?;
    let jump = editor.insts(block).find(|&inst| editor.op(inst) != Op::Phi && !editor.op(inst).is_debug())?;
    let target = editor.jump_target(jump).filter(|_| editor.attachment(jump, Symbol::LOOP).is_none())?;
    let is_on_edge = |at: Use| editor.op(at.inst) == Op::Phi && editor.operand(at.inst, at.index + 1) == block.into();
    editor.phis(block).all(|phi| editor.uses(phi).all(is_on_edge)).then_some(target)
}

/// What a phi after `block` takes if that was entered from `from`.
fn passed_on(editor: &Editor, phi: Inst, block: Block, from: Block) -> Value {
    let value = editor.phi_value(phi, block).expect("a phi has an entry for each edge");
    let inner = value.inst().filter(|&inner| editor.block_of(inner) == block);
    inner.and_then(|inner| editor.phi_value(inner, from)).unwrap_or(value)
}
