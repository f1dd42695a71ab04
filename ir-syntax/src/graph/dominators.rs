//! The dominator tree, by the Semi-NCA algorithm of Georgiadis.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use super::Cfg;
use super::cfg::Adjacency;
use crate::ir::{Block, Function, Inst};

#[derive(Clone, Copy, Debug, Default)]
struct TreeNode {
    parent: PackedOption<Block>,
    depth: u32,
    /// The node's index in the tree's preorder, and the size of its subtree: 0 if it is unreachable.
    first: u32,
    size: u32,
}

/// The dominator tree of a [`Cfg`].
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: SecondaryMap<Block, TreeNode>,
    children: Adjacency,
    preorder: Vec<Block>,
}

impl Dominators {
    /// The tree of the blocks that the entry reaches.
    pub fn new(cfg: &Cfg) -> Self {
        let mut nodes = SecondaryMap::<Block, TreeNode>::new();
        nodes.resize(cfg.block_capacity());
        for (&(block, _), parent) in cfg.preorder.iter().zip(immediate_dominators(cfg)).skip(1) {
            nodes[block].parent = cfg.preorder[parent as usize].0.into();
        }
        let order = cfg.reverse_postorder();
        let edges: Vec<(Block, Block)> =
            order[1..].iter().map(|&block| (nodes[block].parent.unwrap(), block)).collect();
        order.iter().for_each(|&block| nodes[block].size = 1);
        for &(parent, child) in edges.iter().rev() {
            nodes[parent].size += nodes[child].size;
        }
        let children = Adjacency::new(cfg.block_capacity(), edges.iter().copied());
        let mut preorder = order.to_vec();
        for &block in order {
            let TreeNode { first, depth, .. } = nodes[block];
            preorder[first as usize] = block;
            let mut next = first + 1;
            for &child in children.of(block) {
                (nodes[child].first, nodes[child].depth) = (next, depth + 1);
                next += nodes[child].size;
            }
        }
        Self { nodes, children, preorder }
    }

    /// `None` for the entry and for an unreachable block.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent.expand()
    }

    /// The blocks whose immediate dominator this is, in reverse postorder.
    pub fn children(&self, block: Block) -> &[Block] {
        self.children.of(block)
    }

    /// How many blocks strictly dominate it.
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// The reachable blocks, each followed by all that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The block and all that it dominates, as a run of [`Self::preorder`].
    pub fn subtree(&self, block: Block) -> &[Block] {
        let TreeNode { first, size, .. } = self.nodes[block];
        &self.preorder[first as usize..(first + size) as usize]
    }

    /// Whether every path from the entry to `below` passes `above`. So a block dominates itself, and
    /// every block dominates an unreachable one.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (above, below) = (self.nodes[above], self.nodes[below]);
        below.size == 0 || below.first.wrapping_sub(above.first) < above.size
    }

    /// Whether every path from the entry to `below` takes the edge from `from` to `to`, which must
    /// be the only one between the two.
    pub(crate) fn edge_dominates(&self, cfg: &Cfg, from: Block, to: Block, below: Block) -> bool {
        let mut entering = cfg.predecessors(to).iter().filter(|&&source| !self.dominates(to, source));
        self.nodes[below].size == 0
            || self.dominates(to, below) && entering.next() == Some(&from) && entering.next().is_none()
    }

    /// The lowest block that dominates both, which must be reachable.
    pub fn common(&self, mut one: Block, other: Block) -> Block {
        while !self.dominates(one, other)
            && let Some(parent) = self.immediate(one)
        {
            one = parent;
        }
        one
    }
}

/// For each block in depth-first preorder, its immediate dominator's index in that order.
fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    let count = cfg.preorder.len() as u32;
    let mut numbers = vec![u32::MAX; cfg.block_capacity()];
    for (number, (block, _)) in cfg.preorder.iter().enumerate() {
        numbers[block.index()] = number as u32;
    }
    let mut dominator: Vec<u32> = cfg.preorder.iter().map(|&(_, parent)| parent).collect();
    let mut ancestor = dominator.clone();
    let mut semi: Vec<u32> = (0..count).collect();
    // The least semidominator on the compressed path from a node up to its `ancestor`.
    let mut least = semi.clone();
    let mut path = Vec::new();
    for node in (1..count).rev() {
        let sources = cfg.predecessors(cfg.preorder[node as usize].0).iter().map(|block| numbers[block.index()]);
        for source in sources.filter(|&source| source != u32::MAX) {
            let mut top = source as usize;
            while top > node as usize && ancestor[top] > node {
                path.push(top);
                top = ancestor[top] as usize;
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestor[below] = ancestor[top];
                top = below;
            }
            semi[node as usize] = semi[node as usize].min(least[source as usize]);
        }
        least[node as usize] = semi[node as usize];
    }
    for node in 1..count as usize {
        while dominator[node] > semi[node] {
            dominator[node] = dominator[dominator[node] as usize];
        }
    }
    dominator
}

/// Which of two instructions comes first in the text, in constant time.
#[derive(Clone, Debug)]
pub struct InstOrder(SecondaryMap<Inst, u32>);

impl InstOrder {
    /// The order as it now is. Later edits are not followed.
    pub fn new(function: &Function) -> Self {
        let mut places = SecondaryMap::with_capacity(function.inst_capacity());
        function.all_insts().zip(0..).for_each(|(inst, place)| places[inst] = place);
        Self(places)
    }

    /// For two instructions of one block.
    pub fn is_before(&self, first: Inst, second: Inst) -> bool {
        self.0[first] < self.0[second]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_block_dominates_what_its_removal_cuts_off(edges in prop::collection::vec((0..12usize, 1..12usize), 0..30)) {
            let edges: Vec<_> = edges.into_iter().map(|(from, to)| (Block::new(from), Block::new(to))).collect();
            let dominators = Dominators::new(&Cfg::from_edges(12, Block::new(0), &edges));
            for above in (1..12).map(Block::new) {
                let rest: Vec<_> = edges.iter().copied().filter(|edge| edge.1 != above).collect();
                let without = Cfg::from_edges(12, Block::new(0), &rest);
                for below in (0..12).map(Block::new) {
                    prop_assert_eq!(dominators.dominates(above, below), !without.is_reachable(below));
                }
            }
        }
    }
}
