//! Cleans up control flow, until nothing changes.
//!
//! A round has two sweeps, so that what one step makes possible is mostly done in the same round. Going down the graph,
//! constant branches are folded, blocks that lose their last way in are removed, and straight lines are merged. Going up,
//! edges are forwarded through blocks that only jump, and a branch left with one target becomes such a jump itself.
//!
//! A block whose address is taken stays, under its own label, and so does all that it reaches.

mod forward;

use ir_syntax::ir::{AttributeKind, Block, Const, ConstantKind, Function, Inst, Op, Type};

use self::forward::Forwarder;
use crate::analysis::side_table;
use crate::passes::{FunctionContext, Pass, Role, Scope};
use crate::semantics::calls::needs_its_ret;

pub(crate) static PASS: Pass = Pass {
    name: "jump",
    title: "Clean up jumps",
    summary: "Bypass empty blocks, fold decided branches, remove unreachable blocks and merge straight lines",
    llvm_name: Some("simplifycfg"),
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    // This alone reads every instruction, and a change to the graph brings no such call.
    if cx.role != Role::Cleanup {
        cx.editor.blocks().collect::<Vec<_>>().into_iter().for_each(|block| end_after_noreturn(cx, block));
    }
    if cx.editor.next_block(cx.editor.entry()).is_none() {
        return;
    }
    let mut revision = None;
    while revision.replace(cx.editor.revision()) != Some(cx.editor.revision()) && !cx.is_cancelled() {
        if cx.editor.blocks().nth(cx.cfg().reverse_postorder().len()).is_some() {
            remove_unreachable(cx);
        }
        sweep_down(cx);
        let mut forwarder = Forwarder::new(cx.graph());
        for &block in cx.cfg().reverse_postorder().iter().rev() {
            forwarder.forward_edges(cx, block);
            fold_branch(cx, block);
        }
    }
}

fn sweep_down(cx: &mut FunctionContext<'_>) {
    let graph = cx.graph();
    let has_one_root = cx.editor.blocks().skip(1).all(|block| !is_root(cx, block));
    for &block in graph.cfg.reverse_postorder() {
        if !cx.editor.has_block(block) {
            continue;
        }
        // A loop that has lost its way in still has its own edges.
        let is_cut_off = cx.editor.predecessors(block).all(|from| has_one_root && graph.dominates(block, from));
        if is_cut_off && !is_root(cx, block) {
            remove(cx, if has_one_root { graph.dominators().subtree(block) } else { std::slice::from_ref(&block) });
        } else {
            let block = merge(cx, block);
            fold_branch(cx, block);
        }
    }
}

fn is_root(cx: &FunctionContext<'_>, block: Block) -> bool {
    block == cx.editor.entry() || cx.module.is_address_taken(&cx.editor, block)
}

fn end_after_noreturn(cx: &mut FunctionContext<'_>, block: Block) {
    let function: &Function = &cx.editor;
    let never_returns = |&inst: &Inst| {
        matches!(function.op(inst), Op::Call(_)) && cx.program().call_has(function, inst, AttributeKind::NoReturn)
    };
    let Some(call) = function.insts(block).find(never_returns) else { return };
    let rest: Vec<Inst> = function.insts_backwards(block).take_while(|&inst| inst != call).collect();
    let is_ended = rest.iter().all(|&inst| function.op(inst) == Op::Unreachable || function.op(inst).is_debug());
    // A token cannot become `poison` in a block that stays.
    let makes_token = rest.iter().any(|&inst| function.ty(inst) == Type::TOKEN);
    if !is_ended && !needs_its_ret(function, call) && !makes_token {
        cx.editor.replace_terminator(block, Op::Unreachable, &[]);
        rest[1..].iter().for_each(|&inst| cx.editor.erase(inst));
        cx.done(call, "ended the block after this `noreturn` call");
    }
}

/// Removes the blocks that neither the entry nor a block whose address is taken can reach.
pub(crate) fn remove_unreachable(cx: &mut FunctionContext<'_>) {
    let mut reached = side_table::<Block, bool>(cx.editor.block_capacity());
    let mut work: Vec<Block> = cx.editor.blocks().filter(|&block| is_root(cx, block)).collect();
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut reached[block], true) {
            work.extend(cx.editor.successors(block));
        }
    }
    remove(cx, &cx.editor.blocks().filter(|&block| !reached[block]).collect::<Vec<_>>());
}

fn remove(cx: &mut FunctionContext<'_>, blocks: &[Block]) {
    for &block in blocks {
        cx.done(block, format_args!("removed `{}`, which nothing reaches", cx.show(block)));
    }
    cx.editor.remove_blocks(blocks);
}

/// Gives the block that now holds this one's instructions.
fn merge(cx: &mut FunctionContext<'_>, block: Block) -> Block {
    let editor = &cx.editor;
    let only_jumps = |&from: &Block| editor.terminator(from).and_then(|last| editor.jump_target(last)).is_some();
    match editor.single_predecessor(block).filter(only_jumps) {
        Some(into) if into != block && !is_root(cx, block) => {
            cx.done(block, format_args!("merged `{}` into `{}`", cx.show(block), cx.show(into)));
            cx.editor.merge_into_predecessor(block);
            into
        }
        _ => block,
    }
}

/// Folds every branch that can go only one way, and removes what that cuts off.
pub(crate) fn fold_branches(cx: &mut FunctionContext<'_>) {
    let graph = cx.editor.graph_revision();
    cx.cfg().reverse_postorder().iter().for_each(|&block| fold_branch(cx, block));
    if cx.editor.graph_revision() != graph {
        remove_unreachable(cx);
    }
}

/// Makes a `br` or a `switch` that can go only one way a jump.
fn fold_branch(cx: &mut FunctionContext<'_>, block: Block) {
    let function: &Function = &cx.editor;
    let chooses = |&last: &Inst| function.op(last) == Op::Switch || function.conditional_branch(last).is_some();
    let Some(branch) = function.terminator(block).filter(chooses) else { return };
    let Some(first) = function.successors(block).next() else { return };
    let decided = constant_target(function, branch).map(|target| (target, "its condition is constant"));
    let unanimous = || function.successors(block).all(|to| to == first).then_some((first, "it has no other target"));
    if let Some((target, why)) = decided.or_else(unanimous) {
        cx.done(branch, format_args!("made this a jump to `{}`: {why}", cx.show(target)));
        cx.editor.jump_instead(block, target);
    }
}

fn constant_target(function: &Function, branch: Inst) -> Option<Block> {
    target_for(function, branch, function.operand(branch, 0).constant()?)
}

/// Where a conditional `br` or a `switch` goes for a value of its condition, if that is a plain integer.
pub(crate) fn target_for(function: &Function, branch: Inst, condition: Const) -> Option<Block> {
    let context = function.context();
    if !matches!(context[condition].kind, ConstantKind::Int(_) | ConstantKind::WideInt(_)) {
        return None;
    }
    if let Some((_, yes, no)) = function.conditional_branch(branch) {
        return Some(if context.is_zero(condition) { no } else { yes });
    }
    let case = function.switch_cases(branch).find(|&(case, _)| case == condition);
    case.map(|(_, target)| target).or(function.operand(branch, 1).block())
}
