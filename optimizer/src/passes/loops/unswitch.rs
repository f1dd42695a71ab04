//! `unswitch`: an innermost loop that branches on an invariant becomes two loops, and the branch chooses between them.
//!
//! The condition is frozen. It may be poison, and the loop might never have come to branch on it.

use ir_syntax::ir::{Block, Inst, Op};

use super::{chosen_loops, copy_obstacle, prepare_for_copying};
use crate::analysis::loops::{Loop, Loops};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::builder::Builder;
use crate::transform::clone::RegionCopy;
use crate::transform::loop_forms;
use crate::transform::tidy::{remove_trivial_phis, tidy};

pub(super) static PASS: Pass = Pass {
    name: "unswitch",
    title: "Unswitch loop",
    summary: "Tests a condition that a loop does not change once, and runs a copy of the loop for each outcome",
    llvm_name: Some("simple-loop-unswitch"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

/// The most instructions in a loop that is copied.
const MAX_SIZE: usize = 60;

fn run(cx: &mut FunctionContext<'_>) {
    let (loops, mut plans) = (cx.loops(), Vec::new());
    for id in chosen_loops(cx, &loops).into_iter().filter(|&id| loops.children(id).is_empty()) {
        let Some(branch) = invariant_branch(cx, &loops, id) else { continue };
        match cx.size_obstacle().or_else(|| copy_obstacle(cx, &loops, id, MAX_SIZE)) {
            Some(reason) => cx.missed(branch, format_args!("loop not unswitched: {reason}")),
            None => plans.push((id, branch)),
        }
    }
    let headers: Vec<Block> = plans.iter().map(|&(id, _)| loops.header(id)).collect();
    let preheaders: Vec<Block> =
        plans.iter().map(|&(id, _)| loop_forms::preheader(&mut cx.editor, &loops, id)).collect();
    let (bodies, exit_phis) = prepare_for_copying(cx, &headers);
    for ((blocks, preheader), (_, branch)) in bodies.into_iter().zip(preheaders).zip(plans) {
        cx.done(branch, "moved this test before the loop, which now has a copy for each outcome");
        unswitch(cx, preheader, &blocks, branch);
    }
    remove_trivial_phis(&mut cx.editor, exit_phis);
}

fn invariant_branch(cx: &FunctionContext<'_>, loops: &Loops, id: Loop) -> Option<Inst> {
    let editor = &cx.editor;
    loops.blocks(id).iter().filter_map(|&block| editor.terminator(block)).find(|&branch| {
        editor.conditional_branch(branch).is_some_and(|(condition, yes, no)| {
            yes != no
                && condition.is_local()
                && condition.inst().is_none_or(|inst| !loops.contains(id, editor.block_of(inst)))
        })
    })
}

fn unswitch(cx: &mut FunctionContext<'_>, preheader: Block, blocks: &[Block], branch: Inst) {
    let (editor, header) = (&mut cx.editor, blocks[0]);
    let condition = editor.operand(branch, 0);
    let copy = RegionCopy::new(editor, cx.module, blocks, blocks[blocks.len() - 1], "else");
    for inst in blocks.iter().flat_map(|&block| editor.insts(block)).collect::<Vec<_>>() {
        if matches!(editor.op(inst), Op::Br | Op::Select) && editor.operand(inst, 0) == condition {
            editor.set_operand(inst, 0, cx.module.context().bool(true));
            editor.set_operand(copy.inst(inst), 0, cx.module.context().bool(false));
        }
    }
    let frozen = Builder { editor, block: preheader, like: branch }.freeze(condition);
    editor.replace_terminator(preheader, Op::Br, &[frozen, header.into(), copy.block(header).into()]);
    for phi in editor.phis(header).collect::<Vec<_>>() {
        let start = editor.phi_value(phi, preheader).expect("a phi has an entry for each edge");
        editor.add_phi_entry(copy.inst(phi), start, preheader);
    }
    let copies = blocks.iter().map(|&block| copy.block(block));
    tidy(editor, &[preheader].into_iter().chain(blocks.iter().copied()).chain(copies).collect::<Vec<_>>());
}
