//! `cunroll`: an innermost loop that runs a small constant number of times becomes that many copies of its body.
//!
//! Each copy is peeled off the front, with its counting test known to pass. What is left of the loop is then the last
//! iteration, in which the test fails. Other exits stay in every copy.

use ir_syntax::ir::{Block, Symbol};

use super::{chosen_loops, copy_obstacle, has_hint, prepare_for_copying};
use crate::analysis::evolution::{self, CountingExit};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::clone::RegionCopy;
use crate::transform::loop_forms;
use crate::transform::tidy::{remove_trivial_phis, tidy};

pub(super) static PASS: Pass = Pass {
    name: "cunroll",
    title: "Unroll loop completely",
    summary: "Replaces a loop that runs a small constant number of times by copies of its body",
    llvm_name: Some("loop-unroll-full"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

const MAX_COPIES: usize = 16;
/// The most instructions in all the copies of one loop.
const MAX_SIZE: usize = 200;

struct Plan {
    exit: CountingExit,
    copies: usize,
    preheader: Block,
    latch: Block,
}

fn run(cx: &mut FunctionContext<'_>) {
    let (loops, dominators, mut counted) = (cx.loops(), cx.dominators(), Vec::new());
    for id in chosen_loops(cx, &loops).into_iter().filter(|&id| loops.children(id).is_empty()) {
        let (_, exit) = evolution::analyze(&cx.editor, cx.module.types(), &dominators, &loops, id);
        let copies = exit
            .and_then(|exit| exit.times_passed(&cx.editor))
            .map(|count| usize::try_from(count).unwrap_or(usize::MAX));
        let obstacle = match copies {
            None => Some("its count is not constant".into()),
            Some(copies) if copies > MAX_COPIES => Some(format!("it repeats more than {MAX_COPIES} times")),
            _ if has_hint(cx, &loops, id, "llvm.loop.unroll.disable") => Some("its metadata forbids that".into()),
            Some(copies) => cx
                .size_obstacle()
                .filter(|_| copies > 0)
                .or_else(|| copy_obstacle(cx, &loops, id, MAX_SIZE / copies.max(1))),
        };
        match obstacle {
            Some(reason) => cx.missed(loops.header(id), format_args!("loop not unrolled: {reason}")),
            None => counted.extend(exit.zip(copies).map(|(exit, copies)| (id, exit, copies))),
        }
    }
    let headers: Vec<Block> = counted.iter().map(|&(id, ..)| loops.header(id)).collect();
    let mut plans = Vec::new();
    for (id, exit, copies) in counted {
        let (preheader, blocks) = (loop_forms::preheader(&mut cx.editor, &loops, id), loops.blocks(id));
        let latch = loop_forms::single_latch(&mut cx.editor, blocks[0], preheader, blocks[blocks.len() - 1]);
        plans.push(Plan { exit, copies, preheader, latch });
    }
    let (bodies, exit_phis) = prepare_for_copying(cx, &headers);
    for (plan, blocks) in plans.into_iter().zip(bodies) {
        cx.done(blocks[0], format_args!("unrolled this loop into {} iterations", plan.copies + 1));
        plan.unroll(cx, &blocks);
    }
    remove_trivial_phis(&mut cx.editor, exit_phis);
}

impl Plan {
    fn unroll(&self, cx: &mut FunctionContext<'_>, blocks: &[Block]) {
        let (editor, context, header) = (&mut cx.editor, cx.module.context(), blocks[0]);
        let [test, back_edge, mut way_in] = [self.exit.block, self.latch, self.preheader]
            .map(|block| editor.terminator(block).expect("a block has a terminator"));
        editor.set_attachment(back_edge, Symbol::LOOP, None);
        let mut region = vec![self.preheader];
        for number in 1..=self.copies {
            let copy = RegionCopy::new(editor, cx.module, blocks, region[region.len() - 1], &number.to_string());
            let (from, latch) = (editor.block_of(way_in), copy.block(self.latch));
            for phi in editor.phis(header).collect::<Vec<_>>() {
                let [start, next] = [(phi, from), (copy.inst(phi), latch)]
                    .map(|(phi, from)| editor.remove_phi_entry(phi, from).expect("a phi has an entry for each edge"));
                editor.add_phi_entry(copy.inst(phi), start, from);
                editor.add_phi_entry(phi, next, latch);
            }
            editor.set_operand(way_in, 0, copy.block(header));
            way_in = copy.inst(back_edge);
            editor.set_operand(way_in, 0, header);
            editor.set_operand(copy.inst(test), 0, context.bool(self.exit.stays_if));
            region.extend(blocks.iter().map(|&block| copy.block(block)));
        }
        editor.set_operand(test, 0, context.bool(!self.exit.stays_if));
        region.extend(blocks);
        tidy(editor, &region);
    }
}
