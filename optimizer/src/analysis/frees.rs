//! Where memory that the caller gave may already have been freed.

use cranelift_entity::SecondaryMap;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Block, Function};

use super::side_table;
use crate::semantics::effects::Effects;
use crate::semantics::program::Program;

/// For each block, whether some path from the entry to its end has an instruction that may free.
pub(crate) fn may_have_freed(program: Program<'_>, function: &Function, cfg: &Cfg) -> SecondaryMap<Block, bool> {
    let frees = |inst| Effects::of(program, function, inst).contains(Effects::FREES);
    let blocks = cfg.reverse_postorder().iter().copied();
    let mut work: Vec<Block> = blocks.filter(|&block| function.insts(block).any(frees)).collect();
    let mut is_after = side_table(function.block_capacity());
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut is_after[block], true) {
            work.extend(cfg.successors(block));
        }
    }
    is_after
}
