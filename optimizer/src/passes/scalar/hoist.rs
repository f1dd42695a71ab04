//! Code hoisting: what both arms of a branch compute is computed once, before the branch.
//!
//! Both arms were sure to run it, so nothing runs that did not. An instruction passes only those before it in its arm
//! that cannot leave, and a load only those that do not write.

use ir_syntax::edit::Position;
use ir_syntax::ir::{Block, Inst, Op};
use smallvec::SmallVec;

use crate::analysis::alias::is_simple_access;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;
use crate::transform::motion::merge_twins;

pub(crate) static PASS: Pass = Pass {
    name: "hoist",
    title: "Hoist what both arms compute",
    summary: "Move a computation or a load that both arms of a branch have in front of the branch",
    llvm_name: Some("gvn-hoist"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How many instructions of each arm are looked at.
const WINDOW: usize = 16;

fn run(cx: &mut FunctionContext<'_>) {
    // From the bottom up, so that an instruction can rise through several branches.
    for &head in cx.cfg().reverse_postorder().iter().rev() {
        let editor = &cx.editor;
        let Some((_, yes, no)) = editor.terminator(head).and_then(|last| editor.conditional_branch(last)) else {
            continue;
        };
        if editor.use_count(yes) != 1 || editor.use_count(no) != 1 {
            continue;
        }
        let mut others = movable(cx, no);
        for inst in if others.is_empty() { SmallVec::new() } else { movable(cx, yes) } {
            let editor = &cx.editor;
            let code = |inst: Inst| (editor.op(inst), editor.ty(inst), editor.operands(inst));
            let Some(place) = others.iter().position(|&other| code(other) == code(inst)) else { continue };
            let twin = others.remove(place);
            cx.done(twin, format_args!("replaced this by `{}`, which now runs before the branch", cx.show(inst)));
            cx.editor.move_inst(inst, Position::End(head));
            merge_twins(&mut cx.editor, inst, twin);
            cx.editor.replace(twin, inst);
        }
    }
}

/// Two that have the same operands take none from their own arms.
fn movable(cx: &FunctionContext<'_>, arm: Block) -> SmallVec<[Inst; WINDOW]> {
    let (editor, mut passed) = (&cx.editor, Effects::empty());
    let is_movable = |&inst: &Inst| match editor.op(inst) {
        // What it promises may rest on the start of an alias scope, which counts as a write.
        Op::Load(_) if is_simple_access(editor, inst) => passed.is_empty(),
        op if op.call().is_some() || op.is_terminator() => {
            passed |= Effects::WRITES;
            false
        }
        _ => {
            let effects = cx.effects(inst);
            passed |= effects & (Effects::WRITES | Effects::MAY_NOT_RETURN);
            effects.is_empty()
        }
    };
    editor.insts(arm).filter(|&inst| !editor.op(inst).is_debug()).take(WINDOW).filter(is_movable).collect()
}
