//! Orders the blocks, by joining them into chains along the edges that run most often (Pettis and Hansen).
//!
//! A *chain* is a run of blocks, and an edge within it takes no jump. A *region* is a set of blocks that stay together:
//! a loop, the warm blocks, or the cold ones. Each region becomes one chain, which the region around it cannot part.

use std::cmp::Reverse;
use std::iter::successors;

use cranelift_entity::SecondaryMap;
use ir_syntax::ir::Block;
use smallvec::SmallVec;

use super::Graph;
use crate::analysis::loops::Loop;
use crate::analysis::side_table;

/// A jump that is dropped saves an instruction too, where a conditional one is only not taken.
const UNCONDITIONAL: f64 = 1.5;
/// A block waits for a later path into it, unless the earlier one runs so many times as often.
const OVERTAKING: f64 = 2.0;
/// How many of a block's heaviest edges are weighed against each other.
const MAX_RIVALS: usize = 8;

#[derive(Clone, Copy)]
struct Edge {
    from: Block,
    to: Block,
    /// What is saved in one call of the function if it falls through.
    gain: f64,
}

#[derive(Clone, Default)]
struct Links {
    /// The heaviest first. None joins a warm block and a cold one.
    ways_in: SmallVec<[Edge; 2]>,
    ways_out: SmallVec<[Edge; 2]>,
    previous: Option<Block>,
    next: Option<Block>,
    /// At each end of a chain of several blocks, the other end.
    other_end: Option<Block>,
    /// At the first block of a finished loop, its last.
    loop_end: Option<Block>,
}

struct Chains<'a> {
    graph: &'a Graph<'a>,
    links: SecondaryMap<Block, Links>,
}

/// Every reachable block, and the first of each loop.
pub(super) fn build(graph: &Graph<'_>) -> (Vec<Block>, Vec<(Loop, Block)>) {
    let (loops, mut chains) = (&graph.loops, Chains::new(graph));
    // The first block of each chain in a loop, in the warm part and in the cold part.
    let (mut in_loop, mut outside) = (SecondaryMap::<Loop, Vec<Block>>::new(), [Vec::new(), Vec::new()]);
    let mut add = |in_loop: &mut SecondaryMap<Loop, Vec<Block>>, head: Block, around: Option<Loop>| match around {
        Some(id) if graph.is_cold(loops.header(id)) == graph.is_cold(head) => in_loop[id].push(head),
        _ => outside[usize::from(graph.is_cold(head))].push(head),
    };
    graph.cfg.reverse_postorder().iter().for_each(|&block| add(&mut in_loop, block, loops.innermost(block)));
    let mut tops = Vec::new();
    for id in loops.innermost_first() {
        let top = chains.unite(std::mem::take(&mut in_loop[id]), Some(id)).expect("a loop has its header");
        chains.links[top].loop_end = Some(chains.other_end(top));
        add(&mut in_loop, top, loops.parent(id));
        tops.push((id, top));
    }
    let heads = outside.map(|heads| chains.unite(heads, None));
    (heads.into_iter().flat_map(|head| successors(head, |&block| chains.links[block].next)).collect(), tops)
}

impl<'a> Chains<'a> {
    fn new(graph: &'a Graph<'a>) -> Self {
        let mut links = side_table::<Block, Links>(graph.function.block_capacity());
        for &from in graph.cfg.reverse_postorder().iter().filter(|&&from| graph.may_fall_through(from)) {
            let targets = graph.targets(from);
            let is_unconditional = targets.len() == 1 && graph.passes_on(from).is_none();
            let runs = graph.frequencies.of(from) * if is_unconditional { UNCONDITIONAL } else { 1.0 };
            for &(to, probability) in targets.iter().filter(|&&(to, _)| graph.is_cold(to) == graph.is_cold(from)) {
                let edge = Edge { from, to, gain: runs * probability };
                links[from].ways_out.push(edge);
                links[to].ways_in.push(edge);
            }
        }
        for ways in links.values_mut().flat_map(|links| [&mut links.ways_in, &mut links.ways_out]) {
            ways.sort_by_key(|edge| Reverse(rank(edge.gain)));
        }
        Self { graph, links }
    }

    fn other_end(&self, end: Block) -> Block {
        self.links[end].other_end.unwrap_or(end)
    }

    fn link(&mut self, from: Block, to: Block) {
        let (head, tail) = (self.other_end(from), self.other_end(to));
        (self.links[from].next, self.links[to].previous) = (Some(to), Some(from));
        (self.links[head].other_end, self.links[tail].other_end) = (Some(tail), Some(head));
    }

    fn is_free(&self, edge: Edge) -> bool {
        self.links[edge.from].next.is_none() && self.links[edge.to].previous.is_none()
    }

    fn is_inside(&self, region: Option<Loop>, block: Block) -> bool {
        region.is_none_or(|id| self.graph.loops.contains(id, block))
    }

