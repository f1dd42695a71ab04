//! Dominators of the reversed graph, which is entered at one made-up exit.
//!
//! Each block without successors leads to that exit. So does each block from which no such block can be reached.

use cranelift_entity::EntityRef;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::Block;

pub(crate) struct PostDominators {
    pub(crate) reversed: Cfg,
    pub(crate) tree: Dominators,
}

impl PostDominators {
    /// Of the reachable blocks.
    pub(crate) fn new(cfg: &Cfg) -> Self {
        let (blocks, exit) = (cfg.reverse_postorder(), Block::new(cfg.block_capacity()));
        let mut edges = Vec::new();
        for &block in blocks {
            edges.extend(cfg.successors(block).iter().map(|&target| (target, block)));
            edges.extend(cfg.successors(block).is_empty().then_some((exit, block)));
        }
        let mut reversed = Cfg::from_edges(exit.index() + 1, exit, &edges);
        if reversed.reverse_postorder().len() <= blocks.len() {
            edges.extend(blocks.iter().filter(|&&block| !reversed.is_reachable(block)).map(|&block| (exit, block)));
            reversed = Cfg::from_edges(exit.index() + 1, exit, &edges);
        }
        Self { tree: Dominators::new(&reversed), reversed }
    }

    /// The first block that every path from this one to the exit passes.
    pub(crate) fn immediate(&self, block: Block) -> Option<Block> {
        self.tree.immediate(block).filter(|&below| below != self.reversed.entry())
    }
}
