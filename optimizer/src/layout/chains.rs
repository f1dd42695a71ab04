//! Orders the blocks, by growing chains and rotating loops.
//!
//! A *chain* is a run of blocks, each a successor of the one before. A *region* is a set of blocks that stay together:
//! the warm blocks, the cold ones, or a loop, whose header stands for it in the region around. A chain grows only
//! within the innermost open region; when it cannot, the next starts at that region's first block in reverse postorder.

use cranelift_entity::{EntityRef, SecondaryMap};
use ir_syntax::ir::Block;
use rustc_hash::FxHashMap;

use super::Graph;
use crate::analysis::loops::Loop;

#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub(super) reason: Reason,
    pub(super) is_loop_top: bool,
}

/// Why a block is where it is, with the block that decided it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Reason {
    Entry,
    OnlyTarget(Block),
    Likeliest(Block),
    StaysInLoop(Block),
    NotCold(Block),
    FirstTarget(Block),
    NewChain,
    RestOfLoop(Block),
    RotatedBody(Block),
    RotatedHeader(Block),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Region {
    Warm,
    Cold,
    Loop(Loop),
}

impl Region {
    fn index(self) -> usize {
        match self {
            Self::Warm => 0,
            Self::Cold => 1,
            Self::Loop(id) => 2 + id.index(),
        }
    }
}

struct Chains<'a> {
    graph: &'a Graph<'a>,
    /// For each region its blocks in postorder, so that the next to try is the last.
    waiting: Vec<Vec<Block>>,
    /// The regions still to finish, the innermost last.
    open: Vec<Region>,
    taken: SecondaryMap<Block, bool>,
    /// For the latch of a rotated loop, the header that goes behind it.
    header_behind: SecondaryMap<Block, Option<Block>>,
    /// A loop has been opened, and none of its blocks is in the order yet.
    at_loop_top: bool,
    order: Vec<(Block, Placement)>,
}

/// Every reachable block.
pub(super) fn build(graph: &Graph<'_>) -> Vec<(Block, Placement)> {
    let mut chains = Chains {
        graph,
        waiting: vec![Vec::new(); 2 + graph.loops.innermost_first().len()],
        open: vec![Region::Cold, Region::Warm],
        taken: SecondaryMap::new(),
        header_behind: SecondaryMap::new(),
        at_loop_top: false,
        order: Vec::new(),
    };
    for &block in graph.cfg.reverse_postorder().iter().rev() {
        let region = chains.region(block);
        chains.waiting[region.index()].push(block);
    }
    let mut next = Some((graph.cfg.entry(), Reason::Entry));
    while let Some((block, reason)) = next {
        next = chains.take(block, reason);
    }
    chains.order
}

impl Chains<'_> {
    fn region(&self, block: Block) -> Region {
        let (loops, is_cold) = (&self.graph.loops, self.graph.is_cold(block));
        match loops.around(block).find(|&id| loops.header(id) != block) {
            Some(id) if self.graph.is_cold(loops.header(id)) == is_cold => Region::Loop(id),
            _ if is_cold => Region::Cold,
            _ => Region::Warm,
        }
    }

    /// Places a block, or holds it back for its latch, and chooses the next.
    fn take(&mut self, block: Block, reason: Reason) -> Option<(Block, Reason)> {
        self.taken[block] = true;
        if let Some(id) = self.graph.loops.headed_by(block) {
            self.open.push(Region::Loop(id));
            self.at_loop_top = true;
            if let Some((body, latch)) = self.rotation(id) {
                self.header_behind[latch] = Some(block);
                return Some((body, Reason::RotatedBody(block)));
            }
        }
        self.push(block, reason);
        let Some(header) = self.header_behind[block] else { return self.choose_after(block) };
        self.push(header, Reason::RotatedHeader(block));
        self.choose_after(header)
    }

    fn push(&mut self, block: Block, reason: Reason) {
        self.order.push((block, Placement { reason, is_loop_top: std::mem::take(&mut self.at_loop_top) }));
    }

    /// The first block of the body and the latch, if the header tests and exits and the one latch only jumps back.
    fn rotation(&self, id: Loop) -> Option<(Block, Block)> {
        let (graph, header) = (self.graph, self.graph.loops.header(id));
        let (&[latch], (yes, no)) = (graph.loops.latches(id), graph.branch_targets(header)?) else { return None };
        let body = match (graph.loops.contains(id, yes), graph.loops.contains(id, no)) {
            (true, false) => yes,
            (false, true) => no,
            _ => return None,
        };
        (graph.jump_target(latch).is_some() && self.region(latch) == Region::Loop(id)).then_some((body, latch))
    }

    fn choose_after(&mut self, last: Block) -> Option<(Block, Reason)> {
        loop {
            let region = *self.open.last()?;
            let waiting = &mut self.waiting[region.index()];
            while waiting.pop_if(|block| self.taken[*block]).is_some() {}
            if let Some(&first) = waiting.last() {
                let restart = match region {
                    Region::Loop(id) => Reason::RestOfLoop(self.graph.loops.header(id)),
                    _ => Reason::NewChain,
                };
                return Some(self.preferred_successor(last, region).unwrap_or((first, restart)));
            }
            self.open.pop();
        }
    }

    /// Taking only those in the region is what prefers staying in the loop, and warm to cold.
    fn preferred_successor(&self, from: Block, region: Region) -> Option<(Block, Reason)> {
        let targets = || self.graph.function.successors(from);
        let mut weights = FxHashMap::<Block, u64>::default();
        for (target, weight) in targets().zip(self.graph.weights(from).unwrap_or_default()) {
            let sum = weights.entry(target).or_default();
            *sum = sum.saturating_add(weight);
        }
        let unplaced = || targets().filter(|&target| !self.taken[target]);
        // Of equal ones, `max_by_key` gives the last.
        let best = unplaced().filter(|&target| self.region(target) == region).rev().max_by_key(|to| weights.get(to))?;
        let reason = match unplaced().filter(|&other| other != best).rev().max_by_key(|other| weights.get(other)) {
            None => Reason::OnlyTarget,
            Some(rival) if weights.get(&rival) < weights.get(&best) => Reason::Likeliest,
            Some(rival) if self.region(rival) == region => Reason::FirstTarget,
            Some(rival) if self.graph.is_cold(rival) && !self.graph.is_cold(best) => Reason::NotCold,
            Some(_) => Reason::StaysInLoop,
        };
        Some((best, reason(from)))
    }
}
