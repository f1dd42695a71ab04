//! Tail duplication: the way that nearly always leads into a small join gets a copy of it.
//!
//! The usual path then runs on without meeting the others, so it takes fewer jumps, and the join's phis are plain
//! values on it. A wrong guess only adds code, so this needs the counts of a real run.

use ir_syntax::edit::Use;
use ir_syntax::ir::Op;

use crate::analysis::cycles::is_header;
use crate::analysis::weights::entry_count;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::duplicate::{self, duplicate};

pub(crate) static PASS: Pass = Pass {
    name: "tracer",
    title: "Copy joins on the usual path",
    summary: "Give the path that a measured run mostly took its own copy of the small blocks that it shares",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// The least share of a join's runs that the usual way must bring.
const USUAL: f64 = 0.8;
const MAX_SIZE: usize = 12;
const MAX_COPIES: usize = 16;

fn run(cx: &mut FunctionContext<'_>) {
    if entry_count(cx.module, &cx.editor).unwrap_or(0) == 0 {
        return;
    }
    if let Some(why) = cx.size_obstacle() {
        return cx.missed(cx.editor.entry(), format_args!("no join is copied: {why}"));
    }
    let (cfg, frequencies) = (cx.cfg(), cx.frequencies());
    let mut chosen = Vec::new();
    for &from in cfg.reverse_postorder() {
        let Some((jump, join)) = cx.editor.terminator(from).and_then(|last| Some((last, cx.editor.jump_target(last)?)))
        else {
            continue;
        };
        let is_usual = frequencies.of(from) >= USUAL * frequencies.of(join).max(1.0);
        // A second latch would cost the loop its hints.
        let is_latch = cfg.successors(join).iter().any(|&to| cfg.place(to) <= cfg.place(join));
        if is_usual && cfg.predecessors(join).len() > 1 && !is_header(&cfg, join) && !is_latch {
            chosen.push((jump, join));
        }
    }
    // From the bottom up, so that a copy's own jump has been led on already.
    for (count, (jump, join)) in chosen.into_iter().rev().enumerate() {
        let code =
            cx.editor.insts(join).filter(|&inst| cx.editor.op(inst) != Op::Phi && !cx.editor.op(inst).is_debug());
        let obstacle = match code.take(MAX_SIZE + 1).count() {
            _ if count >= MAX_COPIES => Some(format!("the function has had its {MAX_COPIES} copies")),
            size if size > MAX_SIZE => Some(format!("it has more than {MAX_SIZE} instructions")),
            _ if cx.editor.terminator(join).is_some_and(|last| cx.editor.op(last).call().is_some()) => {
                Some("it ends in a call".into())
            }
            _ => duplicate::obstacle(cx.program(), &cx.editor, &[join]),
        };
        if let Some(reason) = obstacle {
            cx.missed(jump, format_args!("`{}` is not copied: {reason}", cx.show(join)));
        } else {
            cx.done(jump, format_args!("gave this way its own copy of `{}`", cx.show(join)));
            duplicate(&mut cx.editor, cx.module, (&[Use { inst: jump, index: 0 }], &[join]), "usual", |_, _| {});
        }
    }
}
