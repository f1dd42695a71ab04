//! Undoes constant propagation into phis: on an edge where `x` is a constant, a phi that takes that constant takes `x`.
//!
//! It does so only if the phi takes `x` elsewhere too. They can then share a register, and often the phi is just `x`.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Block, Inst, IntPredicate, Op, Value};

use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::tidy::remove_trivial_phis;

pub(crate) static PASS: Pass = Pass {
    name: "uncprop",
    title: "Reuse tested values in phis",
    summary: "Replace a phi's constant by a value that a test has just shown to equal it",
    llvm_name: Some("correlated-propagation"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// A phi or a `switch` with more operands is left alone.
const MAX_OPERANDS: usize = 32;

fn run(cx: &mut FunctionContext<'_>) {
    let mut changed = Vec::new();
    for &block in cx.cfg().reverse_postorder() {
        let mut next = cx.editor.first_inst(block);
        while let Some(phi) =
            next.filter(|&it| cx.editor.op(it) == Op::Phi && cx.editor.operands(it).len() <= MAX_OPERANDS)
        {
            next = cx.editor.next_inst(phi);
            for index in (0..cx.editor.operands(phi).len()).step_by(2) {
                if cx.is_interchangeable(cx.editor.operand(phi, index))
                    && let Some(value) = stand_in(&cx.editor, phi, index)
                {
                    cx.done(
                        phi,
                        format_args!(
                            "this takes `{}` where that is `{}`",
                            cx.show(value),
                            cx.show(cx.editor.operand(phi, index))
                        ),
                    );
                    cx.editor.set_operand(phi, index, value);
                    changed.push(phi);
                }
            }
        }
    }
    remove_trivial_phis(&mut cx.editor, changed);
}

fn stand_in(editor: &Editor, phi: Inst, index: usize) -> Option<Value> {
    let (constant, from) = (editor.operand(phi, index), editor.operand(phi, index + 1).block()?);
    let further = || tested(editor, editor.single_predecessor(from)?, from, constant);
    tested(editor, from, editor.block_of(phi), constant)
        .or_else(further)
        .filter(|value| value.is_local() && editor.operands(phi).contains(value))
}

/// The value that is this constant whenever the one block is followed by the other.
fn tested(editor: &Editor, from: Block, to: Block, constant: Value) -> Option<Value> {
    let branch = editor.terminator(from)?;
    let operands = Some(editor.operands(branch)).filter(|all| all.len() <= MAX_OPERANDS)?;
    let mut edges = (0..operands.len()).filter(|&index| operands[index] == to.into());
    match (editor.op(branch), edges.next()?, edges.next(), editor.definition(operands[0])) {
        (Op::Switch, edge @ 2.., None, _) => (operands[edge - 1] == constant).then_some(operands[0]),
        (Op::Br, 1, None, Some((Op::ICmp(IntPredicate::Eq), &[value, other])))
        | (Op::Br, 2, None, Some((Op::ICmp(IntPredicate::Ne), &[value, other]))) => {
            (other == constant).then_some(value)
        }
        _ => None,
    }
}
