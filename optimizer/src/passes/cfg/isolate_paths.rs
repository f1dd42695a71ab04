//! Cuts off the paths on which a block is sure to use a null pointer, or to divide by zero.
//!
//! Such an edge goes to a trap, so the program still stops there, and the block's phis lose the entry that spoiled them.

use ir_syntax::edit::{NewInst, Position, Use};
use ir_syntax::ir::{BinaryOp, Block, Flags, Function, Inst, Op, Type, Value};
use ir_syntax::meaning::{Intrinsic, Traits};

use super::jump;
use crate::analysis::alias::is_simple_access;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "isolate-paths",
    title: "Isolate erroneous paths",
    summary: "Lead an edge to a trap if it brings a null pointer to an access, or a zero to a division",
    llvm_name: Some("simplifycfg"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How far into a block the use may be.
const WINDOW: usize = 16;

fn run(cx: &mut FunctionContext<'_>) {
    let (graph, mut is_watched) = (cx.editor.graph_revision(), None);
    for &block in cx.cfg().reverse_postorder() {
        let editor = &cx.editor;
        let is_zero = |value: Value| value.constant().is_some_and(|it| editor.context().is_zero(it));
        if !editor.phis(block).any(|phi| editor.phi_entries(phi).any(|entry| is_zero(entry.value))) {
            continue;
        }
        let Some((fault, phi)) =
            demands(cx, block).find(|&(_, phi)| editor.phi_entries(phi).any(|it| is_zero(it.value)))
        else {
            continue;
        };
        let is_fatal = |edge: &Use| {
            matches!(editor.op(edge.inst), Op::Br | Op::Switch)
                && editor.phi_value(phi, editor.block_of(edge.inst)).is_some_and(is_zero)
        };
        let edges: Vec<Use> = editor.uses(block).filter(is_fatal).collect();
        if *is_watched.get_or_insert_with(|| cx.program().function_has(editor, Traits::WATCHED) || has_funclets(editor))
        {
            return cx
                .missed(fault, "a path makes this undefined, but a sanitizer or a handler may be waiting for that");
        }
        if !edges.is_empty() && edges.len() < editor.use_count(block) {
            isolate(cx, fault, &edges);
        }
    }
    if cx.editor.graph_revision() != graph {
        jump::remove_unreachable(cx);
    }
}

fn has_funclets(function: &Function) -> bool {
    let mut firsts = function.blocks().filter_map(|block| function.first_non_phi(block));
    firsts.any(|first| function.op(first).is_pad() && function.op(first) != Op::LandingPad)
}

/// The instructions that are sure to run, and are undefined if one of the block's phis is zero, each with that phi.
fn demands<'a>(cx: &'a FunctionContext<'_>, block: Block) -> impl Iterator<Item = (Inst, Inst)> + 'a {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    let editor = &cx.editor;
    let code =
        editor.insts(block).filter(|&inst| editor.op(inst) != Op::Phi && !editor.op(inst).is_debug()).take(WINDOW);
    // What a call prints before the fault should still be seen.
    let is_quiet =
        move |&inst: &Inst| editor.op(inst).call().is_none() && !cx.effects(inst).contains(Effects::MAY_NOT_RETURN);
    code.take_while(is_quiet).filter_map(move |inst| {
        let mut value = match (editor.op(inst), editor.operands(inst)) {
            (Op::Binary(UDiv | SDiv | URem | SRem), &[_, divisor]) => divisor,
            (Op::Load(_), &[pointer]) | (Op::Store(_), &[_, pointer]) if editor.ty(pointer) == Type::PTR => {
                (is_simple_access(editor, inst) && cx.is_null_invalid()).then_some(pointer)?
            }
            _ => return None,
        };
        if let Some(step) = value.inst().filter(|&step| editor.flags(step).contains(Flags::INBOUNDS)) {
            value = editor.operand(step, 0);
        }
        value.inst().filter(|&phi| editor.op(phi) == Op::Phi && editor.block_of(phi) == block).map(|phi| (inst, phi))
    })
}

fn isolate(cx: &mut FunctionContext<'_>, fault: Inst, edges: &[Use]) {
    edges
        .iter()
        .for_each(|edge| cx.done(edge.inst, "led this edge to a trap: it brings a null pointer or a zero divisor"));
    let (block, editor) = (cx.editor.block_of(fault), &mut cx.editor);
    let trap = editor.add_block(name_after(editor, block, "trap"), Some(block));
    let end = editor.insert(Position::End(trap), NewInst::new(Op::Unreachable, Type::VOID, &[]).like(fault));
    cx.before(end).intrinsic(Intrinsic::Trap, Type::VOID, &[]);
    edges.iter().for_each(|&edge| cx.editor.redirect_edge(edge, trap, |_, phi| phi.into()));
}
