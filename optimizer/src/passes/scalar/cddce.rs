//! Dead code elimination by control dependence (Cytron and others).
//!
//! As in `dce`, only what has an effect is live at first. But a branch is live only if it decides whether something
//! live runs, which is so for the branches in the post-dominance frontier of that block. A dead branch becomes a jump.
//! A branch that closes a cycle is always live, since a loop may be endless.

use cranelift_entity::SecondaryMap;
use ir_syntax::ir::{Block, Function, Inst, Op};

use super::dce;
use crate::analysis::frontier::Frontiers;
use crate::analysis::post_dominators::PostDominators;
use crate::analysis::side_table;
use crate::passes::cfg::jump;
use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "cddce",
    title: "Remove dead code and branches",
    summary: "Remove dead instructions, and branches on which nothing that is needed depends",
    llvm_name: Some("adce"),
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    dce::run(cx);
    let cfg = cx.cfg();
    let chooses = |function: &Function, last: Inst| {
        function.op(last) == Op::Switch || function.conditional_branch(last).is_some()
    };
    let branches = cfg.reverse_postorder().iter().filter_map(|&block| cx.editor.terminator(block));
    let mut branches: Vec<Inst> = branches.filter(|&last| chooses(&cx.editor, last)).collect();
    if branches.is_empty() {
        return;
    }
    let post_dominators = PostDominators::new(&cfg);
    let live = find_live(cx, &post_dominators);
    branches.retain(|&branch| !live[branch]);
    for &branch in &branches {
        let (editor, block) = (&cx.editor, cx.editor.block_of(branch));
        // Any target would do, but the debug records on the way to the join would then say what may not be so.
        let join = post_dominators.immediate(block).filter(|&join| editor.phis(join).next().is_none());
        let target = join.unwrap_or(cfg.successors(block)[0]);
        cx.done(branch, format_args!("made this a jump to `{}`: nothing depends on its choice", cx.show(target)));
        cx.editor.jump_instead(block, target);
    }
    if !branches.is_empty() {
        jump::remove_unreachable(cx);
        dce::run(cx);
    }
}

fn find_live(cx: &FunctionContext<'_>, post_dominators: &PostDominators) -> SecondaryMap<Inst, bool> {
    let (function, cfg): (&Function, _) = (&cx.editor, cx.cfg());
    let mut work = Vec::new();
    for &block in cfg.reverse_postorder() {
        let closes_cycle = cfg.successors(block).iter().any(|&target| cfg.place(target) <= cfg.place(block));
        work.extend(function.insts(block).filter(|&inst| match function.op(inst) {
            Op::Br | Op::Switch => closes_cycle,
            op => !op.is_debug() && !cx.effects(inst).is_removable(),
        }));
    }
    let mut frontiers = Frontiers::new(&post_dominators.reversed, &post_dominators.tree);
    let mut live = side_table::<Inst, bool>(function.inst_capacity());
    let mut is_needed = side_table::<Block, bool>(function.block_capacity());
    while let Some(inst) = work.pop() {
        let block = function.block_of(inst);
        if std::mem::replace(&mut live[inst], true) || !cfg.is_reachable(block) {
            continue;
        }
        work.extend(function.operands(inst).iter().filter_map(|operand| operand.inst()));
        if function.op(inst) == Op::Phi {
            work.extend(function.phi_entries(inst).filter_map(|entry| function.terminator(entry.block)));
        }
        if !std::mem::replace(&mut is_needed[block], true) {
            frontiers.take(&post_dominators.tree, block, |decider| work.extend(function.terminator(decider)));
        }
    }
    live
}
