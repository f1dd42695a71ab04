//! Iterated dominance frontiers, without the frontier of each block: in nested loops those have quadratic size.
//!
//! A block's frontier is the targets of the edges that start in its dominator subtree and end no deeper than it is
//! (Sreedhar and Gao). With the edges sorted in preorder a subtree's are one run, and a tree of minima over their
//! targets' depths finds the shallow ones without looking at the rest.
//!
//! Of a subtree's edges to one target only the first is wanted, or a long run of `goto fail` would be walked for each
//! variable. So an edge's depth is raised to just below the last block that it shares with the edge before it.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::Block;
use rustc_hash::FxHashSet;

const ABSENT: u32 = u32::MAX;

pub(crate) struct Frontiers {
    /// The target and the depth of each edge that is not in the dominator tree.
    edges: Vec<(Block, u32)>,
    /// The edges that start in each block's subtree.
    below: SecondaryMap<Block, Range<usize>>,
    /// A binary heap's layout: node 1 is the root, and the second half holds the depth of each edge.
    least_depth: Vec<u32>,
}

impl Frontiers {
    pub(crate) fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let (mut edges, mut starts) = (Vec::new(), Vec::new());
        // The dominators of the current block from the root down, and for each target the source of its latest edge.
        let (mut path, mut latest) = (Vec::<Block>::new(), SecondaryMap::<Block, Option<Block>>::new());
        for &from in dominators.preorder() {
            starts.push(edges.len());
            path.truncate(dominators.depth(from) as usize);
            path.push(from);
            for &to in cfg.successors(from).iter().filter(|&&to| dominators.immediate(to) != Some(from)) {
                let shared = |earlier| path.partition_point(|&above| dominators.dominates(above, earlier)) as u32;
                edges.push((to, dominators.depth(to).max(latest[to].replace(from).map_or(0, shared))));
            }
        }
        starts.push(edges.len());
        let mut below = SecondaryMap::new();
        for (place, &block) in dominators.preorder().iter().enumerate() {
            below[block] = starts[place]..starts[place + dominators.subtree(block).len()];
        }
        let mut frontiers = Self { least_depth: vec![ABSENT; 2 * edges.len().next_power_of_two()], edges, below };
        (0..frontiers.edges.len()).for_each(|edge| frontiers.show(edge));
        frontiers
    }

    /// The blocks where definitions in these reachable blocks meet. With a `root` that dominates them all, only those below it.
    pub(crate) fn iterated(
        &mut self,
        dominators: &Dominators,
        mut work: Vec<Block>,
        root: Option<Block>,
    ) -> FxHashSet<Block> {
        let (mut merges, mut found) = (FxHashSet::default(), Vec::new());
        let is_wanted = |join| root.is_none_or(|root| join != root && dominators.dominates(root, join));
        while let Some(block) = work.pop() {
            // An edge that is found is hidden, so that the blocks further up do not find it again.
            while let Some(edge) = self.find(1, 0..self.leaves(), &self.below[block], dominators.depth(block)) {
                self.set(edge, ABSENT);
                found.push(edge);
                work.extend(Some(self.edges[edge].0).filter(|&join| is_wanted(join) && merges.insert(join)));
            }
        }
        found.into_iter().for_each(|edge| self.show(edge));
        merges
    }

    /// Calls `visit` on the blocks of a block's frontier. It may leave out those that an earlier call has visited.
    pub(crate) fn take(&mut self, dominators: &Dominators, block: Block, mut visit: impl FnMut(Block)) {
        while let Some(edge) = self.find(1, 0..self.leaves(), &self.below[block], dominators.depth(block)) {
            self.set(edge, ABSENT);
            visit(self.edges[edge].0);
        }
    }

    fn leaves(&self) -> usize {
        self.least_depth.len() / 2
    }

    fn show(&mut self, edge: usize) {
        self.set(edge, self.edges[edge].1);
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

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn each_block_of_a_frontier_is_found_once(edges in prop::collection::vec((0..9usize, 1..9usize), 8..22)) {
            let edges: Vec<_> = edges.into_iter().map(|(from, to)| (Block::new(from), Block::new(to))).collect();
            let cfg = Cfg::from_edges(9, Block::new(0), &edges);
            let dominators = Dominators::new(&cfg);
            for &block in dominators.preorder() {
                let targets = dominators.subtree(block).iter().flat_map(|&from| cfg.successors(from)).copied();
                let mut expected: Vec<_> = targets.filter(|&to| to == block || !dominators.dominates(block, to)).collect();
                expected.sort();
                expected.dedup();
                let mut found = Vec::new();
                Frontiers::new(&cfg, &dominators).take(&dominators, block, |to| found.push(to));
                found.sort();
                prop_assert_eq!(found, expected);
            }
        }
    }
}
