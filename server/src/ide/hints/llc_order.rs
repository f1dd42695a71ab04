//! The emit order as `llc` chose it. Only the order of its blocks is known, so each branch's hint follows from that.

use ir_syntax::ir::{Block, Function};
use rustc_hash::FxHashMap;

use super::{Hint, HintKind, block_anchor};

/// The blocks that `llc` emits, in order, or a sentence that says why it could not be asked.
pub(crate) type LlcOrder = Result<Vec<Block>, String>;

const WHOSE: &str = "This is llc's order, at -O2.";

pub(super) fn add(function: &Function, order: LlcOrder, hints: &mut Vec<Hint>) {
    let mut push = |offset, label: &str, tooltip| {
        hints.push(Hint { offset, kind: HintKind::Flow, label: label.to_owned(), tooltip: Some(tooltip) });
    };
    let places: FxHashMap<Block, usize> = match order {
        Ok(order) => order.into_iter().zip(1..).collect(),
        Err(why) => return push(block_anchor(function, function.entry()), "no order from llc", why),
    };
    for block in function.blocks() {
        let Some(&place) = places.get(&block) else {
            push(
                block_anchor(function, block),
                "not emitted",
                format!("It was removed, or merged into another. {WHOSE}"),
            );
            continue;
        };
        push(block_anchor(function, block), &format!("#{place}"), WHOSE.to_owned());
        let jump = function.terminator(block).and_then(|last| Some((last, *places.get(&function.jump_target(last)?)?)));
        if let Some((jump, target)) = jump {
            let label = match target.checked_sub(place + 1) {
                Some(0) => "falls through".to_owned(),
                Some(_) => format!("jumps to #{target}"),
                None => format!("jumps back to #{target}"),
            };
            push(function.span(jump).end, &label, format!("{WHOSE} It may copy a short target in place of a jump."));
        }
    }
}
