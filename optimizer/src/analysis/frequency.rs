//! How likely each edge is, and how often each block runs for one call of its function.
//!
//! A branch's `!prof` weights or `llvm.expect` decide. Without those, what is [`cold`] is all but never entered, a loop
//! repeats, and the rest is guessed from the test and its targets (Ball and Larus). Frequencies follow by Wu and Larus's
//! method: the chance of coming round is found for each loop, innermost first, and scales its header.

use cranelift_entity::SecondaryMap;
use ir_syntax::Module;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{BinaryOp, Block, FloatPredicate, Function, IntPredicate, Op, Value};
use smallvec::{SmallVec, smallvec};

use super::cold::{self, Coldness};
use super::loops::Loops;
use super::{side_table, weights};

/// The weight of a way that is cold, or not expected, beside 1 for each other.
const SELDOM: f64 = 1.0 / 2000.0;
/// The weight of a way out of a loop.
const LEAVING: f64 = 1.0 / 15.0;
/// An edge that has less than this share of its branch's likeliest one is all but never taken.
const RARE: f64 = 1.0 / 1000.0;
/// The most times that a loop is taken to repeat.
const MAX_REPEATS: f64 = 4096.0;
/// A loop that is nested deeper is taken to run once, so that no block is visited more often than this.
const MAX_DEPTH: u32 = 8;

/// What a branch's probabilities rest on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Evidence {
    #[default]
    None,
    Weights,
    Cold,
    Loop,
    Pointers,
    Equality,
    Sign,
    Unordered,
    Return,
    Flag,
    Call,
    LoopEntry,
}

impl Evidence {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::None => "nothing tells its ways apart",
            Self::Weights => "it has weights",
            Self::Cold => "another way leads to cold code",
            Self::Loop => "a loop mostly repeats",
            Self::Pointers => "two pointers mostly differ",
            Self::Equality => "two numbers mostly differ",
            Self::Sign => "a number is seldom negative",
            Self::Unordered => "a number is seldom a NaN",
            Self::Return => "an early return is the rarer way",
            Self::Flag => "a flag is mostly clear",
            Self::Call => "a way that calls is the rarer one",
            Self::LoopEntry => "the loop is likely entered",
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Choice {
    /// One for each edge, in operand order. They add up to 1.
    pub(crate) probabilities: SmallVec<[f64; 2]>,
    pub(crate) evidence: Evidence,
}

pub(crate) struct Frequencies {
    choices: SecondaryMap<Block, Choice>,
    blocks: SecondaryMap<Block, f64>,
    is_usual: SecondaryMap<Block, bool>,
    cold: SecondaryMap<Block, Option<Coldness>>,
}

impl Frequencies {
    pub(crate) fn new(module: &Module, function: &Function, cfg: &Cfg, loops: &Loops) -> Self {
        let guesser = Guesser { module, function, cfg, loops, cold: cold::find(module, function, cfg) };
        let size = function.block_capacity();
        let (choices, blocks, is_usual) = (side_table(size), side_table(size), side_table(size));
        let mut this = Self { choices, blocks, is_usual, cold: SecondaryMap::new() };
        cfg.reverse_postorder().iter().for_each(|&block| this.choices[block] = guesser.choice(block));

        let mut repeats = SecondaryMap::with_default(1.0);
        for id in loops.innermost_first().filter(|&id| loops.depth(id) <= MAX_DEPTH) {
            let mut blocks = loops.blocks(id).to_vec();
            blocks.sort_unstable_by_key(|&block| cfg.place(block));
            let comes_round = this.spread(function, cfg, &blocks, &repeats);
            repeats[loops.header(id)] = 1.0 / (1.0 - comes_round).max(1.0 / MAX_REPEATS);
        }
        this.spread(function, cfg, cfg.reverse_postorder(), &repeats);

        let mut work = vec![cfg.entry()];
        while let Some(block) = work.pop() {
            if !std::mem::replace(&mut this.is_usual[block], true) {
                let least = RARE * this.choices[block].probabilities.iter().copied().fold(0.0, f64::max);
                // However long a loop runs, it is left in the end.
                let leaves = |to| guesser.leaves_loop(block, to) && guesser.cold[to].is_none();
                work.extend(this.edges(function, block).filter(|&(to, p)| p >= least || leaves(to)).map(|(to, _)| to));
            }
        }
        // A loop that is seldom entered may still run long.
        let entered_seldom =
            |block: &&Block| loops.innermost(**block).is_some_and(|id| !this.is_usual[loops.header(id)]);
        let in_such_loops: Vec<Block> = cfg.reverse_postorder().iter().filter(entered_seldom).copied().collect();
        in_such_loops.into_iter().for_each(|block| this.is_usual[block] = true);
        Self { cold: guesser.cold, ..this }
    }

