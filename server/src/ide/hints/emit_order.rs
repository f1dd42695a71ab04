//! At each block its place in the emit order, and at each branch what is emitted for it.

use ir_syntax::ir::{Block, Function, Inst, Op};
use ir_syntax::{Module, Span};
use optimizer::layout::{EmitPlan, Exit, Tail};

use super::{Hint, HintKind, block_anchor, jumps_to};

const WHOSE: &str = "This is irlsp's order; llc's may differ.";

pub(super) fn add(module: &Module, function: &Function, visible: Span, hints: &mut Vec<Hint>) {
    let plan = EmitPlan::new(module, function);
    let mut push = |offset, (label, why): (String, String)| {
        hints.push(Hint { offset, kind: HintKind::Flow, label, tooltip: Some(format!("{why} {WHOSE}")) });
    };
    for block in function.blocks() {
        let anchor = block_anchor(function, block);
        if visible.touches(anchor) {
            let label = match plan.place(block) {
                Some(place) => format!("#{}{}", place + 1, if plan.is_cold(block) { " cold" } else { "" }),
                None => "not emitted".to_owned(),
            };
            push(anchor, (label, plan.why_placed(function, block)));
        }
        let branch = function
            .terminator(block)
            .filter(|&last| plan.place(block).is_some() && visible.touches(function.span(last).end));
        if let Some((branch, (label, mut why))) =
            branch.and_then(|branch| Some((branch, describe(function, &plan, block, branch)?)))
        {
            let expected = plan.why_likely(function, block).filter(|_| !plan.is_branchless(block));
            why.extend(expected.map(|expected| format!(" {expected}")));
            push(function.span(branch).end, (label, why));
        }
    }
}

/// The label and the reason.
fn describe(function: &Function, plan: &EmitPlan, block: Block, branch: Inst) -> Option<(String, String)> {
    let name = |target| function.show_value(plan.destination(target));
    let number = |target| plan.place(plan.destination(target)).map_or(0, |place| place + 1);
    let jump = |target| jumps_to(function, plan.destination(target), number(target) <= number(block));
    Some(match plan.exit(block) {
        Exit::Jump { target, falls_through } if plan.is_branchless(block) => (
            format!("no branch: {}", if falls_through { "falls through".to_owned() } else { jump(target) }),
            format!("Both ways to {} are short, so both are computed, and conditional moves pick.", name(target)),
        ),
        Exit::Jump { target, falls_through: true } => {
            ("falls through".to_owned(), format!("No jump is emitted, because {} comes next.", name(target)))
        }
        Exit::Jump { target, falls_through: false } => match plan.copied_tail(function, block) {
            Some(Tail::IndirectJump) => (
                format!("jumps as {} does", name(target)),
                format!("The few instructions from {} to its indirect jump are repeated here.", name(target)),
            ),
            Some(Tail::Return(_)) => (
                format!("{}, or to the callee", jump(target)),
                format!("{} only returns, so the tail call becomes the jump where its arguments allow.", name(target)),
            ),
            None => (jump(target), format!("A jump is emitted, because {} does not come next.", name(target))),
        },
        Exit::Branch { inverted, taken, otherwise, falls_through } => {
            let prefix = if inverted { "inverted: " } else { "" };
            let rest = if falls_through { "falls through".to_owned() } else { jump(otherwise) };
            let why = match (plan.is_hopped_over(taken), falls_through) {
                (true, _) => format!(
                    "{} only jumps, so the branch goes straight to {}.",
                    function.show_value(taken),
                    name(taken)
                ),
                (false, true) => {
                    format!("{} comes next, so the conditional jump goes to {}.", name(otherwise), name(taken))
                }
                (false, false) => {
                    format!("Neither {} nor {} comes next, so each needs a jump.", name(taken), name(otherwise))
                }
            };
            (
                format!("{prefix}{} or {rest}", jump(taken)),
                format!("The conditional jump is taken if the condition is {}. {why}", !inverted),
            )
        }
        _ if matches!(function.op(branch), Op::Switch | Op::IndirectBr) => (
            "jumps by value".to_owned(),
            "The target depends on the operand; the native preview shows how it is found.".to_owned(),
        ),
        _ => return None,
    })
}
