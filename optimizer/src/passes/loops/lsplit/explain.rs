//! What the remarks say, in terms of the user's own values.

use std::iter::successors;

use ir_syntax::ir::{BinaryOp, CastOp, Flags, Inst, Op, Value};

use super::plan::{Plan, Refusal};
use crate::analysis::induction::{Induction, Test};

pub(super) fn summary(induction: &Induction, plan: &Plan, wrapping: Option<Test>) -> String {
    let show = |value| induction.function.show_value(value);
    let parts = if plan.outcomes().len() == 3 { "three" } else { "two" };
    let (counter, border) = (show(plan.guard.counter.value), show(plan.guard.bound));
    let check = wrapping.filter(|test| test.may_wrap()).map(|test| wrap(induction, test));
    let check = check.map(|reason| format!(", with a check at run time because {reason}")).unwrap_or_default();
    format!("split the loop in {parts} where `{counter}` reaches `{border}`{check}")
}

/// The instructions of the loop that a value is computed from, following one operand of each, through a phi too.
fn sources<'a>(induction: &'a Induction, value: Value) -> impl Iterator<Item = Inst> + 'a {
    let function = induction.function;
    let source = move |&inst: &Inst| match function.op(inst) {
        Op::Phi => induction.inside(induction.incoming(inst, true).next()?),
        Op::Binary(_) | Op::Cast(_) | Op::GetElementPtr(_) => {
            function.operands(inst).iter().find(|&&operand| !induction.is_invariant(operand))?.inst()
        }
        _ => None,
    };
    successors(induction.inside(value), source).take(12)
}

/// "`%j` may wrap: its `add` has no `nuw`"
pub(super) fn wrap(induction: &Induction, test: Test) -> String {
    let function = induction.function;
    let (value, range) = test.counter.narrow.map_or((test.counter.value, test.range()), |it| (it.value, it.range));
    let flag = if range.signed { "nsw" } else { "nuw" };
    let lack = sources(induction, value).find_map(|inst| match function.op(inst) {
        Op::GetElementPtr(_) if !function.flags(inst).contains(Flags::NUSW) => Some(("getelementptr", "inbounds")),
        op @ (Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl) | Op::Cast(CastOp::Trunc)) => {
            (!function.flags(inst).contains(range.flag())).then_some((op.name(), flag))
        }
        _ => None,
    });
    let cause = lack.map(|(opcode, flag)| format!(": its `{opcode}` has no `{flag}`")).unwrap_or_default();
    format!("`{}` may wrap{cause}", function.show_value(value))
}

/// Why a compare is not one of a counter with an invariant.
pub(super) fn no_counter_test(induction: &Induction, compare: Inst) -> Refusal {
    let function = induction.function;
    let show = |value| function.show_value(value);
    let operands = function.operands(compare).iter().copied();
    let varying: Vec<Value> = operands.filter(|&operand| !induction.is_invariant(operand)).collect();
    let stranger = varying.iter().copied().find(|&operand| induction.counter(operand, false).is_none());
    let reason = match (varying.iter().find_map(|&operand| stack_slot(induction, operand)), stranger) {
        (Some(slot), _) => format!("`{}` still lives in an `alloca`: run `ssa` first", show(slot)),
        _ if varying.is_empty() => format!("`{}` is the same in every iteration", show(compare.into())),
        (_, Some(value)) if function.ty(value).int_bits() > Some(64) => format!("`{}` has over 64 bits", show(value)),
        (_, Some(value)) if varying.len() == 1 => format!("`{}` is not a counter with a constant step", show(value)),
        (_, Some(value)) => format!("the bound `{}` is computed anew in each iteration", show(value)),
        (_, None) => format!("both sides of `{}` change in the loop", show(compare.into())),
    };
    Refusal::new(compare, reason)
}

pub(super) fn no_counting_exit(induction: &Induction) -> Refusal {
    let Induction { function, loops, id, .. } = *induction;
    let mut tests = loops.blocks(id).iter().filter_map(|&block| {
        let (condition, yes, no) = function.conditional_branch(function.terminator(block)?)?;
        let compare = condition.inst().filter(|&inst| matches!(function.op(inst), Op::ICmp(_)))?;
        (loops.contains(id, yes) != loops.contains(id, no) && induction.test(compare, true).is_none())
            .then_some(compare)
    });
    let reason = "no exit that every iteration passes waits for a counter to reach a bound";
    match tests.next().map(|compare| no_counter_test(induction, compare)) {
        Some(cause) => Refusal::new(cause.at, format!("its iterations cannot be counted, since {}", cause.reason)),
        None => Refusal::new(loops.header(id), reason),
    }
}

/// The `alloca` that the value is loaded from.
fn stack_slot(induction: &Induction, value: Value) -> Option<Value> {
    let function = induction.function;
    let load = sources(induction, value).find(|&inst| matches!(function.op(inst), Op::Load(_)))?;
    Some(function.operand(load, 0)).filter(|&slot| matches!(function.definition(slot), Some((Op::Alloca { .. }, _))))
}
