//! Given the order, which branches are inverted and which jumps are dropped.

use ir_syntax::ir::{Block, Op};

use super::{Exit, Graph};

/// Each block that only jumps and stands between a conditional branch and that branch's other target, with where it
/// jumps. The branch can go there itself, and fall through to the other target.
pub(super) fn hops<'a>(graph: &'a Graph<'_>, order: &'a [Block]) -> impl Iterator<Item = (Block, Block)> + 'a {
    order.array_windows().filter_map(|&[from, block, next]| {
        let (targets, target) = (graph.branch_targets(from)?, graph.passes_on(block)?);
        let hops = (targets == (block, next) || targets == (next, block)) && target != next;
        hops.then_some((block, target))
    })
}

/// How a block ends when `next` is emitted after it.
pub(super) fn exit(graph: &Graph<'_>, block: Block, next: Option<Block>) -> Exit {
    if let Some((yes, no)) = graph.branch_targets(block) {
        // Where neither comes next, the likelier target is reached by the first jump.
        let inverted = next != Some(no) && (next == Some(yes) || false_is_likelier(graph, block));
        let (taken, otherwise) = if inverted { (no, yes) } else { (yes, no) };
        return Exit::Branch { inverted, taken, otherwise, falls_through: next == Some(otherwise) };
    }
    let function = graph.function;
    match (function.terminator(block).map(|last| function.op(last)), function.successors(block).next()) {
        (Some(Op::Br | Op::Invoke(_)), Some(target)) => Exit::Jump { target, falls_through: next == Some(target) },
        _ => Exit::Other,
    }
}

fn false_is_likelier(graph: &Graph<'_>, from: Block) -> bool {
    matches!(graph.frequencies.choice(from).probabilities[..], [yes, no] if no > yes)
}
