//! The emit order as `llc` chose it. Only the order of its blocks is known, so each branch's hint follows from that.

use ir_syntax::ir::Function;

use super::{Hint, HintKind, block_anchor, jumps_to};
use crate::ide::order::LlcOrder;

/// The error says why `llc` gave none.
pub(super) fn add(function: &Function, order: Result<LlcOrder, String>, hints: &mut Vec<Hint>) {
    let mut push = |offset, label: &str, tooltip| {
        hints.push(Hint { offset, kind: HintKind::Flow, label: label.to_owned(), tooltip: Some(tooltip) });
    };
    let order = match order {
        Ok(order) => order,
        Err(why) => return push(block_anchor(function, function.entry()), "no order from llc", why),
    };
    let whose = format!("This is llc's order, by {} at -O2.", order.maker);
    for block in function.blocks() {
        let anchor = block_anchor(function, block);
        let Some(place) = order.place(block) else {
            push(anchor, "not emitted", format!("It was removed, or merged into another. {whose}"));
            continue;
        };
        push(anchor, &format!("#{}", place + 1), whose.clone());
        let jump = function.terminator(block).and_then(|last| Some((last, function.jump_target(last)?)));
        if let Some((jump, target)) = jump
            && let Some(target_place) = order.place(target)
        {
            let label = match order.falls_through(block, target) {
                true => "falls through".to_owned(),
                false => jumps_to(function, target, target_place <= place),
            };
            push(function.span(jump).end, &label, format!("{whose} It may copy a short target in place of a jump."));
        }
    }
}
