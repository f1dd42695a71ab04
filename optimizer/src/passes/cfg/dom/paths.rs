//! Finds the ways on which a branch is decided.
//!
//! A *path* is a run of blocks that ends in the branch's. On an edge into its first block, the phis of all its blocks
//! have known entries, and the branches on it and just before it have known outcomes. If that does not decide, and the
//! condition comes from a phi a little further up, the path grows by one block.

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{Block, Inst, IntPredicate, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::analysis::facts::Facts;
use crate::analysis::known_bits::KnownBits;
use crate::analysis::range::Range;
use crate::passes::cfg::jump;

/// How many branches back conditions are gathered, and how deep a condition is evaluated.
const MAX_DEPTH: usize = 4;
const MAX_BLOCKS: usize = 3;
/// How many edges into longer paths are tried for one branch.
const MAX_FURTHER_EDGES: usize = 48;

type Path = SmallVec<[Block; MAX_BLOCKS]>;

/// Edges into a path, on which its last branch goes to the target.
pub(super) struct Thread {
    pub(super) edges: Vec<Use>,
    pub(super) path: Path,
    pub(super) target: Block,
}

pub(super) struct Search<'a> {
    is_header: &'a SecondaryMap<Block, bool>,
    grows_paths: bool,
    facts: Facts,
    verdicts: FxHashMap<Block, Option<Block>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(is_header: &'a SecondaryMap<Block, bool>, grows_paths: bool) -> Self {
        Self { is_header, grows_paths, facts: Facts::default(), verdicts: FxHashMap::default() }
    }

    /// Shorter paths come first.
    pub(super) fn threads(&mut self, editor: &Editor, branch: Inst) -> Vec<Thread> {
        let (block, condition, mut threads) =
            (editor.block_of(branch), editor.operand(branch, 0), Vec::<Thread>::new());
        if !may_depend_on_edge(editor, block, condition, MAX_DEPTH) {
            return threads;
        }
        let (mut paths, mut next, mut edges_left): (SmallVec<[Path; 2]>, _, _) =
            (smallvec![smallvec![block]], 0, MAX_FURTHER_EDGES);
        while let Some(path) = paths.get(next).cloned() {
            next += 1;
            self.verdicts.clear();
            let first_thread = threads.len();
            // With one way in and no phi there is nothing to tell apart, and `vrp` knows more.
            let has_one_way = editor.use_count(path[0]) == 1 && editor.phis(path[0]).next().is_none();
            for edge in editor.uses(path[0]).filter(|edge| matches!(editor.op(edge.inst), Op::Br | Op::Switch)) {
                let from = editor.block_of(edge.inst);
                let is_new = !self.verdicts.contains_key(&from);
                let verdict = *self
                    .verdicts
                    .entry(from)
                    .or_insert_with(|| (!has_one_way).then(|| decide(editor, &mut self.facts, from, &path, branch))?);
                match verdict {
                    Some(target) => match threads[first_thread..].iter_mut().find(|thread| thread.target == target) {
                        Some(thread) => thread.edges.push(edge),
                        None => threads.push(Thread { edges: vec![edge], path: path.clone(), target }),
                    },
                    None if is_new
                        && self.grows_paths
                        && editor.use_count(from) <= edges_left
                        && self.may_grow(editor, from, &path, condition) =>
                    {
                        edges_left -= editor.use_count(from);
                        paths.push([from].into_iter().chain(path.iter().copied()).collect());
                    }
                    None => {}
                }
            }
        }
        threads
    }

    fn may_grow(&self, editor: &Editor, from: Block, path: &Path, condition: Value) -> bool {
        let above = std::iter::successors(Some(from), |&below| editor.single_predecessor(below));
        let mut joins = above.take(MAX_BLOCKS - path.len()).take_while(|&block| !self.is_header[block]);
        let way = Way { editor, from, path };
        // A copy must have one way through it, and must not become a further latch.
        joins.any(|join| editor.phis(join).next().is_some() && way.needs_phi_of(join, condition, MAX_DEPTH))
            && !path.contains(&from)
            && editor.successors(from).take(MAX_FURTHER_EDGES + 1).count() <= MAX_FURTHER_EDGES
            && editor.successors(from).all(|to| !self.is_header[to] && !path[1..].contains(&to))
    }
}

