//! A function's edges, frozen, with a depth-first numbering.

use cranelift_entity::EntityRef;

use crate::ir::{Block, Function};

const UNREACHED: u32 = u32::MAX;

/// For each block a list of blocks, all in one allocation.
#[derive(Clone, Debug)]
pub(super) struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<Block>,
}

impl Adjacency {
    /// Each list keeps the order in which `edges` gives its entries.
    pub(super) fn new(blocks: usize, edges: impl DoubleEndedIterator<Item = (Block, Block)> + Clone) -> Self {
        let mut starts = vec![0; blocks + 1];
        edges.clone().for_each(|(from, _)| starts[from.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut targets = vec![Block::new(0); total as usize];
        for (from, to) in edges.rev() {
            starts[from.index()] -= 1;
            targets[starts[from.index()] as usize] = to;
        }
        Self { starts, targets }
    }

    #[inline]
    pub(super) fn of(&self, block: Block) -> &[Block] {
        match self.starts.get(block.index()..block.index() + 2) {
            Some(&[start, end]) => &self.targets[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// The edges of a function at one moment. A block made later has none, and counts as unreachable.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Adjacency,
    predecessors: Adjacency,
    /// The reachable blocks in depth-first preorder, each with the index of the one it was found from.
    pub(super) preorder: Vec<(Block, u32)>,
    reverse_postorder: Vec<Block>,
    places: Vec<u32>,
}

impl Cfg {
    /// The graph as it is now. Later edits do not show in it.
    pub fn new(function: &Function) -> Self {
        let mut edges = Vec::with_capacity(2 * function.block_capacity());
        function.blocks().for_each(|from| function.successors(from).for_each(|to| edges.push((from, to))));
        Self::from_edges(function.block_capacity(), function.entry(), &edges)
    }

    /// Any graph on the ids below `blocks`: with reversed edges and an extra block, that of post-dominance.
    pub fn from_edges(blocks: usize, entry: Block, edges: &[(Block, Block)]) -> Self {
        let successors = Adjacency::new(blocks, edges.iter().copied());
        let predecessors = Adjacency::new(blocks, edges.iter().map(|&(from, to)| (to, from)));
        let mut places = vec![UNREACHED; blocks];
        let (mut preorder, mut order, mut stack) =
            (Vec::with_capacity(blocks), Vec::with_capacity(blocks), Vec::with_capacity(blocks));
        preorder.push((entry, 0));
        stack.push((entry, 0, successors.of(entry).iter()));
        places[entry.index()] = 0;
        while let Some((block, number, rest)) = stack.last_mut() {
            if let Some(&next) = rest.find(|next| places[next.index()] == UNREACHED) {
                places[next.index()] = 0;
                preorder.push((next, *number));
                stack.push((next, preorder.len() as u32 - 1, successors.of(next).iter()));
            } else {
                order.push(*block);
                stack.pop();
            }
        }
        order.reverse();
        for (place, block) in order.iter().enumerate() {
            places[block.index()] = place as u32;
        }
        Self { successors, predecessors, preorder, reverse_postorder: order, places }
    }

    /// The block where the function starts.
    pub fn entry(&self) -> Block {
        self.reverse_postorder[0]
    }

    /// One more than the highest block id.
    pub fn block_capacity(&self) -> usize {
        self.places.len()
    }

    /// One entry for each edge, in operand order.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.of(block)
    }

    /// One entry for each edge, in text order. Unreachable blocks are among them.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.of(block)
    }

    /// The reachable blocks, each before its successors except along back edges. It does not depend on text order.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The block's index in [`Self::reverse_postorder`].
    #[inline]
    pub fn place(&self, block: Block) -> Option<usize> {
        self.places.get(block.index()).filter(|&&place| place != UNREACHED).map(|&place| place as usize)
    }

    /// Whether a path from the entry leads to it.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.place(block).is_some()
    }
}
