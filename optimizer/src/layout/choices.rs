//! If-conversion: a branch between two short ways gives way to computing both, and picking by conditional moves.

use ir_syntax::ir::{BinaryOp, Block, Inst, Op, Type, Value};

use super::Graph;

/// The most instructions of the two ways together, and the most values that are picked.
const MOST_INSTRUCTIONS: usize = 3;
const MOST_PICKS: usize = 2;
/// A branch that goes one way more often than this is predicted well enough.
const PREDICTABLE: f64 = 0.8;

/// A branch that needs no jump.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    /// The last block before the two ways join, for a true condition and a false one. For a way with no block of its
    /// own, that is the branch's.
    pub(crate) ways: [Block; 2],
    pub(crate) join: Block,
}

fn fits_register(ty: Type) -> bool {
    ty == Type::PTR || ty.int_bits().is_some_and(|bits| bits <= 64)
}

/// Whether an instruction takes a cycle or so, and does no harm when it runs in vain.
fn is_cheap(graph: &Graph<'_>, inst: Inst) -> bool {
    let (function, operands) = (graph.function, graph.function.operands(inst));
    let is_simple = match function.op(inst) {
        Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem) => false,
        Op::Binary(BinaryOp::Mul) => operands[1].constant().is_some(),
        Op::GetElementPtr(_) => operands.len() <= 2,
        Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Freeze => true,
        _ => false,
    };
    is_simple && operands.iter().chain([&inst.into()]).all(|&value| is_at_hand(graph, value))
}

/// The address of a thread-local variable may take a call, and so may an expression with one.
fn is_at_hand(graph: &Graph<'_>, value: Value) -> bool {
    let is_plain = |constant| {
        let mut is_thread_local = false;
        graph.module.context().walk_constant(constant, &mut |part| {
            let global = part.named_global().and_then(|name| graph.module.global(name));
            is_thread_local |= global.is_some_and(|global| global.thread_local.is_some());
        });
        !is_thread_local
    };
    fits_register(graph.function.ty(value)) && value.constant().is_none_or(is_plain)
}

/// Where a block leads that only `head` leads to, and how many instructions it has, if all are cheap.
fn as_way(graph: &Graph<'_>, head: Block, block: Block) -> Option<(Block, usize)> {
    let function = graph.function;
    let target =
        function.jump_target(function.terminator(block)?).filter(|_| graph.cfg.predecessors(block) == [head])?;
    let mut code = function.insts_backwards(block).skip(1).filter(|&inst| !function.op(inst).is_debug());
    let count =
        code.try_fold(0, |count, inst| (count < MOST_INSTRUCTIONS && is_cheap(graph, inst)).then_some(count + 1))?;
    (!graph.module.is_address_taken(function, block)).then_some((target, count))
}

pub(super) fn find(graph: &Graph<'_>, head: Block) -> Option<Choice> {
    let (function, (yes, no)) = (graph.function, graph.branch_targets(head)?);
    if graph.frequencies.choice(head).probabilities.iter().any(|&probability| probability > PREDICTABLE) {
        return None;
    }
    let (ways, join, count) = match (as_way(graph, head, yes), as_way(graph, head, no)) {
        (Some((join, one)), Some((other, another))) if join == other => ([yes, no], join, one + another),
        (Some((join, count)), _) if join == no => ([yes, head], join, count),
        (_, Some((join, count))) if join == yes => ([head, no], join, count),
        _ => return None,
    };
    if count > MOST_INSTRUCTIONS || join == head || graph.is_crowded(join) {
        return None;
    }
    let mut picks = 0;
    for phi in function.phis(join) {
        let (one, other) = (graph.phi_value(phi, ways[0])?, graph.phi_value(phi, ways[1])?);
        picks += usize::from(one != other);
        if picks > MOST_PICKS || one != other && !(is_at_hand(graph, one) && is_at_hand(graph, other)) {
            return None;
        }
    }
    Some(Choice { ways, join })
}
