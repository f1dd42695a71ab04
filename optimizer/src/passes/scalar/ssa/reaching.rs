//! Which definition of a slot reaches each place. The work for one slot is in proportion to its own accesses and
//! frontiers, not to the function.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use ir_syntax::graph::{Cfg, Dominators, InstOrder};
use ir_syntax::ir::{Block, Function, Inst, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::slot::Slot;
use crate::analysis::frontier::Frontiers;

#[derive(Clone, Copy)]
pub(super) enum Definition {
    /// Nothing was stored, or the place is unreachable.
    None,
    Store(Inst),
    /// Several meet at the start of this block.
    Merge(Block),
}

/// What all slots of a function share.
pub(super) struct Graph {
    pub(super) cfg: Rc<Cfg>,
    dominators: Rc<Dominators>,
    /// Each reachable block's index in the dominator tree's preorder.
    preorder: SecondaryMap<Block, Option<usize>>,
    frontiers: Frontiers,
    order: InstOrder,
}

impl Graph {
    pub(super) fn new(function: &Function, cfg: Rc<Cfg>, dominators: Rc<Dominators>) -> Self {
        let (mut preorder, frontiers) = (SecondaryMap::new(), Frontiers::new(&cfg, &dominators));
        dominators.preorder().iter().enumerate().for_each(|(index, &block)| preorder[block] = Some(index));
        Self { cfg, dominators, preorder, frontiers, order: InstOrder::new(function) }
    }
}

pub(super) struct Reaching<'g> {
    graph: &'g Graph,
    /// The definition at the end of each block, as runs of the preorder: where each starts, and what holds there.
    runs: Vec<(usize, Definition)>,
    loads: Vec<(Inst, Definition)>,
}

impl<'g> Reaching<'g> {
    pub(super) fn new(function: &Function, graph: &'g mut Graph, slot: &Slot) -> Self {
        let mut accesses: Vec<Inst> = slot.loads.iter().chain(&slot.stores).copied().collect();
        accesses.sort_by(|&one, &other| {
            let [first, second] = [one, other].map(|inst| graph.preorder[function.block_of(inst)]);
            first.cmp(&second).then(graph.order.is_before(other, one).cmp(&graph.order.is_before(one, other)))
        });
        let (mut at_end, mut loads) = (FxHashMap::<Block, Definition>::default(), Vec::new());
        for &inst in &accesses {
            let block = function.block_of(inst);
            match (function.op(inst), graph.cfg.is_reachable(block)) {
                (Op::Load(_), true) => loads.push((inst, at_end.get(&block).copied())),
                (Op::Load(_), false) => loads.push((inst, Some(Definition::None))),
                (_, true) => _ = at_end.insert(block, Definition::Store(inst)),
                (_, false) => {}
            }
        }

        let mut merges = FxHashSet::default();
        if loads.iter().any(|(_, local)| local.is_none()) {
            let root = first_store(function, &graph.dominators, &accesses);
            merges = graph.frontiers.iterated(&graph.dominators, at_end.keys().copied().collect(), root);
            merges.iter().for_each(|&join| _ = at_end.entry(join).or_insert(Definition::Merge(join)));
        }
        let graph = &*graph;
        let mut reaching = Self { graph, runs: Vec::new(), loads: Vec::new() };
        reaching.divide_into_runs(at_end.into_iter().collect());
        let at_start = |block: Block| match graph.dominators.immediate(block) {
            _ if merges.contains(&block) => Definition::Merge(block),
            Some(above) => reaching.at_end(above),
            None => Definition::None,
        };
        let loads =
            loads.into_iter().map(|(load, local)| (load, local.unwrap_or_else(|| at_start(function.block_of(load)))));
        Self { loads: loads.collect(), ..reaching }
    }

    /// A block's definition holds in its subtree, which is one run, except in the subtrees of those below it.
    fn divide_into_runs(&mut self, mut definitions: Vec<(Block, Definition)>) {
        definitions.sort_unstable_by_key(|&(block, _)| self.graph.preorder[block]);
        // The subtrees around the current place: where each ends, and what holds again from there.
        let mut open: Vec<(usize, Definition)> = Vec::new();
        for (block, definition) in definitions {
            let Some(start) = self.graph.preorder[block] else { continue };
            while let Some(run) = open.pop_if(|(end, _)| *end <= start) {
                self.runs.push(run);
            }
            let outer = self.runs.last().map_or(Definition::None, |run| run.1);
            open.push((start + self.graph.dominators.subtree(block).len(), outer));
            self.runs.push((start, definition));
        }
        self.runs.extend(open.into_iter().rev());
    }

    /// Each load after those that dominate it.
    pub(super) fn loads(&self) -> &[(Inst, Definition)] {
        &self.loads
    }

    pub(super) fn at_end(&self, block: Block) -> Definition {
        let runs = self.graph.preorder[block].map_or(0, |place| self.runs.partition_point(|run| run.0 <= place));
        self.runs[..runs].last().map_or(Definition::None, |run| run.1)
    }
}

/// The block of the first access in preorder, if that is a store that dominates the rest. Nothing from before it is
/// read, so merges that are not below it need not be found.
fn first_store(function: &Function, dominators: &Dominators, accesses: &[Inst]) -> Option<Block> {
    let first = accesses.first().filter(|&&first| matches!(function.op(first), Op::Store(_)))?;
    let root = function.block_of(*first);
    accesses.iter().all(|&access| dominators.dominates(root, function.block_of(access))).then_some(root)
}
