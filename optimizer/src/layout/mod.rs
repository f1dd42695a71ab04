//! The emit order: where each block goes in the native code, and which jumps that needs.
//!
//! It is computed here alone. The hints show it, the back end emits it, and the pass `layout` writes it into the text.
//! It depends on the graph and the weights, never on the order of the text.

mod branches;
mod chains;

use cranelift_entity::SecondaryMap;
use ir_syntax::Module;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Function};

use self::chains::{Placement, Reason};
use crate::analysis::cold::{self, Coldness};
use crate::analysis::loops::Loops;
pub(crate) use crate::analysis::weights;

/// How control leaves a block in the native code. Targets are the IR's own, so one may be hopped over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// Any other terminator, or a block that is not emitted.
    #[default]
    Other,
    /// A `br label`, or an `invoke`'s normal edge.
    Jump { target: Block, falls_through: bool },
    /// A conditional `br`: a conditional jump to `taken`, which is the false target if `inverted`, and then a jump to
    /// `otherwise` unless that `falls_through`.
    Branch { inverted: bool, taken: Block, otherwise: Block, falls_through: bool },
}

/// The layout of one function.
#[derive(Clone, Debug)]
pub struct EmitPlan {
    /// The reachable blocks, those hopped over included.
    chained: Vec<Block>,
    order: Vec<Block>,
    blocks: SecondaryMap<Block, BlockPlan>,
}

#[derive(Clone, Debug, Default)]
struct BlockPlan {
    place: Option<u32>,
    placement: Option<Placement>,
    coldness: Option<Coldness>,
    /// If it is hopped over, where it jumps.
    hops_to: Option<Block>,
    exit: Exit,
}

/// What the steps of the layout ask about a function.
struct Graph<'a> {
    module: &'a Module,
    function: &'a Function,
    cfg: Cfg,
    loops: Loops,
    cold: SecondaryMap<Block, Option<Coldness>>,
}

impl<'a> Graph<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        // Searching the last target first gives the reverse postorder in which a switch's cases come as they are listed.
        let edges = function.blocks().flat_map(|from| function.successors(from).rev().map(move |to| (from, to)));
        let cfg = Cfg::from_edges(function.block_capacity(), function.entry(), &edges.collect::<Vec<_>>());
        let (loops, cold) = (Loops::new(&cfg, &Dominators::new(&cfg)), cold::find(module, function, &cfg));
        Self { module, function, cfg, loops, cold }
    }

    fn is_cold(&self, block: Block) -> bool {
        self.cold[block].is_some()
    }

    fn jump_target(&self, block: Block) -> Option<Block> {
        self.function.jump_target(self.function.terminator(block)?)
    }

    /// The true and the false target.
    fn branch_targets(&self, block: Block) -> Option<(Block, Block)> {
        self.function.conditional_branch(self.function.terminator(block)?).map(|(_, yes, no)| (yes, no))
    }

    fn leaves_loop(&self, from: Block, to: Block) -> bool {
        self.loops.innermost(from).is_some_and(|inner| !self.loops.contains(inner, to))
    }

    fn weights(&self, block: Block) -> Option<Vec<u64>> {
        weights::of_edges(self.module, self.function, self.function.terminator(block)?)
    }
}

impl EmitPlan {
    /// Plans a function, which must have no error.
    pub fn new(module: &Module, function: &Function) -> Self {
        let graph = Graph::new(module, function);
        let mut plan = Self { chained: Vec::new(), order: Vec::new(), blocks: SecondaryMap::new() };
        for (block, placement) in chains::build(&graph) {
            plan.chained.push(block);
            (plan.blocks[block].placement, plan.blocks[block].coldness) = (Some(placement), graph.cold[block]);
        }
        for (block, target) in branches::hops(&graph, &plan.chained) {
            plan.blocks[block].hops_to = Some(target);
        }
        plan.order = plan.chained.iter().copied().filter(|&block| !plan.is_hopped_over(block)).collect();
        for (place, &block) in plan.order.iter().enumerate() {
            plan.blocks[block].place = Some(place as u32);
            plan.blocks[block].exit = branches::exit(&graph, block, plan.order.get(place + 1).copied());
        }
        plan
    }

    /// The blocks that are emitted, the entry first.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The reachable blocks: the order, with each block that is hopped over after its predecessor.
    pub(crate) fn text_order(&self) -> &[Block] {
        &self.chained
    }

    /// The block's index in the order. `None` if it is unreachable or hopped over.
    pub fn place(&self, block: Block) -> Option<usize> {
        self.blocks[block].place.map(|place| place as usize)
    }

    /// Whether the conditional branch that is the block's one way in jumps straight to its target. Such a block holds
    /// only a `br label` and debug records, and its address is not taken.
    pub fn is_hopped_over(&self, block: Block) -> bool {
        self.blocks[block].hops_to.is_some()
    }

    /// The emitted block that an edge to this one leads to.
    pub fn destination(&self, block: Block) -> Block {
        self.blocks[block].hops_to.unwrap_or(block)
    }

    /// Whether it is thought to run so seldom that it goes to the end.
    pub fn is_cold(&self, block: Block) -> bool {
        self.blocks[block].coldness.is_some()
    }

    /// Whether it is the first emitted block of a loop.
    pub(crate) fn is_loop_top(&self, block: Block) -> bool {
        self.blocks[block].placement.is_some_and(|placement| placement.is_loop_top)
    }

    /// What its terminator becomes.
    pub fn exit(&self, block: Block) -> Exit {
        self.blocks[block].exit
    }

    /// One sentence of plain text.
    pub fn why_placed(&self, function: &Function, block: Block) -> String {
        let (plan, name) = (&self.blocks[block], |block: Block| function.show_value(block));
        let Some(placement) = plan.placement else { return "No path from the entry reaches this block.".to_owned() };
        if let Some(target) = plan.hops_to {
            return format!("It only jumps, so the branch before it goes straight to {}.", name(target));
        }
        let place = match placement.reason {
            Reason::Entry => return "The entry block comes first.".to_owned(),
            Reason::OnlyTarget(from) => format!("follows {}, which has no other target left to place", name(from)),
            Reason::Likeliest(from) => format!("follows {} as its likeliest target, by the branch weights", name(from)),
            Reason::StaysInLoop(from) => format!("follows {} as the target that stays in the loop", name(from)),
            Reason::NotCold(from) => format!("follows {} as the target that is not cold", name(from)),
            Reason::FirstTarget(from) => format!("follows {} as its first target", name(from)),
            Reason::NewChain => "starts a new chain, as the first block left in reverse postorder".to_owned(),
            Reason::RestOfLoop(header) => {
                format!("starts a new chain here to keep the loop of {} together", name(header))
            }
            Reason::RotatedBody(header) => {
                format!("starts the loop, whose test {} is moved to the bottom", name(header))
            }
            Reason::RotatedHeader(latch) => {
                format!("is the loop's test, moved behind {} so that an iteration takes one branch", name(latch))
            }
        };
        match plan.coldness {
            Some(coldness) => format!("It goes last with the cold blocks because {}, and {place}.", coldness.cause()),
            None => format!("It {place}."),
        }
    }
}

#[cfg(test)]
mod tests;
