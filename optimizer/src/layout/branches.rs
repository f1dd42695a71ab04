//! Given the order, which branches are inverted and which jumps are dropped.

use ir_syntax::ir::{Block, Op};

use super::{EmitPlan, Exit, Graph};

/// Each block that only jumps and stands between a conditional branch and that branch's other target, with where it
/// jumps. The branch can go there itself, and fall through to the other target.
pub(super) fn hops(graph: &Graph<'_>, plan: &EmitPlan) -> Vec<(Block, Block)> {
    let hop = |&[from, block, next]: &[Block; 3]| {
        let ((yes, no), target) = (graph.branch_targets(from)?, graph.passes_on(block)?);
        let targets = (plan.destination(yes), plan.destination(no));
        let hops = (targets == (block, next) || targets == (next, block)) && plan.destination(target) != next;
        hops.then_some((block, target))
    };
    plan.order.array_windows().filter_map(hop).collect()
}

/// How a block ends when `next` is emitted after it.
pub(super) fn exit(graph: &Graph<'_>, plan: &EmitPlan, block: Block, next: Option<Block>) -> Exit {
    let comes_next = |target| next == Some(plan.destination(target));
    if let Some(choice) = plan.choice(block) {
        return Exit::Jump { target: choice.join, falls_through: comes_next(choice.join) };
    }
    if let Some((yes, no)) = graph.branch_targets(block) {
        // Where neither comes next, the likelier target is reached by the first jump.
        let inverted = !comes_next(no) && (comes_next(yes) || false_is_likelier(graph, block));
        let (taken, otherwise) = if inverted { (no, yes) } else { (yes, no) };
        return Exit::Branch { inverted, taken, otherwise, falls_through: comes_next(otherwise) };
    }
    let function = graph.function;
    match (function.terminator(block).map(|last| function.op(last)), function.successors(block).next()) {
        (Some(Op::Br | Op::Invoke(_)), Some(target)) => Exit::Jump { target, falls_through: comes_next(target) },
        _ => Exit::Other,
    }
}

fn false_is_likelier(graph: &Graph<'_>, from: Block) -> bool {
    matches!(graph.frequencies.choice(from).probabilities[..], [yes, no] if no > yes)
}
