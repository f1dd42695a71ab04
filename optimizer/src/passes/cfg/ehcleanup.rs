//! Makes an `invoke` a call if its callee cannot unwind, or if its landing pad only lets the exception go on.
//!
//! Funclets are left alone: under Windows' structured handling even a `nounwind` call may reach them.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Block, Inst, Op, Symbol, Value};
use rustc_hash::FxHashMap;

use super::jump;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::is_note;
use crate::semantics::effects::Effects;

pub(crate) static PASS: Pass = Pass {
    name: "ehcleanup",
    title: "Remove needless exception handling",
    summary: "Make an invoke a call if it cannot unwind, or if its landing pad does nothing",
    llvm_name: Some("simplifycfg"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How many instructions are followed from a pad.
const MAX_STEPS: usize = 48;

fn run(cx: &mut FunctionContext<'_>) {
    if cx.editor.signature().personality.is_none() {
        return;
    }
    let (cfg, graph, mut verdicts) = (cx.cfg(), cx.editor.graph_revision(), FxHashMap::default());
    for invoke in cx.find(|op| matches!(op, Op::Invoke(_))) {
        let (editor, block) = (&cx.editor, cx.editor.block_of(invoke));
        let Some((normal, landing)) = editor.successors(block).next().zip(editor.successors(block).last()) else {
            continue;
        };
        let Some(pad) = editor.first_non_phi(landing).filter(|&pad| editor.op(pad) == Op::LandingPad) else {
            cx.missed(invoke, "this stays an `invoke`: it unwinds to a funclet");
            continue;
        };
        let why = match cx.effects(invoke).contains(Effects::UNWINDS) {
            false => "its callee cannot unwind",
            true if *verdicts.entry(pad).or_insert_with(|| only_resumes(cx, &cfg, pad)) => {
                "its landing pad does nothing"
            }
            true => continue,
        };
        cx.done(invoke, format_args!("made this a call: {why}"));
        make_call(&mut cx.editor, invoke, normal);
    }
    if cx.editor.graph_revision() != graph {
        jump::remove_unreachable(cx);
    }
}

fn make_call(editor: &mut Editor, invoke: Inst, normal: Block) {
    let (Op::Invoke(info), [operands @ .., _, _]) = (editor.op(invoke), editor.operands(invoke)) else { return };
    let (operands, attachments) = (operands.to_vec(), editor.attachments(invoke).to_vec());
    let call = NewInst::new(Op::Call(info), editor.ty(invoke), &operands).named(editor.value_name(invoke)).like(invoke);
    let call = editor.insert(Position::Before(invoke), call);
    editor.set_attachments(call, &attachments);
    editor.set_attachment(call, Symbol::PROF, None);
    editor.replace_uses(invoke, call);
    editor.jump_instead(editor.block_of(invoke), normal);
}

/// A pad with a clause stops the unwinder's search, even if it then resumes.
fn only_resumes(cx: &FunctionContext<'_>, cfg: &Cfg, pad: Inst) -> bool {
    let (editor, mut entries) = (&cx.editor, FxHashMap::<Value, Value>::default());
    let mut next = editor.next_inst(pad).filter(|_| editor.operands(pad).is_empty());
    for _ in 0..MAX_STEPS {
        let Some(inst) = next else { break };
        next = match editor.jump_target(inst) {
            Some(target) if cfg.place(target) > cfg.place(editor.block_of(inst)) => {
                for phi in editor.phis(target).take(MAX_STEPS) {
                    let value = editor.phi_value(phi, editor.block_of(inst)).unwrap_or(phi.into());
                    entries.insert(phi.into(), entries.get(&value).copied().unwrap_or(value));
                }
                editor.first_non_phi(target)
            }
            _ if editor.op(inst) == Op::Resume => return is_same_exception(cx, editor.operand(inst, 0), pad, &entries),
            _ if is_note(editor, inst) || cx.effects(inst).is_removable() => editor.next_inst(inst),
            _ => None,
        };
    }
    false
}

/// Clang takes the pad's value apart, and puts it together again field by field.
fn is_same_exception(cx: &FunctionContext<'_>, value: Value, pad: Inst, entries: &FxHashMap<Value, Value>) -> bool {
    let (editor, resolved) = (&cx.editor, |value: Value| entries.get(&value).copied().unwrap_or(value));
    let mut whole = resolved(value);
    for field in (0..cx.module.types().element_count(editor.ty(pad)).unwrap_or(0) as u32).rev() {
        match editor.definition(whole) {
            Some((Op::InsertValue(path), &[rest, part])) if editor.context()[path] == [field] => {
                if editor.definition(resolved(part)) != Some((Op::ExtractValue(path), &[pad.into()])) {
                    return false;
                }
                whole = if field == 0 { pad.into() } else { resolved(rest) };
            }
            _ => break,
        }
    }
    whole == pad.into()
}
