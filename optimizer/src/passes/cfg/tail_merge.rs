//! Keeps one of several blocks that do the same and go to the same places.
//!
//! Twins have one [shape](crate::analysis::shape). What is passed to a call or stored is no part of that: it needs a
//! register anyway, so where twins differ in that, it becomes a phi.

use std::collections::hash_map::Entry;

use ir_syntax::edit::{Editor, NewInst, Position, Use};
use ir_syntax::ir::{Block, ConstantKind, Flags, Inst, Op, Symbol, Type, Value};
use ir_syntax::meaning::Traits;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::cycles::is_header;
use crate::analysis::shape::{self, Code, Shape};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::declared_scopes;
use crate::semantics::effects::Effects;
use crate::transform::loop_forms::reading_block;
use crate::transform::motion::merge_twins;
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "tail-merge",
    title: "Merge identical blocks",
    summary: "Keep one of several blocks that have the same instructions and the same targets",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// In how many operands twins may differ.
const MAX_PHIS: usize = 2;

/// The block that is kept.
struct Survivor {
    block: Block,
    code: Code,
    /// Once a twin has differed, the code is in a block of its own, to which the twins jump.
    shared: Option<Block>,
    phis: SmallVec<[Inst; MAX_PHIS]>,
}

fn run(cx: &mut FunctionContext<'_>) {
    let (cfg, mut kept) = (cx.cfg(), FxHashMap::<Shape, Survivor>::default());
    // From the bottom up, so that blocks become twins by the merging of their targets.
    for &block in cfg.reverse_postorder()[1..].iter().rev() {
        let may_have_twin = cx.editor.successors(block).all(|to| cx.editor.use_count(to) > 1);
        if !may_have_twin || is_header(&cfg, block) {
            continue;
        }
        let Some((shape, code)) = shape(cx, block) else { continue };
        match kept.entry(shape) {
            Entry::Vacant(free) => _ = free.insert(Survivor::new(block, code)),
            Entry::Occupied(mut twin) => {
                if let Err(why) = twin.get_mut().absorb(cx, block, &code) {
                    cx.missed(block, format_args!("this has the shape of `{}`, but {why}", cx.show(twin.get().block)));
                    twin.insert(Survivor::new(block, code));
                }
            }
        }
    }
}

fn shape(cx: &FunctionContext<'_>, block: Block) -> Option<(Shape, Code)> {
    let (editor, code) = (&cx.editor, shape::code(&cx.editor, block)?);
    let is_used_outside = |&inst: &Inst| editor.uses(inst).any(|at| reading_block(editor, at) != block);
    let is_latch = editor.attachment(*code.last()?, Symbol::LOOP).is_some();
    if is_latch || editor.op(code[0]).is_pad() || code.iter().any(is_used_outside) {
        return None;
    }
    let flags = Flags::VOLATILE | Flags::WEAK | Flags::ELEMENTWISE;
    Some((
        Shape::of(editor, &code, flags, |inst, index| is_open(cx, inst, index), |phi| editor.phi_value(phi, block))?,
        code,
    ))
}

/// Whether a phi may stand for the operand. One for a slot's address would keep the slot in memory.
fn is_open(cx: &FunctionContext<'_>, inst: Inst, index: usize) -> bool {
    let (editor, value) = (&cx.editor, cx.editor.operand(inst, index));
    let is_plain = (editor.ty(value).is_int() || editor.ty(value) == Type::PTR)
        && !matches!(editor.definition(value), Some((Op::Alloca { .. }, _)))
        && editor
            .constant(value)
            .is_none_or(|it| !matches!(&it.kind, ConstantKind::Expr(expr) if !matches!(expr.op, Op::GetElementPtr(_))));
    match editor.op(inst) {
        Op::Store(_) => is_plain && index == 0,
        Op::Call(_) if is_plain && (1..=editor.call_args(inst).len()).contains(&index) => {
            let mut attributes = cx.program().argument_attributes(editor, inst, index - 1);
            editor.callee(inst).is_some_and(|callee| !editor.context().is_reserved(callee))
                && !attributes.any(|it| it.row(editor.context()).traits.contains(Traits::OWN_STORAGE))
        }
        _ => false,
    }
}

impl Survivor {
    fn new(block: Block, code: Code) -> Self {
        Self { block, code, shared: None, phis: SmallVec::new() }
    }

    fn absorb(&mut self, cx: &mut FunctionContext<'_>, twin: Block, code: &Code) -> Result<(), &'static str> {
        let editor = &cx.editor;
        if code
            .iter()
            .any(|&inst| cx.effects(inst).contains(Effects::PLACED) || declared_scopes(editor, inst).is_some())
        {
            return Err("an instruction depends on where it is");
        }
        let is_fixed = |edge: Use| !matches!(editor.op(edge.inst), Op::Br | Op::Switch);
        if editor.uses(twin).any(is_fixed) || cx.module.is_address_taken(editor, twin) {
            return Err("an edge into it cannot move");
        }
        let mut differences = SmallVec::<[(Use, Value); 4]>::new();
        for (&inst, &other) in self.code.iter().zip(code) {
            for (index, &theirs) in editor.operands(other).iter().enumerate() {
                let is_outer = theirs.inst().is_none_or(|it| editor.block_of(it) != twin) && theirs.block().is_none();
                differences.extend(
                    (is_outer && editor.operand(inst, index) != theirs).then_some((Use { inst, index }, theirs)),
                );
            }
        }
        if differences.len() > MAX_PHIS.min(code.len() - 1) {
            return Err("too many operands differ");
        }
        cx.done(
            twin,
            format_args!("replaced `{}` by `{}`, which has the same code", cx.show(twin), cx.show(self.block)),
        );
        let editor = &mut cx.editor;
        self.code.iter().zip(code).for_each(|(&own, &other)| merge_twins(editor, own, other));
        // A debug record would now speak for both paths.
        for record in editor.insts(self.block).filter(|&inst| editor.op(inst).is_debug()).collect::<Vec<_>>() {
            editor.erase(record);
        }
        if differences.is_empty() {
            editor
                .uses(twin)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|edge| editor.set_operand(edge.inst, edge.index, self.block));
            editor.remove_blocks(&[twin]);
        } else {
            self.share(editor, twin, &differences);
        }
        Ok(())
    }

    /// An operand that is already one of the phis is among the differences.
    fn share(&mut self, editor: &mut Editor, twin: Block, differences: &[(Use, Value)]) {
        let shared = *self
            .shared
            .get_or_insert_with(|| editor.split_block(self.code[0], name_after(editor, self.block, "shared")));
        for &(at, theirs) in differences {
            let ours = editor.operand(at.inst, at.index);
            let phi = ours.inst().filter(|phi| self.phis.contains(phi)).unwrap_or_else(|| {
                let entries: Vec<Value> = editor.predecessors(shared).flat_map(|from| [ours, from.into()]).collect();
                let phi = NewInst::new(Op::Phi, editor.ty(ours), &entries).named(name_after(editor, ours, "shared"));
                let phi = editor.insert(Position::Start(shared), phi);
                editor.set_operand(at.inst, at.index, phi);
                self.phis.push(phi);
                phi
            });
            editor.add_phi_entry(phi, theirs, twin);
        }
        editor.jump_instead(twin, shared);
        editor.insts_backwards(twin).skip(1).collect::<Vec<_>>().into_iter().for_each(|inst| editor.erase(inst));
    }
}
