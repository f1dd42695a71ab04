//! Splits *critical* edges: those from a block with several ways out to a block with several ways in. Each edge then
//! has a place where code runs on it alone.

use ir_syntax::edit::Use;
use ir_syntax::ir::{Op, Symbol};

use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "crited",
    title: "Split critical edges",
    summary: "Put a block on each edge from a block with several successors to one with several predecessors",
    llvm_name: Some("break-crit-edges"),
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    let (cfg, dominators) = (cx.cfg(), cx.dominators());
    for &from in cfg.reverse_postorder().iter().filter(|&&from| cfg.successors(from).len() > 1) {
        let Some(inst) = cx.editor.terminator(from) else { continue };
        let loop_id = cx.editor.attachment(inst, Symbol::LOOP);
        // Each new block comes straight after `from`, so the last edge is split first.
        for index in (0..cx.editor.operands(inst).len()).rev() {
            let Some(to) = cx.editor.operand(inst, index).block().filter(|&to| cfg.predecessors(to).len() > 1) else {
                continue;
            };
            let is_pad = cx.editor.first_non_phi(to).is_some_and(|first| cx.editor.op(first).is_pad());
            if is_pad || !matches!(cx.editor.op(inst), Op::Br | Op::Switch | Op::Invoke(_)) {
                cx.missed(inst, format_args!("no block can stand on the edge to `{}`", cx.show(to)));
                continue;
            }
            cx.done(inst, format_args!("split the edge to `{}`", cx.show(to)));
            let name = name_after(&cx.editor, to, "edge");
            let middle = cx.editor.split_edge(Use { inst, index }, name);
            if let Some(jump) =
                cx.editor.terminator(middle).filter(|_| loop_id.is_some() && dominators.dominates(to, from))
            {
                cx.editor.set_attachment(inst, Symbol::LOOP, None);
                cx.editor.set_attachment(jump, Symbol::LOOP, loop_id);
            }
        }
    }
}