    pub(crate) fn coldness(&self, block: Block) -> Option<Coldness> {
        self.cold[block]
    }

    pub(crate) fn choice(&self, block: Block) -> &Choice {
        &self.choices[block]
    }

    /// Each edge out of a reachable block, with its probability.
    pub(crate) fn edges<'a>(&'a self, function: &'a Function, block: Block) -> impl Iterator<Item = (Block, f64)> + 'a {
        function.successors(block).zip(self.choices[block].probabilities.iter().copied())
    }

    /// How often the block runs, where the entry runs once.
    pub(crate) fn of(&self, block: Block) -> f64 {
        self.blocks[block]
    }

    /// Whether an edge that is all but never taken lies on every path to the block, and no loop begins after that.
    pub(crate) fn is_rare(&self, block: Block) -> bool {
        !self.is_usual[block]
    }

    /// Enters the first of the blocks once, and gives the chance of coming back to it. They are in reverse postorder.
    fn spread(&mut self, function: &Function, cfg: &Cfg, blocks: &[Block], repeats: &SecondaryMap<Block, f64>) -> f64 {
        blocks.iter().for_each(|&block| self.blocks[block] = 0.0);
        self.blocks[blocks[0]] = 1.0;
        let mut comes_round = 0.0;
        for &block in blocks {
            self.blocks[block] *= repeats[block];
            for (to, probability) in function.successors(block).zip(&self.choices[block].probabilities) {
                let share = self.blocks[block] * probability;
                if to == blocks[0] {
                    comes_round += share;
                } else if cfg.place(to) > cfg.place(block) {
                    self.blocks[to] += share;
                }
            }
        }
        comes_round
    }
}

struct Guesser<'a> {
    module: &'a Module,
    function: &'a Function,
    cfg: &'a Cfg,
    loops: &'a Loops,
    cold: SecondaryMap<Block, Option<Coldness>>,
}

impl Guesser<'_> {
    fn choice(&self, block: Block) -> Choice {
        let (mut probabilities, evidence) = self.weights(block);
        let sum: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|weight| *weight /= sum);
        Choice { probabilities, evidence }
    }

    fn leaves_loop(&self, from: Block, to: Block) -> bool {
        self.loops.innermost(from).is_some_and(|id| !self.loops.contains(id, to))
    }

    fn weights(&self, block: Block) -> (SmallVec<[f64; 2]>, Evidence) {
        let (function, targets) = (self.function, || self.function.successors(block));
        let even = || (targets().map(|_| 1.0).collect(), Evidence::None);
        let Some(branch) = function.terminator(block).filter(|_| targets().nth(1).is_some()) else { return even() };
        if let Some(written) = weights::of_edges(self.module, function, branch) {
            return (written.into_iter().map(|weight| SELDOM.max(weight as f64)).collect(), Evidence::Weights);
        }
        let weigh = |to| match self.cold[to] {
            Some(_) => (SELDOM, Evidence::Cold),
            None if self.leaves_loop(block, to) => (LEAVING, Evidence::Loop),
            None => (1.0, Evidence::None),
        };
        if let Some((_, evidence)) = targets().map(weigh).min_by(|one, other| one.0.total_cmp(&other.0))
            && targets().any(|to| weigh(to).1 != evidence)
        {
            return (targets().map(|to| weigh(to).0).collect(), evidence);
        }
        let Some((condition, yes, no)) = function.conditional_branch(branch) else { return even() };
        let guesses: SmallVec<[_; 4]> =
            by_test(function, condition).into_iter().chain(self.by_targets(block, yes, no)).collect();
        // Independent guesses multiply their odds. The strongest of those that win gives the reason.
        let [holds, fails] =
            guesses.iter().fold([1.0; 2], |[holds, fails], (own, _)| [holds * own, fails * (1.0 - own)]);
        let strength = |guess: &&(f64, Evidence)| if holds > fails { guess.0 } else { 1.0 - guess.0 };
        let strongest = guesses.iter().max_by(|one, other| strength(one).total_cmp(&strength(other)));
        match strongest {
            Some(&(_, evidence)) if (holds - fails).abs() > 1e-9 => (smallvec![holds, fails], evidence),
            _ => even(),
        }
    }

    /// Each guess at the chance of going to `yes`, from something that only one of the targets does.
    fn by_targets(&self, from: Block, yes: Block, no: Block) -> impl Iterator<Item = (f64, Evidence)> {
        let function = self.function;
        let is_own = |to: Block| self.cfg.predecessors(to).len() == 1;
        let returns = |to| function.terminator(to).is_some_and(|last| function.op(last) == Op::Ret);
        // A `ret` that the other way reaches too is no early one.
        let returns_early =
            |to, other| returns(to) && !returns(other) && function.successors(other).all(|next| next != to);
        let is_call = |inst| function.op(inst).call().is_some() && function.called_intrinsic(inst).is_none();
        let calls = |to| is_own(to) && function.insts(to).any(is_call);
        let enters_loop = |to: Block| {
            let beyond = function.terminator(to).and_then(|last| function.jump_target(last)).filter(|_| is_own(to));
            beyond
                .into_iter()
                .chain([to])
                .filter_map(|it| self.loops.headed_by(it))
                .any(|id| !self.loops.contains(id, from))
        };
        let signs = [
            ([returns_early(yes, no), returns_early(no, yes)], 0.3, Evidence::Return),
            ([yes, no].map(calls), 0.35, Evidence::Call),
            ([yes, no].map(enters_loop), 0.7, Evidence::LoopEntry),
        ];
        let telling = signs.into_iter().filter(|([at_yes, at_no], ..)| at_yes != at_no);
        telling.map(|([at_yes, _], chance, evidence)| (if at_yes { chance } else { 1.0 - chance }, evidence))
    }
}