    /// Makes one chain of those that start at `heads`, and gives its first block.
    fn unite(&mut self, mut heads: Vec<Block>, region: Option<Loop>) -> Option<Block> {
        let place = |block| self.graph.cfg.place(block);
        heads.sort_unstable_by_key(|&head| place(head));
        let ways_out = heads.iter().flat_map(|&head| self.links[self.other_end(head)].ways_out.iter().copied());
        let mut edges: Vec<Edge> =
            ways_out.filter(|&edge| self.is_free(edge) && self.is_inside(region, edge.to)).collect();
        edges.sort_by_key(|edge| Reverse(rank(edge.gain)));
        let mut unturned = region;
        for is_patient in [true, false] {
            for &edge in &edges {
                if !self.is_free(edge) {
                    continue;
                }
                if self.other_end(edge.from) == edge.to {
                    unturned.take_if(|&mut id| self.turn(edge, id));
                } else if !is_patient || !self.awaits_later_path(edge, region) {
                    self.link(edge.from, edge.to);
                }
            }
        }
        heads.retain(|&head| self.links[head].previous.is_none());
        if let Some(id) = region {
            self.put_exit_last(&mut heads, id);
        }
        let (&first, rest) = heads.split_first()?;
        rest.iter().for_each(|&head| self.link(self.other_end(first), head));
        Some(first)
    }

    /// A block that joins paths comes after them.
    fn awaits_later_path(&self, edge: Edge, region: Option<Loop>) -> bool {
        let place = |block| self.graph.cfg.place(block);
        self.links[edge.to].ways_in.iter().take(MAX_RIVALS).any(|&rival| {
            (place(edge.from)..place(edge.to)).contains(&place(rival.from))
                && rival.from != edge.from
                && self.is_free(rival)
                && self.is_inside(region, rival.from)
                && rank(OVERTAKING * rival.gain) >= rank(edge.gain)
        })
    }

    /// `closing` would make a ring of a chain. If the loop's header is on it, it is opened where the least is lost.
    fn turn(&mut self, closing: Edge, id: Loop) -> bool {
        let step = |edge: &Edge| {
            let from = self.links[edge.to].loop_end.unwrap_or(edge.to);
            let to = self.links[from].next?;
            self.links[to].ways_in.iter().copied().find(|edge| edge.from == from)
        };
        let ring: Vec<Edge> = successors(Some(closing), step).collect();
        if ring.iter().all(|edge| edge.to != self.graph.loops.header(id)) {
            return false;
        }
        // Each end of the opened ring may then have another neighbour, or be the loop's way in or out.
        let is_open = |block: Block, link: Option<Block>, ring_end: Block| {
            !self.is_inside(Some(id), block) || link.is_none() && block != ring_end
        };
        let loss = |edge: &Edge| {
            let mut ways_out = self.links[edge.from].ways_out.iter().take(MAX_RIVALS);
            let mut ways_in = self.links[edge.to].ways_in.iter().take(MAX_RIVALS);
            let way_out = ways_out.find(|way| is_open(way.to, self.links[way.to].previous, closing.to));
            let way_in = ways_in.find(|way| is_open(way.from, self.links[way.from].next, closing.from));
            edge.gain - way_out.into_iter().chain(way_in).map(|way| way.gain).sum::<f64>()
        };
        let least = *ring.iter().min_by_key(|edge| rank(loss(edge))).expect("it has `closing`");
        if least.from != closing.from {
            (self.links[closing.from].next, self.links[closing.to].previous) = (Some(closing.to), Some(closing.from));
            (self.links[least.from].next, self.links[least.to].previous) = (None, None);
            (self.links[least.from].other_end, self.links[least.to].other_end) = (Some(least.to), Some(least.from));
        }
        true
    }

    /// Only the last chain of a loop can fall out of it, and only the header's can be fallen into.
    fn put_exit_last(&self, heads: &mut [Block], id: Loop) {
        let exit = |&head: &Block| {
            let mut ways_out = self.links[self.other_end(head)].ways_out.iter().take(MAX_RIVALS);
            ways_out.find(|way| !self.is_inside(Some(id), way.to)).map(|way| rank(way.gain))
        };
        let best = heads.iter().enumerate().filter_map(|(index, head)| Some((exit(head)?, index))).max();
        if let Some((_, index)) = best.filter(|&(_, index)| heads[index] != self.graph.loops.header(id)) {
            heads[index..].rotate_left(1);
        }
    }
}

/// A key that orders gains, and under which those that differ only by rounding are equal.
fn rank(gain: f64) -> i64 {
    const NOISE: u32 = 24;
    let size = (gain.abs().to_bits() + (1 << (NOISE - 1))) >> NOISE;
    if gain < 0.0 { -size.cast_signed() } else { size.cast_signed() }
}
