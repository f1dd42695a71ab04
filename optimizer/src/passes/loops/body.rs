//! An innermost loop as a straight run of blocks, each under the condition on which an iteration comes to it.

use cranelift_entity::{PrimaryMap, entity_impl};
use ir_syntax::ir::{Block, Function, Inst, Op, Value};
use rustc_hash::FxHashMap;

use crate::analysis::loops::{Loop, Loops};
use crate::passes::{FunctionContext, Refusal};

const MAX_BLOCKS: usize = 32;
const MAX_CASES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Guard(u32);
entity_impl!(Guard, "guard");

#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Holds(Value),
    Equals(Value, Value),
    Not(Guard),
    /// The second may be poison where the first is false.
    Both(Guard, Guard),
    Either(Guard, Guard),
}

pub(crate) struct Body {
    /// Each comes before its successors. The first is the header, and the last the latch.
    pub(crate) blocks: Vec<Block>,
    pub(crate) conditions: PrimaryMap<Guard, (Condition, Inst)>,
    /// By places in `blocks`. The edges that leave the loop or go back are left out.
    successors: Vec<Vec<usize>>,
    guards: FxHashMap<Block, Guard>,
    edges: FxHashMap<(Block, Block), Guard>,
}

impl Body {
    /// The conditions are those of an iteration that takes no exit.
    pub(crate) fn of(cx: &FunctionContext<'_>, loops: &Loops, id: Loop) -> Result<Self, Refusal> {
        let (editor, blocks) = (&cx.editor, loops.blocks(id));
        if blocks.len() > MAX_BLOCKS {
            return Err(Refusal::new(blocks[0], format!("it has more than {MAX_BLOCKS} blocks")));
        }
        if loops.latches(id) != &blocks[blocks.len() - 1..] {
            return Err(Refusal::new(blocks[0], "several blocks go back to its head"));
        }
        let mut successors = Vec::new();
        for (place, &block) in blocks.iter().enumerate() {
            let branch = editor.terminator(block).expect("a block has a terminator");
            if !matches!(editor.op(branch), Op::Br | Op::Switch) || editor.operands(branch).len() > 2 * MAX_CASES + 2 {
                return Err(Refusal::new(branch, format!("this `{}` cannot become a mask", editor.op(branch).name())));
            }
            let targets = editor.successors(block).filter_map(|target| blocks.iter().position(|&it| it == target));
            let mut targets: Vec<usize> = targets.filter(|&target| target != 0).collect();
            targets.sort_unstable();
            targets.dedup();
            if targets.first().is_some_and(|&target| target <= place) {
                return Err(Refusal::new(branch, "it has a cycle inside it"));
            }
            successors.push(targets);
        }
        let (conditions, guards, edges) = Default::default();
        let mut body = Self { blocks: blocks.to_vec(), conditions, successors, guards, edges };
        (0..blocks.len()).for_each(|place| body.add_guards(editor, place));
        Ok(body)
    }

    /// `None` for a block that every iteration passes.
    pub(crate) fn guard(&self, block: Block) -> Option<Guard> {
        self.guards.get(&block).copied()
    }

    /// `None` for an edge that every iteration takes.
    pub(crate) fn edge_guard(&self, from: Block, to: Block) -> Option<Guard> {
        self.edges.get(&(from, to)).copied()
    }

    pub(crate) fn insts<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = Inst> + 'a {
        self.blocks.iter().flat_map(|&block| function.insts(block))
    }

    /// Whether every iteration passes one of these blocks.
    pub(crate) fn always_passes(&self, blocks: &[Block]) -> bool {
        !self.reaches(0, self.blocks.len() - 1, |place| blocks.contains(&self.blocks[place]))
    }

    /// Whether no iteration passes both.
    pub(crate) fn excludes(&self, one: Block, other: Block) -> bool {
        let [one, other] = [one, other].map(|block| self.place(block));
        !self.reaches(one.min(other), one.max(other), |_| false)
    }

    /// Whether no iteration can leave the loop after one of the two and before the other.
    pub(crate) fn has_no_exit_between(&self, function: &Function, one: Inst, other: Inst) -> bool {
        let [one, other] = [one, other].map(|inst| self.place(function.block_of(inst)));
        let mut targets =
            self.blocks[one.min(other)..one.max(other)].iter().flat_map(|&block| function.successors(block));
        targets.all(|target| self.blocks.contains(&target))
    }

    pub(crate) fn place(&self, block: Block) -> usize {
        self.blocks.iter().position(|&it| it == block).expect("the block is in the loop")
    }

    fn reaches(&self, from: usize, to: usize, is_avoided: impl Fn(usize) -> bool) -> bool {
        let mut reached = 1u64 << from;
        for place in from..to {
            if reached >> place & 1 == 1 && !is_avoided(place) {
                self.successors[place].iter().for_each(|&next| reached |= 1 << next);
            }
        }
        reached >> to & 1 == 1 && !is_avoided(to)
    }

    fn add_guards(&mut self, function: &Function, place: usize) {
        let (block, last) = (self.blocks[place], self.blocks.len() - 1);
        let branch = function.terminator(block).expect("a block has a terminator");
        let runs_with = |&earlier: &usize| {
            !self.reaches(0, place, |it| it == earlier) && !self.reaches(earlier, last, |it| it == place)
        };
        let guard = match (0..place).find(runs_with) {
            Some(earlier) => self.guard(self.blocks[earlier]),
            None => {
                let entries: Vec<Guard> = self.blocks.iter().filter_map(|&from| self.edge_guard(from, block)).collect();
                entries.into_iter().reduce(|one, other| self.conditions.push((Condition::Either(one, other), branch)))
            }
        };
        self.guards.extend(guard.map(|guard| (block, guard)));
        for target in self.successors[place].clone() {
            let own = (self.successors[place].len() > 1).then(|| self.choice(function, branch, self.blocks[target]));
            let both =
                guard.into_iter().chain(own).reduce(|a, b| self.conditions.push((Condition::Both(a, b), branch)));
            self.edges.extend(both.map(|both| ((block, self.blocks[target]), both)));
        }
    }

    /// That a branch with several targets goes to this one.
    fn choice(&mut self, function: &Function, branch: Inst, target: Block) -> Guard {
        let mut add = |condition| self.conditions.push((condition, branch));
        let (tested, is_first) = (function.operand(branch, 0), function.operand(branch, 1) == target.into());
        if function.op(branch) == Op::Br {
            let holds = add(Condition::Holds(tested));
            return if is_first { holds } else { add(Condition::Not(holds)) };
        }
        // The default is taken unless a case leads elsewhere.
        let cases = function.switch_cases(branch).filter(|&(_, to)| (to == target) != is_first);
        let cases: Vec<Guard> = cases.map(|(case, _)| add(Condition::Equals(tested, case.into()))).collect();
        let any = cases.into_iter().reduce(|one, other| add(Condition::Either(one, other))).expect("a case differs");
        if is_first { add(Condition::Not(any)) } else { any }
    }
}