/// The chance that a comparison holds.
fn by_test(function: &Function, condition: Value) -> Option<(f64, Evidence)> {
    use IntPredicate::*;
    let (op, &[left, right]) = function.definition(condition)? else { return None };
    let (is_seldom, seldom, evidence) = match (op, function.signed_constant(right)) {
        (Op::ICmp(test @ (Eq | Ne)), _) if function.ty(left).is_ptr() => (test == Eq, 0.3, Evidence::Pointers),
        (Op::ICmp(test @ (Eq | Ne)), Some(0))
            if matches!(function.definition(left), Some((Op::Binary(BinaryOp::And), _))) =>
        {
            (test == Ne, 0.35, Evidence::Flag)
        }
        // A test for zero is as often one of a truth value.
        (Op::ICmp(Eq | Ne), Some(0)) => return None,
        (Op::ICmp(test @ (Eq | Ne)), _) => (test == Eq, 0.35, Evidence::Equality),
        (Op::ICmp(test @ (Slt | Sle | Sgt | Sge)), Some(-1..=1)) => (matches!(test, Slt | Sle), 0.35, Evidence::Sign),
        (Op::FCmp(FloatPredicate::Uno), _) => (true, 0.02, Evidence::Unordered),
        (Op::FCmp(FloatPredicate::Ord), _) => (false, 0.02, Evidence::Unordered),
        _ => return None,
    };
    Some((if is_seldom { seldom } else { 1.0 - seldom }, evidence))
}

#[cfg(test)]
mod tests {
    use ir_syntax::graph::Dominators;
    use ir_syntax::{Options, Snapshot};

    use super::*;

    #[test]
    fn nested_loops_multiply_and_what_enters_a_loop_leaves_it() {
        let text = r#"define void @f(i1 %c) {
            entry: br label %outer
            outer: br label %inner
            inner: br i1 %c, label %inner, label %latch, !prof !{!"branch_weights", i32 9, i32 1}
            latch: br i1 %c, label %outer, label %done, !prof !{!"branch_weights", i32 3, i32 1}
            done: br i1 %c, label %fail, label %end
            fail: unreachable
            end: ret void
        }"#;
        let snapshot = Snapshot::parse(text, Options::default());
        let module = &snapshot.modules()[0];
        let function = module.functions().next().unwrap();
        let cfg = Cfg::new(&function);
        let found = Frequencies::new(module, &function, &cfg, &Loops::new(&cfg, &Dominators::new(&cfg)));
        let rounded: Vec<_> = function.blocks().map(|block| found.of(block).round()).collect();
        assert_eq!(rounded, [1.0, 4.0, 40.0, 4.0, 1.0, 0.0, 1.0]);
        let rare: Vec<_> = function.blocks().filter(|&block| found.is_rare(block)).collect();
        assert_eq!(rare, [function.blocks().nth(5).unwrap()]);
    }
}
