//! The emit order: where each block goes in the native code, and which jumps that needs.
//!
//! It is computed here alone. The hints show it, the back end emits it, and the pass `layout` writes it into the text.
//! It depends on the graph and the weights, never on the order of the text.

mod branches;
mod chains;
mod choices;
mod reasons;
mod tails;
mod twins;

use cranelift_entity::SecondaryMap;
use ir_syntax::Module;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{AttributeKind, Block, Function, Inst, Op, Value};
use smallvec::SmallVec;

pub(crate) use self::choices::Choice;
use self::reasons::Forecast;
pub use self::tails::Tail;
use crate::analysis::cold::Coldness;
use crate::analysis::frequency::Frequencies;
use crate::analysis::loops::Loops;
use crate::analysis::shape::only_jumps_to;
use crate::analysis::side_table;
pub(crate) use crate::analysis::weights;

/// How control leaves a block in the native code. Targets are the IR's own, so one may not be emitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// Any other terminator, or a block that is not emitted.
    #[default]
    Other,
    /// A `br label`, an `invoke`'s normal edge, or a conditional `br` that [needs no branch](EmitPlan::is_branchless).
    Jump { target: Block, falls_through: bool },
    /// A conditional `br`: a conditional jump to `taken`, which is the false target if `inverted`, and then a jump to
    /// `otherwise` unless that `falls_through`.
    Branch { inverted: bool, taken: Block, otherwise: Block, falls_through: bool },
}

/// The layout of one function.
#[derive(Clone, Debug)]
pub struct EmitPlan {
    /// The reachable blocks, those that are not emitted included.
    chained: Vec<Block>,
    order: Vec<Block>,
    blocks: SecondaryMap<Block, BlockPlan>,
}

#[derive(Clone, Debug, Default)]
struct BlockPlan {
    place: Option<u32>,
    /// The block before it in the text's order.
    previous: Option<Block>,
    /// If it is the first block of a loop, the header of the outermost such loop.
    opens_loop_of: Option<Block>,
    is_behind_latch: bool,
    forecast: Option<Forecast>,
    coldness: Option<Coldness>,
    omission: Option<Omission>,
    choice: Option<Choice>,
    exit: Exit,
}

/// Why a reachable block is not emitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Omission {
    /// It only jumps, to this block.
    Hop(Block),
    /// This block has the same code.
    Twin(Block),
    /// Its code runs at the end of this block, whatever the condition there.
    Inside(Block),
}

/// What the steps of the layout ask about a function.
struct Graph<'a> {
    module: &'a Module,
    function: &'a Function,
    cfg: Cfg,
    loops: Loops,
    frequencies: Frequencies,
}

impl<'a> Graph<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        // Searching the last target first gives the reverse postorder in which a switch's cases come as they are listed.
        let edges = function.blocks().flat_map(|from| function.successors(from).rev().map(move |to| (from, to)));
        let cfg = Cfg::from_edges(function.block_capacity(), function.entry(), &edges.collect::<Vec<_>>());
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        Self { module, function, frequencies: Frequencies::new(module, function, &cfg, &loops), cfg, loops }
    }

    fn is_cold(&self, block: Block) -> bool {
        self.frequencies.coldness(block).is_some()
    }

    /// Each target once, in reverse postorder, with its probability.
    fn targets(&self, block: Block) -> SmallVec<[(Block, f64); 2]> {
        let mut targets: SmallVec<[_; 2]> = self.frequencies.edges(self.function, block).collect();
        targets.sort_by_key(|&(to, _)| self.cfg.place(to));
        targets.dedup_by(|again, first| {
            first.1 += if again.0 == first.0 { again.1 } else { 0.0 };
            again.0 == first.0
        });
        targets
    }

    fn may_fall_through(&self, block: Block) -> bool {
        self.function.terminator(block).is_some_and(|last| self.function.op(last) != Op::IndirectBr)
    }

    /// Where a block jumps that does nothing else, if the conditional branch before it could go there itself.
    fn passes_on(&self, block: Block) -> Option<Block> {
        let &[source] = self.cfg.predecessors(block) else { return None };
        self.branch_targets(source).and_then(|_| only_jumps_to(self.module, self.function, block))
    }

    fn phi_value(&self, phi: Inst, from: Block) -> Option<Value> {
        self.function.phi_entries(phi).find(|entry| entry.block == from).map(|entry| entry.value)
    }

    /// Whether so many edges lead to a block that looking each up in its phis would take long.
    fn is_crowded(&self, block: Block) -> bool {
        self.cfg.predecessors(block).len() > 64
    }

    /// The true and the false target.
    fn branch_targets(&self, block: Block) -> Option<(Block, Block)> {
        self.function.conditional_branch(self.function.terminator(block)?).map(|(_, yes, no)| (yes, no))
    }
}

