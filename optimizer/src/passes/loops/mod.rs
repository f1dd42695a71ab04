//! Passes on loops.

mod ch;
mod lsplit;

use ir_syntax::ir::{AttributeKind, Block, Function, Op};

use super::{FunctionContext, Pass};
use crate::analysis::loops::{Loop, Loops};

pub(super) static PASSES: &[&Pass] = &[&ch::PASS, &lsplit::PASS];

/// The innermost loop around the focus, or with no focus every loop, innermost first.
fn chosen_loops(cx: &FunctionContext<'_>, loops: &Loops) -> Vec<Loop> {
    match cx.focus {
        Some(block) => loops.innermost(block).into_iter().collect(),
        None => loops.innermost_first().collect(),
    }
}

/// Why the function's code must not grow, if so.
fn size_obstacle(cx: &FunctionContext<'_>) -> Option<String> {
    let has = |&kind: &AttributeKind| cx.module.has_attribute(cx.editor.header().attributes, kind);
    let kind = [AttributeKind::MinSize, AttributeKind::OptSize].into_iter().find(has)?;
    Some(format!("the function is `{}`", kind.as_str()))
}

/// How many instructions the blocks have. Counting stops just above `limit`.
///
/// Debug records do not count, so that they never change the code. Phis count an eighth, since they are mostly free.
fn size(function: &Function, blocks: &[Block], limit: usize) -> usize {
    let mut eighths = 0;
    for op in blocks.iter().flat_map(|&block| function.insts(block)).map(|inst| function.op(inst)) {
        eighths += match op {
            Op::Debug(_) => 0,
            Op::Phi => 1,
            _ => 8,
        };
        if eighths / 8 > limit {
            break;
        }
    }
    eighths / 8
}
