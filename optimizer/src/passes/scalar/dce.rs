//! Dead code elimination, by mark and sweep.
//!
//! An instruction is *live* if it has an effect, or a live one uses it. So values that only feed each other around a
//! loop are dead. Neither a debug record nor a lifetime marker keeps anything alive.

use ir_syntax::ir::{Function, Inst, Op};
use ir_syntax::meaning::Intrinsic;

use crate::analysis::side_table;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::is_lifetime_marker;
use crate::semantics::effects::Effects;
use crate::semantics::program::Program;

pub(crate) static PASS: Pass = Pass {
    name: "dce",
    title: "Remove dead code",
    summary: "Remove instructions that have no effect and whose results nothing needs",
    llvm_name: Some("dce"),
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

pub(crate) fn run(cx: &mut FunctionContext<'_>) {
    let dead = find_dead(cx.program(), &cx.editor);
    for &inst in &dead {
        match cx.editor.value_name(inst) {
            Some(_) => cx.done(inst, format_args!("removed `{}`, which nothing needs", cx.show(inst))),
            None => cx.done(inst, "removed this call, which has no effect"),
        }
    }
    dead.into_iter().rev().for_each(|inst| cx.editor.erase(inst));
}

fn find_dead(program: Program<'_>, function: &Function) -> Vec<Inst> {
    let is_root = |&inst: &Inst| {
        !function.op(inst).is_debug()
            && marked_slot(function, inst).is_none()
            && !assumes_truth(function, inst)
            && !Effects::of(program, function, inst).is_removable()
    };
    let (mut live, mut work) =
        (side_table::<Inst, bool>(function.inst_capacity()), function.all_insts().filter(is_root).collect::<Vec<_>>());
    while let Some(inst) = work.pop() {
        if !std::mem::replace(&mut live[inst], true) {
            work.extend(function.operands(inst).iter().filter_map(|operand| operand.inst()));
        }
    }
    let is_dead = |&inst: &Inst| !function.op(inst).is_debug() && !live[marked_slot(function, inst).unwrap_or(inst)];
    function.all_insts().filter(is_dead).collect()
}

/// The `alloca` that a lifetime marker names. The two go or stay together.
fn marked_slot(function: &Function, inst: Inst) -> Option<Inst> {
    let object = function.call_args(inst).last()?.inst()?;
    let only_marks = || function.call_args(inst).iter().rev().skip(1).all(|size| size.constant().is_some());
    (matches!(function.op(object), Op::Alloca { .. }) && is_lifetime_marker(function, inst) && only_marks())
        .then_some(object)
}

fn assumes_truth(function: &Function, inst: Inst) -> bool {
    matches!((function.op(inst), function.operands(inst)), (Op::Call(_), &[_, fact]) if function.unsigned_constant(fact) == Some(1))
        && function.calls(inst, Intrinsic::Assume)
}
