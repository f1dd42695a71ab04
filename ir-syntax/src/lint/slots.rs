//! Stack slots that are made again on each trip round a loop.

use rustc_hash::FxHashSet;

use super::Linter;
use crate::Code;
use crate::graph::{Cfg, Dominators};
use crate::ir::{Block, Function, Inst};
use crate::meaning::Intrinsic;

impl Linter<'_> {
    pub(super) fn check_slots_in_loops(&mut self, function: &Function, cfg: &Cfg, allocas: &[Inst]) {
        let late: Vec<Inst> =
            allocas.iter().copied().filter(|&alloca| function.block_of(alloca) != function.entry()).collect();
        if late.is_empty() || function.parsed_insts().any(|inst| function.calls(inst, Intrinsic::StackRestore)) {
            return;
        }
        // Every block from which a back edge can be reached without passing its header is in a loop.
        let dominators = Dominators::new(cfg);
        let mut in_loop = FxHashSet::<Block>::default();
        for &header in cfg.reverse_postorder() {
            let mut stack: Vec<Block> = cfg
                .predecessors(header)
                .iter()
                .copied()
                .filter(|&latch| cfg.is_reachable(latch) && dominators.dominates(header, latch))
                .collect();
            in_loop.extend((!stack.is_empty()).then_some(header));
            while let Some(block) = stack.pop() {
                if cfg.is_reachable(block) && in_loop.insert(block) {
                    stack.extend(cfg.predecessors(block));
                }
            }
        }
        for alloca in late.into_iter().filter(|&alloca| in_loop.contains(&function.block_of(alloca))) {
            self.warn(
                Code::AllocaInLoop,
                function.span(alloca),
                "this takes more stack on each trip round the loop: move it to the entry block",
            );
        }
    }
}
