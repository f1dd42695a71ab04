//! Iterated dominance frontiers, without the frontier of each block: in nested loops those have quadratic size.
//!
//! A block's frontier is the targets of the edges that start in its dominator subtree and end no deeper than it is
//! (Sreedhar and Gao). With the edges sorted in preorder a subtree's are one run, and a tree of minima over their
//! targets' depths finds the shallow ones without looking at the rest.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::Block;
use rustc_hash::FxHashSet;

const ABSENT: u32 = u32::MAX;

pub(crate) struct Frontiers {
    /// The target of each edge that is not in the dominator tree.
    targets: Vec<Block>,
    /// The edges that start in each block's subtree.
    below: SecondaryMap<Block, Range<usize>>,
    /// A binary heap's layout: node 1 is the root, and the second half holds the depth of each edge's target.
    least_depth: Vec<u32>,
}

impl Frontiers {
    pub(crate) fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let (mut targets, mut starts) = (Vec::new(), Vec::new());
        for &from in dominators.preorder() {
            starts.push(targets.len());
            targets.extend(cfg.successors(from).iter().filter(|&&to| dominators.immediate(to) != Some(from)));
        }
        starts.push(targets.len());
        let mut below = SecondaryMap::new();
        for (place, &block) in dominators.preorder().iter().enumerate() {
            below[block] = starts[place]..starts[place + dominators.subtree(block).len()];
        }
        let mut frontiers = Self { least_depth: vec![ABSENT; 2 * targets.len().next_power_of_two()], targets, below };
        (0..frontiers.targets.len()).for_each(|edge| frontiers.set(edge, dominators.depth(frontiers.targets[edge])));
        frontiers
    }

    /// The blocks where definitions in these reachable blocks meet.
    pub(crate) fn iterated(&mut self, dominators: &Dominators, mut work: Vec<Block>) -> FxHashSet<Block> {
        let (mut merges, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(block) = work.pop() {
            // An edge that is found is hidden, so that the blocks further up do not find it again.
            while let Some(edge) = self.find(1, 0..self.leaves(), &self.below[block], dominators.depth(block)) {
                self.set(edge, ABSENT);
                found.push(edge);
                work.extend(Some(self.targets[edge]).filter(|&join| merges.insert(join)));
            }
        }
        found.into_iter().for_each(|edge| self.set(edge, dominators.depth(self.targets[edge])));
        merges
    }

    /// Calls `visit` on the targets of a block's frontier edges, but for the edges that an earlier call has taken.
    pub(crate) fn take(&mut self, dominators: &Dominators, block: Block, mut visit: impl FnMut(Block)) {
        while let Some(edge) = self.find(1, 0..self.leaves(), &self.below[block], dominators.depth(block)) {
            self.set(edge, ABSENT);
            visit(self.targets[edge]);
        }
    }

    fn leaves(&self) -> usize {
        self.least_depth.len() / 2
    }

    fn set(&mut self, edge: usize, depth: u32) {
        let mut node = self.leaves() + edge;
        self.least_depth[node] = depth;
        while node > 1 {
            self.least_depth[node / 2] = self.least_depth[node].min(self.least_depth[node ^ 1]);
            node /= 2;
        }
    }

    /// One of the `wanted` edges that ends no deeper than `depth`, among those that `node` covers.
    fn find(&self, node: usize, covered: Range<usize>, wanted: &Range<usize>, depth: u32) -> Option<usize> {
        if self.least_depth[node] > depth || covered.end <= wanted.start || wanted.end <= covered.start {
            return None;
        }
        if covered.len() == 1 {
            return Some(covered.start);
        }
        let middle = covered.start.midpoint(covered.end);
        self.find(2 * node, covered.start..middle, wanted, depth)
            .or_else(|| self.find(2 * node + 1, middle..covered.end, wanted, depth))
    }
}
