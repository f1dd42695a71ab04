//! Why a value is no counter, or a loop is not counted, in terms of the user's own values.

use std::iter::successors;

use ir_syntax::ir::{BinaryOp, CastOp, Flags, Inst, Op, Value};

use crate::analysis::evolution::{Evolutions, Test};
use crate::passes::Refusal;

/// The instructions of the loop that a value is computed from, following one operand of each, through a phi too.
fn sources<'a>(evolutions: &'a Evolutions, value: Value) -> impl Iterator<Item = Inst> + 'a {
    let function = evolutions.function;
    let source = move |&inst: &Inst| match function.op(inst) {
        Op::Phi => evolutions.inside(evolutions.incoming(inst, true).next()?),
        Op::Binary(_) | Op::Cast(_) | Op::GetElementPtr(_) => {
            function.operands(inst).iter().find(|&&operand| !evolutions.is_invariant(operand))?.inst()
        }
        _ => None,
    };
    successors(evolutions.inside(value), source).take(12)
}

/// "`%j` may wrap: its `add` has no `nuw`"
pub(super) fn wrap(evolutions: &Evolutions, test: Test) -> String {
    let function = evolutions.function;
    let (value, range) = test.counter.narrow.map_or((test.counter.value, test.range()), |it| (it.value, it.range));
    let flag = if range.signed { "nsw" } else { "nuw" };
    let lack = sources(evolutions, value).find_map(|inst| match function.op(inst) {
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
pub(super) fn no_counter_test(evolutions: &Evolutions, compare: Inst) -> Refusal {
    let function = evolutions.function;
    let show = |value| function.show_value(value);
    let operands = function.operands(compare).iter().copied();
    let varying: Vec<Value> = operands.filter(|&operand| !evolutions.is_invariant(operand)).collect();
    let stranger = varying.iter().copied().find(|&operand| evolutions.counter(operand, false).is_none());
    let reason = match (varying.iter().find_map(|&operand| stack_slot(evolutions, operand)), stranger) {
        (Some(slot), _) => format!("`{}` still lives in an `alloca`: run `ssa` first", show(slot)),
        _ if varying.is_empty() => format!("`{}` is the same in every iteration", show(compare.into())),
        (_, Some(value)) if function.ty(value).int_bits() > Some(64) => format!("`{}` has over 64 bits", show(value)),
        (_, Some(value)) if varying.len() == 1 => format!("`{}` is not a counter with a constant step", show(value)),
        (_, Some(value)) => format!("the bound `{}` is computed anew in each iteration", show(value)),
        (_, None) => format!("both sides of `{}` change in the loop", show(compare.into())),
    };
    Refusal::new(compare, reason)
}

pub(super) fn no_counting_exit(evolutions: &Evolutions) -> Refusal {
    let Evolutions { function, loops, id, .. } = *evolutions;
    let mut tests = loops.blocks(id).iter().filter_map(|&block| {
        let (condition, yes, no) = function.conditional_branch(function.terminator(block)?)?;
        let compare = condition.inst().filter(|&inst| matches!(function.op(inst), Op::ICmp(_)))?;
        (loops.contains(id, yes) != loops.contains(id, no) && evolutions.test(compare, true).is_none())
            .then_some(compare)
    });
    let reason = "no exit that every iteration passes waits for a counter to reach a bound";
    match tests.next().map(|compare| no_counter_test(evolutions, compare)) {
        Some(cause) => Refusal::new(cause.at, format!("its iterations cannot be counted, since {}", cause.reason)),
        None => Refusal::new(loops.header(id), reason),
    }
}

/// The `alloca` that the value is loaded from.
fn stack_slot(evolutions: &Evolutions, value: Value) -> Option<Value> {
    let function = evolutions.function;
    let load = sources(evolutions, value).find(|&inst| matches!(function.op(inst), Op::Load(_)))?;
    Some(function.operand(load, 0)).filter(|&slot| matches!(function.definition(slot), Some((Op::Alloca { .. }, _))))
}
