//! Scalar replacement of aggregates.
//!
//! An `alloca` whose address is only used to access constant offsets is cut wherever an access starts or ends. Each
//! *piece* gets an `alloca` of its own, which is then promoted to values. An access that spans several pieces, as a
//! `memcpy` does, becomes one access for each.

mod debug;
mod plan;
mod rewrite;

use ir_syntax::ir::{Inst, Op};

use self::plan::{Plan, Verdict};
use super::ssa;
use crate::analysis::objects::may_resume;
use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "sra",
    title: "Split aggregates into values",
    summary: "Split each alloca that is only accessed at constant offsets, and turn the pieces into values",
    llvm_name: Some("sroa"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// Promoting one slot may free another, whose address it held.
const MAX_ROUNDS: usize = 3;

fn run(cx: &mut FunctionContext<'_>) {
    let is_alloca = |&inst: &Inst| matches!(cx.editor.op(inst), Op::Alloca { .. });
    let mut left: Vec<(Inst, &str)> =
        cx.editor.insts(cx.editor.entry()).filter(is_alloca).map(|inst| (inst, "")).collect();
    let mut resumes = None;
    for _ in 0..MAX_ROUNDS {
        let mut slots = Vec::new();
        left.retain_mut(|(alloca, reason)| {
            match Plan::of(cx.program(), &cx.editor, *alloca) {
                Verdict::Refused(why) => *reason = why,
                _ if *resumes.get_or_insert_with(|| may_resume(cx.program(), &cx.editor)) => {
                    *reason = "it may be read after a `returns_twice` call returns again";
                }
                Verdict::Whole => {
                    cx.done(*alloca, format_args!("promoted `{}`", cx.show(*alloca)));
                    slots.push(*alloca);
                    return false;
                }
                Verdict::Split(plan) => {
                    let (name, count) = (cx.editor.show_value(*alloca), plan.pieces.len());
                    cx.done(
                        *alloca,
                        format_args!("split `{name}` into {count} value{}", if count == 1 { "" } else { "s" }),
                    );
                    slots.extend(rewrite::split(cx.module, &mut cx.editor, *alloca, &plan));
                    return false;
                }
            }
            true
        });
        ssa::promote_all(cx, &slots);
        if slots.is_empty() {
            break;
        }
    }
    for (alloca, reason) in left {
        cx.missed(alloca, format_args!("`{}` stays in memory: {reason}", cx.show(alloca)));
    }
}
