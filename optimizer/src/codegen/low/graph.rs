//! The shape of a low function's control flow.

use std::collections::BTreeSet;

use cranelift_entity::EntityRef;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::Block;

use super::{BlockId, Function, Value};
use crate::analysis::loops::Loops;

/// The IR's analyses do the work, on blocks of the same numbers.
pub(crate) struct Graph {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    /// The reachable blocks, in reverse postorder.
    pub(crate) order: Vec<BlockId>,
}

impl Graph {
    pub(crate) fn new(function: &Function) -> Self {
        let mut edges = Vec::new();
        for (from, block) in function.blocks.iter().enumerate() {
            edges.extend(block.successors.iter().map(|&to| (Block::new(from), Block::new(to))));
        }
        let cfg = Cfg::from_edges(function.blocks.len(), Block::new(0), &edges);
        let dominators = Dominators::new(&cfg);
        let (loops, order) = (Loops::new(&cfg, &dominators), cfg.reverse_postorder().iter().map(|it| it.index()));
        Self { order: order.collect(), cfg, dominators, loops }
    }

    pub(crate) fn is_reachable(&self, block: BlockId) -> bool {
        self.cfg.is_reachable(Block::new(block))
    }

    pub(crate) fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        let all = self.cfg.predecessors(Block::new(block)).iter().map(|from| from.index());
        all.filter(|&from| self.is_reachable(from))
    }

    pub(crate) fn sole_predecessor(&self, block: BlockId) -> Option<BlockId> {
        let mut all = self.predecessors(block);
        if let (Some(only), None) = (all.next(), all.next()) { Some(only) } else { None }
    }

    pub(crate) fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.dominators.dominates(Block::new(above), Block::new(below))
    }

    pub(crate) fn dominator(&self, block: BlockId) -> Option<BlockId> {
        self.dominators.immediate(Block::new(block)).map(Block::index)
    }

    /// Each block that uses values which some path to it does not define: those in order, each with its own block.
    pub(crate) fn strays(&self, function: &Function) -> Vec<(BlockId, Vec<(Value, BlockId)>)> {
        // A constant is at home in the entry.
        let mut homes = vec![0; function.value_count()];
        for (id, block) in function.blocks.iter().enumerate() {
            let results = block.insts.iter().flat_map(|&inst| function.inst(inst).results());
            results.chain(block.params.iter().copied()).for_each(|value| homes[value.index()] = id);
        }
        let in_block = |&id: &BlockId| {
            let block = &function.blocks[id];
            let args = block.insts.iter().flat_map(|&inst| &function.inst(inst).args).chain(&block.args);
            let strays: BTreeSet<_> =
                args.map(|&arg| (arg, homes[arg.index()])).filter(|&(_, home)| !self.dominates(home, id)).collect();
            (!strays.is_empty()).then(|| (id, Vec::from_iter(strays)))
        };
        self.order.iter().filter_map(in_block).collect()
    }

    pub(crate) fn has_loops(&self) -> bool {
        self.loops.innermost_first().next().is_some()
    }

    /// The header of the innermost loop around a block.
    pub(crate) fn header(&self, block: BlockId) -> Option<BlockId> {
        self.loops.innermost(Block::new(block)).map(|id| self.loops.header(id).index())
    }

    /// Whether every loop around `block` is around `other` too.
    pub(crate) fn loops_contain(&self, block: BlockId, other: BlockId) -> bool {
        self.loops.innermost(Block::new(block)).is_none_or(|id| self.loops.contains(id, Block::new(other)))
    }

    /// For each loop around a block, from the inside, the last block that all ways into it pass.
    pub(crate) fn before_loops(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        /// Deeper nests are left alone, so that no block costs more than this.
        const DEPTH: usize = 8;
        let headers = self.loops.around(Block::new(block)).take(DEPTH).map(|id| self.loops.header(id).index());
        headers.filter_map(|header| self.dominator(header))
    }
}
