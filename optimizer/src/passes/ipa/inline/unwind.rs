//! Inlining through an `invoke`: whatever would have unwound out of the callee goes to the invoke's landing pad.
//!
//! A call that may unwind becomes an `invoke` of that pad. The callee's own pads also take its clauses, since the
//! unwinder now sees one frame where there were two. A `resume` becomes a jump to just after the pad.

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Block, Flags, Function, Inst, Op, Value};

use crate::semantics::effects::Effects;
use crate::semantics::program::Program;
use crate::transform::{add_phi, name_after};

/// The `landingpad` that an `invoke` unwinds to.
pub(super) fn landing_pad(function: &Function, invoke: Inst) -> Option<Inst> {
    let block = function.operands(invoke).last()?.block().filter(|_| matches!(function.op(invoke), Op::Invoke(_)))?;
    function.insts(block).find(|&inst| function.op(inst).is_pad()).filter(|&pad| function.op(pad) == Op::LandingPad)
}

/// `from` ends in the invoke, and `copies` is the inlined body.
pub(super) fn lead_to_pad(editor: &mut Editor, program: Program<'_>, from: Block, pad: Inst, copies: &[Inst]) {
    let landing = editor.block_of(pad);
    let incoming: Vec<(Inst, Value)> =
        editor.phis(landing).filter_map(|phi| Some((phi, editor.phi_value(phi, from)?))).collect();
    let mut resumes = Vec::new();
    for &inst in copies.iter().rev() {
        match editor.op(inst) {
            Op::Resume => resumes.push(inst),
            Op::LandingPad => {
                let clauses = [editor.operands(inst), editor.operands(pad)].concat();
                editor.rewrite(inst, Op::LandingPad, &clauses);
                editor.set_flags(inst, editor.flags(inst) | editor.flags(pad));
            }
            _ if may_unwind(program, editor, inst) => {
                make_invoke(editor, inst, landing);
                incoming.iter().for_each(|&(phi, value)| editor.add_phi_entry(phi, value, editor.block_of(inst)));
            }
            _ => {}
        }
    }
    let Some(first) = editor.next_inst(pad).filter(|_| !resumes.is_empty()) else { return };
    let handler = editor.split_block(first, name_after(editor, landing, "body"));
    for (landed, value) in incoming.into_iter().map(|(phi, value)| (phi, Some(value))).chain([(pad, None)]) {
        let merged = add_phi(editor, handler, landed, "merged");
        editor.replace_uses(landed, merged);
        editor.add_phi_entry(merged, landed.into(), landing);
        for &resume in &resumes {
            editor.add_phi_entry(merged, value.unwrap_or(editor.operand(resume, 0)), editor.block_of(resume));
        }
    }
    resumes.into_iter().for_each(|resume| editor.jump_instead(editor.block_of(resume), handler));
}

fn may_unwind(program: Program<'_>, function: &Function, inst: Inst) -> bool {
    matches!(function.op(inst), Op::Call(_)) && Effects::of(program, function, inst).contains(Effects::UNWINDS)
}

/// Whether it is a call that may unwind, and that no `invoke` can stand for.
pub(super) fn is_stuck(program: Program<'_>, function: &Function, inst: Inst) -> bool {
    function.called_intrinsic(inst).is_some_and(|it| !it.may_be_invoked()) && may_unwind(program, function, inst)
}

fn make_invoke(editor: &mut Editor, call: Inst, landing: Block) {
    let (block, context) = (editor.block_of(call), editor.context().clone());
    let (Some(next), Some(info)) = (editor.next_inst(call), editor.call_info(call)) else { return };
    let op = Op::Invoke(context.call(&info.without_tail()));
    let rest = editor.split_block(next, context.name("invoke.cont"));
    editor.terminator(block).inspect(|&jump| editor.erase(jump));
    let operands = [editor.operands(call), &[rest.into(), landing.into()]].concat();
    editor.set_flags(call, Flags::empty());
    editor.rewrite(call, op, &operands);
}