fn decide(editor: &Editor, facts: &mut Facts, from: Block, path: &[Block], branch: Inst) -> Option<Block> {
    let before = std::iter::successors(Some(from), |&below| editor.single_predecessor(below)).take(MAX_DEPTH);
    let backwards: SmallVec<[Block; 8]> = path.iter().rev().copied().chain(before).collect();
    backwards.windows(2).rev().for_each(|step| facts.assume_edge(editor, step[1], step[0]));
    let condition = editor.operand(branch, 0);
    let number = Way { editor, from, path }.range(facts, condition, MAX_DEPTH).and_then(Range::constant);
    facts.forget_since(0);
    jump::target_for(editor, branch, editor.context().int(editor.ty(condition), number?))
}

/// Whether a value is computed, with no load or call between, from the block's phis or from values before it.
fn may_depend_on_edge(editor: &Editor, block: Block, value: Value, depth: usize) -> bool {
    let Some(inst) = value.inst().filter(|&inst| editor.block_of(inst) == block) else { return value.is_local() };
    match editor.op(inst) {
        op if is_arithmetic(op) && depth > 0 => {
            editor.operands(inst).iter().any(|&operand| may_depend_on_edge(editor, block, operand, depth - 1))
        }
        op => op == Op::Phi,
    }
}

fn is_arithmetic(op: Op) -> bool {
    matches!(op, Op::Binary(_) | Op::Cast(_) | Op::Select | Op::ICmp(_))
}

/// A path as it runs when it is entered from `from`. It has no header, so each name stands for one value on it.
struct Way<'a> {
    editor: &'a Editor,
    from: Block,
    path: &'a [Block],
}

impl Way<'_> {
    /// The same value, with the path's phis replaced by their entries.
    fn resolved(&self, mut value: Value) -> Value {
        for (place, &block) in self.path.iter().enumerate().rev() {
            if let Some(phi) =
                value.inst().filter(|&it| self.editor.op(it) == Op::Phi && self.editor.block_of(it) == block)
            {
                let source = place.checked_sub(1).map_or(self.from, |before| self.path[before]);
                value = self.editor.phi_value(phi, source).unwrap_or(value);
            }
        }
        value
    }

    fn needs_phi_of(&self, join: Block, value: Value, depth: usize) -> bool {
        let Some(inst) = self.resolved(value).inst() else { return false };
        match self.editor.op(inst) {
            Op::Phi => self.editor.block_of(inst) == join,
            op => {
                is_arithmetic(op)
                    && depth > 0
                    && self.editor.operands(inst).iter().any(|&it| self.needs_phi_of(join, it, depth - 1))
            }
        }
    }

    fn range(&self, facts: &Facts, value: Value, depth: usize) -> Option<Range> {
        let (editor, known) = (self.editor, facts.range(self.editor, value)?);
        let value = self.resolved(value);
        let known = known.meet(facts.range(editor, value)?);
        let truth = |holds: bool| Range::between(1, holds.into(), holds.into());
        if let Some((Op::ICmp(test), &[left, right])) = editor.definition(value)
            && let Some(holds) = self.compare(facts, test, self.resolved(left), self.resolved(right))
        {
            return Some(truth(holds));
        }
        let Some(inst) = value.inst().filter(|&inst| self.path.contains(&editor.block_of(inst))) else {
            return Some(known.meet(Range::of_bits(KnownBits::of(editor, value)?)));
        };
        let operand = |index| self.range(facts, editor.operand(inst, index), depth.checked_sub(1)?);
        let computed = || match editor.op(inst) {
            Op::Binary(op) => Some(operand(0)?.binary(op, editor.flags(inst), operand(1)?)),
            Op::Cast(op) => Some(operand(0)?.cast(op, known.bits)),
            Op::Select => match operand(0)?.constant() {
                Some(bit) => operand(if bit == 0 { 2 } else { 1 }),
                None => Some(operand(1)?.join(operand(2)?)),
            },
            Op::ICmp(test) => operand(0)?.compare(test, operand(1)?).map(truth),
            _ => None,
        };
        Some(computed().map_or(known, |computed| computed.meet(known)))
    }

    fn compare(&self, facts: &Facts, test: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let is_null = |value: Value| {
            self.editor.ty(value) == Type::PTR && value.constant().is_some_and(|it| self.editor.context().is_zero(it))
        };
        if test.is_equality() && is_null(left) && is_null(right) {
            return Some(test == IntPredicate::Eq);
        }
        facts.decide(self.editor, test, left, right)
    }
}
