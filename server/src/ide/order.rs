//! The emit order as `llc` chose it, for the hints and the graph.

use std::sync::Arc;

use ir_syntax::ir::Block;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub(crate) struct LlcOrder {
    /// The program and its version: `llc 22`.
    pub(super) maker: String,
    places: Arc<FxHashMap<Block, usize>>,
}

impl LlcOrder {
    pub(crate) fn new(maker: String, blocks: Vec<Block>) -> Self {
        Self { maker, places: Arc::new(blocks.into_iter().zip(0..).collect()) }
    }

    /// Counted from 0. `None` for a block with no code.
    pub(super) fn place(&self, block: Block) -> Option<usize> {
        self.places.get(&block).copied()
    }

    pub(super) fn falls_through(&self, from: Block, to: Block) -> bool {
        self.place(from).is_some_and(|place| self.place(to) == Some(place + 1))
    }
}
