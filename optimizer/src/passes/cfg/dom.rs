//! Jump threading: where the way into a block decides its branch, that way gets a copy of the block with a jump.
//!
//! What is known on an edge is the values of the block's phis, and the conditions of the last few branches. The header
//! of a loop is never copied, since that would give the loop a second entry. No `select` becomes a branch, so no
//! poison that was harmless comes to be branched on.

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{Block, Inst, IntPredicate, Op, Symbol, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::jump;
use crate::analysis::facts::Facts;
use crate::analysis::known_bits::KnownBits;
use crate::analysis::range::Range;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::clone::{self, RegionCopy};
use crate::transform::ssa_update::update_ssa;
use crate::transform::tidy::{remove_dead, remove_trivial_phis};

pub(crate) static PASS: Pass = Pass {
    name: "dom",
    title: "Thread jumps",
    summary: "Lead an edge straight to the target of a later branch that is decided on that edge",
    llvm_name: Some("jump-threading"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// The most instructions, phis aside, in a block that is copied.
const MAX_SIZE: usize = 8;
/// How many branches back conditions are gathered, and how deep a condition is evaluated.
const MAX_DEPTH: usize = 4;
/// A block with more ways in and out than this product is left alone.
const MAX_PATHS: usize = 1 << 14;
/// Repairing SSA form may take time in proportion to the function, so the edits are counted.
const EDITS_PER_INSTRUCTION: u64 = 5;

fn run(cx: &mut FunctionContext<'_>) {
    let (cfg, graph) = (cx.cfg(), cx.editor.graph_revision());
    let last_revision = cx.editor.revision() + EDITS_PER_INSTRUCTION * (cx.editor.inst_capacity() as u64 + 2000);
    let mut is_header = SecondaryMap::<Block, bool>::new();
    for &block in cfg.reverse_postorder() {
        is_header[block] = cfg.predecessors(block).iter().any(|&from| cfg.place(from) >= cfg.place(block));
    }
    let mut facts = Facts::default();
    for &block in cfg.reverse_postorder().iter().filter(|&&block| !is_header[block]) {
        if cx.editor.revision() > last_revision {
            cx.missed(block, "stopped here: the function has used up its budget of edits");
            break;
        }
        let Some(branch) = cx.editor.terminator(block) else { continue };
        let paths = cx.editor.use_count(block) * cfg.successors(block).len();
        let chooses = cx.editor.op(branch) == Op::Switch || cx.editor.conditional_branch(branch).is_some();
        if chooses && paths <= MAX_PATHS {
            for (target, edges) in decided_edges(&cx.editor, &mut facts, block, branch) {
                thread(cx, branch, target, &edges, is_header[target]);
            }
        }
    }
    if cx.editor.graph_revision() != graph {
        jump::remove_unreachable(cx);
    }
}

/// The edges into a block on which its branch is decided, by target.
fn decided_edges(editor: &Editor, facts: &mut Facts, block: Block, branch: Inst) -> Vec<(Block, Vec<Use>)> {
    let (mut groups, condition) = (Vec::<(Block, Vec<Use>)>::new(), editor.operand(branch, 0));
    let mut verdicts = FxHashMap::default();
    // With one way in and no phi there is nothing to tell apart, and `vrp` knows more.
    let has_one_way = editor.use_count(block) == 1 && editor.phis(block).next().is_none();
    if has_one_way || !may_depend_on_edge(editor, block, condition, MAX_DEPTH) {
        return groups;
    }
    for edge in editor.uses(block).filter(|edge| matches!(editor.op(edge.inst), Op::Br | Op::Switch)) {
        let from = editor.block_of(edge.inst);
        let verdict = *verdicts.entry(from).or_insert_with(|| {
            let path = std::iter::successors(Some(from), |&below| editor.single_predecessor(below)).take(MAX_DEPTH);
            let path: SmallVec<[Block; 8]> = [block].into_iter().chain(path).collect();
            path.windows(2).rev().for_each(|step| facts.assume_edge(editor, step[1], step[0]));
            let number = Entry { editor, facts, block, from }.range(condition, MAX_DEPTH).and_then(Range::constant);
            facts.forget_since(0);
            jump::target_for(editor, branch, editor.context().int(editor.ty(condition), number?))
        });
        let Some(target) = verdict else { continue };
        match groups.iter_mut().find(|group| group.0 == target) {
            Some(group) => group.1.push(edge),
            None => groups.push((target, vec![edge])),
        }
    }
    groups
}

/// Whether a value is computed, with no load or call between, from the block's phis or from values before it.
fn may_depend_on_edge(editor: &Editor, block: Block, value: Value, depth: usize) -> bool {
    let Some(inst) = value.inst().filter(|&inst| editor.block_of(inst) == block) else { return value.is_local() };
    match editor.op(inst) {
        Op::Binary(_) | Op::Cast(_) | Op::Select | Op::ICmp(_) if depth > 0 => {
            editor.operands(inst).iter().any(|&operand| may_depend_on_edge(editor, block, operand, depth - 1))
        }
        op => op == Op::Phi,
    }
}

/// `block` as it runs when it is entered from `from`.
struct Entry<'a> {
    editor: &'a Editor,
    facts: &'a Facts,
    block: Block,
    from: Block,
}

impl Entry<'_> {
    /// The same value as it is at the end of `from`, unless the block computes it.
    fn before(&self, value: Value) -> Option<Value> {
        match value.inst().filter(|&inst| self.editor.block_of(inst) == self.block) {
            Some(phi) if self.editor.op(phi) == Op::Phi => self.editor.phi_value(phi, self.from),
            Some(_) => None,
            None => Some(value),
        }
    }

    fn range(&self, value: Value, depth: usize) -> Option<Range> {
        let editor = self.editor;
        let truth = |holds: bool| Range::between(1, holds.into(), holds.into());
        if let Some(outer) = self.before(value) {
            if let Some((Op::ICmp(test), &[left, right])) = editor.definition(outer)
                && let Some(holds) = self.decide(test, left, right)
            {
                return Some(truth(holds));
            }
            return Some(self.facts.range(editor, outer)?.meet(Range::of_bits(KnownBits::of(editor, outer)?)));
        }
        let (inst, bits) = (value.inst()?, editor.ty(value).int_bits().filter(|&bits| bits <= 64)?);
        let operand = |index| self.range(editor.operand(inst, index), depth.checked_sub(1)?);
        let computed = || match editor.op(inst) {
            Op::Binary(op) => Some(operand(0)?.binary(op, editor.flags(inst), operand(1)?)),
            Op::Cast(op) => Some(operand(0)?.cast(op, bits)),
            Op::Select => match operand(0)?.constant() {
                Some(bit) => operand(if bit == 0 { 2 } else { 1 }),
                None => Some(operand(1)?.join(operand(2)?)),
            },
            Op::ICmp(test) => {
                let known =
                    || self.decide(test, self.before(editor.operand(inst, 0))?, self.before(editor.operand(inst, 1))?);
                known().or_else(|| operand(0)?.compare(test, operand(1)?)).map(truth)
            }
            _ => None,
        };
        Some(computed().unwrap_or_else(|| Range::full(bits)))
    }

    fn decide(&self, test: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let is_null = |value: Value| {
            self.editor.ty(value) == Type::PTR && value.constant().is_some_and(|it| self.editor.context().is_zero(it))
        };
        if test.is_equality() && is_null(left) && is_null(right) {
            return Some(test == IntPredicate::Eq);
        }
        self.facts.decide(self.editor, test, left, right)
    }
}

fn thread(cx: &mut FunctionContext<'_>, branch: Inst, target: Block, edges: &[Use], is_back_edge: bool) {
    let (block, name) = (cx.editor.block_of(branch), cx.editor.show_value(target));
    let loop_id = cx.editor.attachment(branch, Symbol::LOOP).filter(|_| is_back_edge);
    if edges.len() == cx.editor.use_count(block) {
        cx.done(branch, format_args!("made this a jump to `{name}`: every way here decides it"));
        cx.editor.jump_instead(block, target);
        return cx.editor.set_attachment(branch, Symbol::LOOP, loop_id);
    }
    if let Some(reason) = obstacle(cx, block) {
        return cx
            .missed(branch, format_args!("a way here decides this branch, but its block is not copied: {reason}"));
    }
    edges.iter().for_each(|edge| cx.done(edge.inst, format_args!("led this edge on to `{name}`")));
    let editor = &mut cx.editor;
    let originals: Vec<Inst> = editor.insts(block).filter(|&inst| editor.ty(inst) != Type::VOID).collect();
    let copy = RegionCopy::new(editor, cx.module, &[block], editor.block_of(edges[0].inst), "thread");
    let twin = copy.block(block);
    let models: FxHashMap<Inst, Inst> = editor.phis(block).map(|phi| (copy.inst(phi), phi)).collect();
    for &edge in edges {
        let from = editor.block_of(edge.inst);
        editor.redirect_edge(edge, twin, |editor, phi| {
            editor.phi_value(models[&phi], from).expect("a phi has an entry for each edge")
        });
    }
    editor.jump_instead(twin, target);
    editor.set_attachment(copy.inst(branch), Symbol::LOOP, loop_id);
    for &inst in &originals {
        update_ssa(editor, inst, &[(twin, copy.value(inst))], "joined");
    }
    let copies: Vec<Inst> = originals.iter().map(|&inst| copy.inst(inst)).collect();
    remove_dead(editor, &copies);
    remove_trivial_phis(editor, copies);
}

fn obstacle(cx: &FunctionContext<'_>, block: Block) -> Option<String> {
    let editor = &cx.editor;
    let limit = if cx.size_obstacle().is_some() { 2 } else { MAX_SIZE };
    if editor
        .insts(block)
        .filter(|&inst| editor.op(inst) != Op::Phi && !editor.op(inst).is_debug())
        .nth(limit)
        .is_some()
    {
        return Some(format!("it has more than {limit} instructions"));
    }
    if editor.insts(block).any(|inst| crate::semantics::calls::declared_scopes(editor, inst).is_some()) {
        return Some("it opens an alias scope".into());
    }
    clone::obstacle(cx.program(), editor, &[block])
}
