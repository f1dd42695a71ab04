//! Copy propagation.
//!
//! The IR has no copy instruction, but a *copy* is anything that just gives one of its operands: a phi of one value, a
//! `select` that has no choice, a cast or an address computation that changes nothing. Its uses get that operand.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Editor;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{CastOp, Function, Inst, Op, Value};

use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "copyprop",
    title: "Propagate copies",
    summary: "Replace phis of one value, and other instructions that only pass a value on, by that value",
    llvm_name: Some("instsimplify"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

fn run(cx: &mut FunctionContext<'_>) {
    let cfg = cx.cfg();
    let all = cfg.reverse_postorder().iter().flat_map(|&block| cx.editor.insts(block)).collect();
    for (copy, source) in remove_copies(&mut cx.editor, &cfg, all) {
        cx.done(copy, format_args!("replaced `{}` by `{}`", cx.show(copy), cx.show(source)));
    }
}

/// Replaces those of the candidates that are or become copies, and gives each with what it copied. The candidates
/// must be reachable.
pub(super) fn remove_copies(editor: &mut Editor, cfg: &Cfg, candidates: Vec<Inst>) -> Vec<(Inst, Value)> {
    // A candidate that has been looked at, and is looked at again if an operand changes.
    let mut is_resting = SecondaryMap::<Inst, bool>::new();
    let (mut work, mut removed) = (VecDeque::from(candidates), Vec::new());
    while let Some(inst) = work.pop_front() {
        let Some(source) = source_of(editor, cfg, inst) else {
            is_resting[inst] = true;
            continue;
        };
        work.extend(editor.uses(inst).map(|found| found.inst).filter(|&user| std::mem::take(&mut is_resting[user])));
        editor.replace(inst, source);
        removed.push((inst, source));
    }
    removed
}

/// The value that an instruction only passes on.
pub(super) fn source_of(function: &Function, cfg: &Cfg, inst: Inst) -> Option<Value> {
    let is_zero = |value: &Value| value.constant().is_some_and(|constant| function.context().is_zero(constant));
    let source = match (function.op(inst), function.operands(inst)) {
        // The one value is available at the end of every block that leads here, so it is available here.
        (Op::Phi, _) => {
            let entries = function.phi_entries(inst).filter(|entry| cfg.is_reachable(entry.block));
            let mut values = entries.map(|entry| entry.value).filter(|&value| value != inst.into());
            values.next().filter(|&first| values.all(|value| value == first))?
        }
        (Op::Select, &[_, yes, no]) if yes == no => yes,
        (Op::Select, &[condition, yes, no]) => [no, yes][function.unsigned_constant(condition)? as usize],
        (Op::Cast(CastOp::Bitcast), &[value]) => value,
        (Op::GetElementPtr(_), &[base, ref indices @ ..]) if indices.iter().all(is_zero) => base,
        _ => return None,
    };
    (function.ty(source) == function.ty(inst)).then_some(source)
}
