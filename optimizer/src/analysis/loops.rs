//! The forest of natural loops.
//!
//! A *latch* is a block with an edge to a block that dominates it, the *header*. The loop is the header and all that
//! reaches a latch without passing it. A cycle that can be entered at two places has no header, so it is no loop here.

use std::iter::successors;
use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::Block;

/// A loop of one [`Loops`]. Its number is lower than that of any loop around it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Debug)]
struct LoopData {
    header: Block,
    latches: Vec<Block>,
    parent: Option<Loop>,
    children: Vec<Loop>,
    depth: u32,
    /// Its run of `Loops::order`.
    places: Range<u32>,
}

/// The loops of a function at one moment. Nothing in it depends on the order of the text.
#[derive(Clone, Debug)]
pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, PackedOption<Loop>>,
    /// The blocks that are in some loop, with each loop's together.
    order: Vec<Block>,
}

impl Loops {
    /// Takes time near linear in the graph, however deep the nest.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut forest = Self { loops: PrimaryMap::new(), innermost: SecondaryMap::new(), order: Vec::new() };
        forest.discover(cfg, dominators);
        forest.arrange(cfg);
        forest
    }

    /// Walks back from the latches of each header, inner ones first, stepping over each inner loop at once.
    fn discover(&mut self, cfg: &Cfg, dominators: &Dominators) {
        let sources = |block| cfg.predecessors(block).iter().copied().filter(|&source| cfg.is_reachable(source));
        // A union-find forest whose roots are the loops that have no parent yet.
        let mut outer = PrimaryMap::<Loop, Loop>::new();
        for &header in cfg.reverse_postorder().iter().rev() {
            let mut latches: Vec<Block> = sources(header).filter(|&from| dominators.dominates(header, from)).collect();
            if latches.is_empty() {
                continue;
            }
            latches.sort_unstable_by_key(|&latch| cfg.place(latch));
            latches.dedup();
            let (id, mut work, mut size) = (outer.push(outer.next_key()), latches.clone(), 1);
            self.innermost[header] = id.into();
            while let Some(block) = work.pop() {
                let Some(mut inner) = self.innermost(block) else {
                    self.innermost[block] = id.into();
                    size += 1;
                    work.extend(sources(block));
                    continue;
                };
                while outer[inner] != inner {
                    outer[inner] = outer[outer[inner]];
                    inner = outer[inner];
                }
                if inner != id {
                    (outer[inner], self.loops[inner].parent) = (id, Some(id));
                    size += self.loops[inner].places.end;
                    work.extend(sources(self.header(inner)));
                }
            }
            self.loops.push(LoopData {
                header,
                latches,
                parent: None,
                children: Vec::new(),
                depth: 1,
                places: 0..size,
            });
        }
    }

    /// Gives each loop its run of the order, its depth and its children.
    fn arrange(&mut self, cfg: &Cfg) {
        let mut next_place = SecondaryMap::<Loop, u32>::new();
        for &block in cfg.reverse_postorder() {
            let Some(id) = self.innermost(block) else { continue };
            if self.header(id) == block {
                let size = self.loops[id].places.end;
                if let Some(parent) = self.parent(id) {
                    next_place[id] = next_place[parent];
                    next_place[parent] += size;
                    self.loops[id].depth = self.depth(parent) + 1;
                    self.loops[parent].children.push(id);
                } else {
                    next_place[id] = self.order.len() as u32;
                    self.order.resize(self.order.len() + size as usize, block);
                }
                self.loops[id].places = next_place[id]..next_place[id] + size;
            }
            self.order[next_place[id] as usize] = block;
            next_place[id] += 1;
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Every loop, each before those around it and before those that lead to it.
    pub(crate) fn innermost_first(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        self.loops.keys()
    }

    /// The smallest loop that holds the block. A block that is unreachable, or was made later, is in none.
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block].expand()
    }

    /// The loops that hold the block, from the inside out.
    pub(crate) fn around(&self, block: Block) -> impl Iterator<Item = Loop> + '_ {
        successors(self.innermost(block), |&inner| self.parent(inner))
    }

    /// The loop whose header the block is.
    pub(crate) fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&id| self.header(id) == block)
    }

    /// The one block by which the loop is entered.
    pub fn header(&self, id: Loop) -> Block {
        self.loops[id].header
    }

    pub(crate) fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id].parent
    }

    /// The loops directly inside, in reverse postorder.
    pub(crate) fn children(&self, id: Loop) -> &[Loop] {
        &self.loops[id].children
    }

    /// 1 for a loop that is in no other.
    pub fn depth(&self, id: Loop) -> u32 {
        self.loops[id].depth
    }

    /// Whether the block is in the loop or in one inside it, in constant time.
    pub(crate) fn contains(&self, id: Loop, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.loops[id].places.contains(&self.loops[inner].places.start))
    }

    /// The header, then the other blocks: each before its successors except along back edges, and those of each
    /// inner loop together.
    pub(crate) fn blocks(&self, id: Loop) -> &[Block] {
        let places = &self.loops[id].places;
        &self.order[places.start as usize..places.end as usize]
    }

    /// The blocks with an edge back to the header, each once, in reverse postorder.
    pub(crate) fn latches(&self, id: Loop) -> &[Block] {
        &self.loops[id].latches
    }

    /// Each edge that leaves the loop, as its two ends. This walks the whole loop.
    pub(crate) fn exits<'a>(&'a self, id: Loop, cfg: &'a Cfg) -> impl Iterator<Item = (Block, Block)> + 'a {
        let edges = self.blocks(id).iter().flat_map(|&from| cfg.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(id, to))
    }
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn graph(blocks: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Cfg {
        let edges: Vec<_> = edges.into_iter().map(|(from, to)| (Block::new(from), Block::new(to))).collect();
        Cfg::from_edges(blocks, Block::new(0), &edges)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_loop_is_what_reaches_a_latch(edges in prop::collection::vec((0..9usize, 1..9usize), 8..22)) {
            let cfg = graph(9, edges);
            let dominators = Dominators::new(&cfg);
            let loops = Loops::new(&cfg, &dominators);
            for &header in cfg.reverse_postorder() {
                let sources = |block| cfg.predecessors(block).iter().copied().filter(|&from| cfg.is_reachable(from));
                let mut work: Vec<_> = sources(header).filter(|&from| dominators.dominates(header, from)).collect();
                prop_assert_eq!(loops.headed_by(header).is_none(), work.is_empty());
                let Some(id) = loops.headed_by(header) else { continue };
                let mut expected = vec![header];
                while let Some(block) = work.pop() {
                    if !expected.contains(&block) {
                        expected.push(block);
                        work.extend(sources(block));
                    }
                }
                prop_assert_eq!(loops.blocks(id).len(), expected.len());
                prop_assert_eq!(loops.depth(id) as usize, loops.around(header).count());
                for block in (0..9).map(Block::new) {
                    prop_assert_eq!(loops.contains(id, block), expected.contains(&block));
                    prop_assert_eq!(loops.blocks(id).contains(&block), expected.contains(&block));
                }
            }
        }
    }

    #[test]
    fn a_nest_may_be_very_deep() {
        let depth = 100_000;
        let forward = (0..2 * depth).map(|block| (block, block + 1));
        let cfg = graph(2 * depth + 1, forward.chain((1..=depth).map(|header| (2 * depth + 1 - header, header))));
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        assert_eq!(loops.innermost(Block::new(depth)).map(|id| loops.depth(id)), Some(depth as u32));
    }
}