impl EmitPlan {
    /// Plans a function, which must have no error.
    pub fn new(module: &Module, function: &Function) -> Self {
        Self::with_analyses(module, function).0
    }

    /// Also gives the analyses that the plan rests on.
    pub(crate) fn with_analyses(module: &Module, function: &Function) -> (Self, Cfg, Frequencies) {
        let graph = Graph::new(module, function);
        let (chained, loop_tops) = chains::build(&graph);
        let mut plan = Self { chained, order: Vec::new(), blocks: side_table(function.block_capacity()) };
        for (index, &block) in plan.chained.iter().enumerate() {
            let previous = index.checked_sub(1).map(|index| plan.chained[index]);
            let headed = graph.loops.headed_by(block);
            plan.blocks[block] = BlockPlan {
                previous,
                is_behind_latch: headed.zip(previous).is_some_and(|(id, previous)| graph.loops.contains(id, previous)),
                forecast: Forecast::of(&graph, block),
                coldness: graph.frequencies.coldness(block),
                ..BlockPlan::default()
            };
        }
        for (id, top) in loop_tops {
            plan.blocks[top].opens_loop_of = Some(graph.loops.header(id));
        }
        plan.order.clone_from(&plan.chained);
        if !module.has_attribute(function.header().attributes, AttributeKind::OptNone) {
            plan.convert_branches(&graph);
            plan.omit(twins::find(&graph, &plan.order), Omission::Twin);
        }
        plan.omit(branches::hops(&graph, &plan), Omission::Hop);
        for (place, &block) in plan.order.iter().enumerate() {
            plan.blocks[block].exit = branches::exit(&graph, &plan, block, plan.order.get(place + 1).copied());
            plan.blocks[block].place = Some(place as u32);
        }
        (plan, graph.cfg, graph.frequencies)
    }

    fn convert_branches(&mut self, graph: &Graph<'_>) {
        let mut ways = Vec::new();
        for &head in &self.order {
            let choice = choices::find(graph, head);
            self.blocks[head].choice = choice;
            ways.extend(choice.iter().flat_map(|choice| choice.ways).filter(|&way| way != head).map(|way| (way, head)));
        }
        self.omit(ways, Omission::Inside);
    }

    fn omit(&mut self, blocks: Vec<(Block, Block)>, why: fn(Block) -> Omission) {
        blocks.into_iter().for_each(|(block, other)| self.blocks[block].omission = Some(why(other)));
        self.order.retain(|&block| self.blocks[block].omission.is_none());
    }

    /// The blocks that are emitted, the entry first.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The reachable blocks: the order, with each block that is not emitted where it would have been.
    pub(crate) fn text_order(&self) -> &[Block] {
        &self.chained
    }

    /// The block's index in the order. `None` if it is unreachable, or needs no code of its own.
    pub fn place(&self, block: Block) -> Option<usize> {
        self.blocks[block].place.map(|place| place as usize)
    }

    /// Whether the conditional branch that is the block's one way in jumps straight to its target. Such a block holds
    /// only a `br label` and debug records, and its address is not taken.
    pub fn is_hopped_over(&self, block: Block) -> bool {
        matches!(self.blocks[block].omission, Some(Omission::Hop(_)))
    }

    /// The block with the same code that is emitted in this one's stead.
    pub fn twin(&self, block: Block) -> Option<Block> {
        if let Some(Omission::Twin(twin)) = self.blocks[block].omission { Some(twin) } else { None }
    }

    /// Whether the block's conditional `br` becomes the code of both its ways, and conditional moves.
    pub fn is_branchless(&self, block: Block) -> bool {
        self.choice(block).is_some()
    }

    pub(crate) fn choice(&self, block: Block) -> Option<Choice> {
        self.blocks[block].choice
    }

    /// The emitted block that an edge to this one leads to.
    pub fn destination(&self, block: Block) -> Block {
        let block = if let Some(Omission::Hop(target)) = self.blocks[block].omission { target } else { block };
        self.twin(block).unwrap_or(block)
    }

    /// Whether it is thought to run so seldom that it goes to the end.
    pub fn is_cold(&self, block: Block) -> bool {
        self.blocks[block].coldness.is_some()
    }

    /// Whether it is the first emitted block of a loop.
    pub(crate) fn is_loop_top(&self, block: Block) -> bool {
        self.blocks[block].opens_loop_of.is_some()
    }

    /// What its terminator becomes.
    pub fn exit(&self, block: Block) -> Exit {
        self.blocks[block].exit
    }
}

#[cfg(test)]
mod tests;
