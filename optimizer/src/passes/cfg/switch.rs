//! Changes to the cases of a `switch` that keep its weights right.

use ir_syntax::ir::{Inst, Node, Op, Symbol};

use crate::passes::FunctionContext;

/// Keeps the cases whose index passes the test.
pub(crate) fn retain_cases(cx: &mut FunctionContext<'_>, switch: Inst, keeps: impl Fn(usize) -> bool) {
    let (editor, block) = (&cx.editor, cx.editor.block_of(switch));
    let (head, cases) = editor.operands(switch).split_at(2);
    let kept = cases.chunks(2).enumerate().filter(|&(case, _)| keeps(case)).flat_map(|(_, pair)| pair);
    let operands: Vec<_> = head.iter().chain(kept).copied().collect();
    // The cases' weights are the last elements.
    let weights = editor.attachment(switch, Symbol::PROF).and_then(|node| cx.module.node(node)).and_then(|node| {
        let first = node.fields.len().checked_sub(cases.len() / 2)?;
        let kept = node.elements().enumerate().filter(|&(place, _)| place < first || keeps(place - first));
        Some(editor.context().new_node(Node::tuple(kept.map(|(_, element)| element))))
    });
    cx.editor.replace_terminator(block, Op::Switch, &operands);
    cx.editor.set_attachment(switch, Symbol::PROF, weights);
}
