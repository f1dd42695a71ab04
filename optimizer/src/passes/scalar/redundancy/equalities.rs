//! Values that are equal though their instructions differ: behind a test, and around a loop.

use ir_syntax::edit::Use;
use ir_syntax::graph::Dominators;
use ir_syntax::ir::{Block, Inst, IntPredicate, Op, PhiEntry};
use smallvec::SmallVec;

use crate::analysis::shape::are_alike;
use crate::passes::FunctionContext;
use crate::transform::loop_forms::reading_block;

/// A value with more uses is not searched.
const MAX_USES: usize = 64;
/// How many of a header's phis are compared with each other.
const MAX_PHIS: usize = 16;
/// How many instructions deep two phis' next values are compared.
const MAX_DEPTH: u32 = 3;

/// Where a block's one way in says that a value is a constant, gives that to the uses that the block dominates.
pub(super) fn follow_edge(cx: &mut FunctionContext<'_>, dominators: &Dominators, block: Block) -> Option<()> {
    let editor = &cx.editor;
    let edge = editor.uses(block).next().filter(|_| editor.use_count(block) == 1)?;
    let (value, constant) = match (editor.op(edge.inst), editor.operands(edge.inst)) {
        (Op::Br, &[condition, _, _]) => match editor.definition(condition)? {
            (Op::ICmp(IntPredicate::Eq), &[left, right]) if edge.index == 1 => (left, right),
            (Op::ICmp(IntPredicate::Ne), &[left, right]) if edge.index == 2 => (left, right),
            _ => return None,
        },
        (Op::Switch, operands) if edge.index > 1 => (operands[0], operands[edge.index - 1]),
        _ => return None,
    };
    if !cx.is_interchangeable(constant) || !value.is_local() || !(2..=MAX_USES).contains(&editor.use_count(value)) {
        return None;
    }
    // A phi's entry stays: the value is in a register there, and equal entries may make the phi needless.
    let is_below = |at: &Use| dominators.dominates(block, reading_block(editor, *at)) && editor.op(at.inst) != Op::Phi;
    let is_free = |at: &Use| editor.op(at.inst).call().is_none() || !editor.ty(value).is_ptr();
    let uses: SmallVec<[_; 8]> = editor.uses(value).filter(is_below).filter(is_free).collect();
    for at in uses {
        cx.done(at.inst, format_args!("`{}` is `{}` here", cx.show(value), cx.show(constant)));
        cx.editor.set_operand(at.inst, at.index, constant);
    }
    Some(())
}

/// Replaces a header's phi by another that starts alike and, if the two are equal, also goes on alike.
pub(super) fn merge_cycles(cx: &mut FunctionContext<'_>, header: Block) {
    let mut kept = SmallVec::<[Inst; MAX_PHIS]>::new();
    for phi in cx.editor.phis(header).take(MAX_PHIS).collect::<SmallVec<[Inst; MAX_PHIS]>>() {
        let editor = &cx.editor;
        let is_twin = |&&first: &&Inst| {
            let agrees = |entry: PhiEntry| {
                editor
                    .phi_value(first, entry.block)
                    .is_some_and(|own| are_alike(editor, [own, entry.value], Some([first, phi]), MAX_DEPTH))
            };
            (editor.ty(first), editor.flags(first)) == (editor.ty(phi), editor.flags(phi))
                && editor.phi_entries(phi).all(agrees)
        };
        match kept.iter().find(is_twin) {
            Some(&first) => {
                cx.done(
                    phi,
                    format_args!("replaced this by `{}`, which has the same value each time round", cx.show(first)),
                );
                cx.editor.replace(phi, first);
            }
            None => kept.push(phi),
        }
    }
}
