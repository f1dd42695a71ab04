//! Simplifies each instruction by looking at the ones that compute its operands.
//!
//! Most of the algebra is the table in `rules`. What a pattern cannot say is in `values`: constants, known bits and
//! range tests; and in `lanes`, for what moves between the lanes of vectors. When an instruction changes, it and its users are looked at again.

mod addresses;
mod branches;
mod lanes;
mod pattern;
mod rewrite;
mod rules;
#[cfg(test)]
mod tests;
mod values;

use std::collections::VecDeque;

use cranelift_entity::EntityRef;
use ir_syntax::ir::{Inst, Type, Value};
use smallvec::SmallVec;

use super::copyprop;
use crate::analysis::side_table;
use crate::passes::cfg::jump;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::fold::Folder;
use crate::transform::motion::sweep;

pub(crate) static PASS: Pass = Pass {
    name: "forwprop",
    title: "Simplify instructions",
    summary: "Apply algebraic rules, fold constants and known bits, and turn llvm.expect into branch weights",
    llvm_name: Some("instcombine"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How often an instruction is looked at, on average, before the pass gives up.
const MAX_VISITS: usize = 32;

/// The value that an instruction became, which is itself if it was changed in place, and the remark.
type Simplified = (Value, String);

fn run(cx: &mut FunctionContext<'_>) {
    let (cfg, folder) = (cx.cfg(), Folder::new(cx.program(), &cx.editor));
    cfg.reverse_postorder().iter().for_each(|&block| branches::weigh(cx, block));
    let insts = cfg.reverse_postorder().iter().flat_map(|&block| cx.editor.insts(block));
    let mut work: VecDeque<Inst> = insts.filter(|&inst| cx.editor.ty(inst) != Type::VOID).collect();
    // Those that have been looked at. An unreachable instruction never is: it may use itself.
    let mut is_resting = side_table::<Inst, bool>(cx.editor.inst_capacity());
    let mut visits = 0..MAX_VISITS * (work.len() + 1);
    while let Some(inst) = work.pop_front() {
        if visits.next().is_none() {
            cx.missed(inst, format_args!("stopped here, after {MAX_VISITS} visits for each instruction"));
            break;
        }
        if !cx.editor.has_inst(inst) {
            continue;
        }
        let first_new = cx.editor.inst_capacity();
        let operands = SmallVec::<[Value; 8]>::from_slice(cx.editor.operands(inst));
        let copied =
            copyprop::source_of(&cx.editor, &cfg, inst).map(|source| (source, "this only passes a value on".into()));
        let simplified = copied
            .or_else(|| values::fold(cx, &folder, inst))
            .or_else(|| rewrite::apply_rules(&mut cx.editor, cx.module, &folder, inst))
            .or_else(|| lanes::simplify(cx, inst))
            .or_else(|| values::simplify(cx, inst));
        let Some((value, remark)) = simplified else {
            is_resting[inst] = true;
            continue;
        };
        cx.done(inst, remark);
        work.extend(cx.editor.uses(inst).map(|at| at.inst).filter(|&user| std::mem::take(&mut is_resting[user])));
        if value == inst.into() {
            work.push_front(inst);
        } else {
            cx.editor.replace(inst, value);
        }
        (first_new..cx.editor.inst_capacity()).rev().for_each(|new| work.push_front(Inst::new(new)));
        sweep(cx.program(), &mut cx.editor, &operands);
    }
    cfg.reverse_postorder().iter().for_each(|&block| branches::simplify(cx, block));
    jump::fold_branches(cx);
}
