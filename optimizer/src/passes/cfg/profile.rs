//! Writes the estimated probabilities of branches into the text, as `!prof` weights.
//!
//! No level runs it. Passes ask for the estimates when they need them, and written ones would pass for measured.

use ir_syntax::ir::{Op, Symbol};

use crate::analysis::frequency::Evidence;
use crate::analysis::weights;
use crate::passes::{FunctionContext, Pass, Scope};

pub(crate) static PASS: Pass = Pass {
    name: "profile",
    title: "Estimate branch probabilities",
    summary: "Give each branch that has no weights those that its test, its loop and its targets suggest",
    llvm_name: None,
    keeps_pointee_types: true,
    scope: Scope::Function(run),
};

/// About what the weights of one branch add up to.
const TOTAL: f64 = 2000.0;

fn run(cx: &mut FunctionContext<'_>) {
    let (cfg, frequencies) = (cx.cfg(), cx.frequencies());
    for &block in cfg.reverse_postorder().iter().filter(|&&block| cfg.successors(block).len() > 1) {
        let is_branch = |&last: &_| matches!(cx.editor.op(last), Op::Br | Op::Switch);
        let Some(branch) = cx.editor.terminator(block).filter(is_branch) else { continue };
        let (choice, reason) = (frequencies.choice(block), frequencies.choice(block).evidence.reason());
        if choice.evidence == Evidence::None || cx.editor.attachment(branch, Symbol::PROF).is_some() {
            cx.missed(branch, format_args!("this branch gets no estimate: {reason}"));
            continue;
        }
        let (first, runs) = (100.0 * choice.probabilities[0], frequencies.of(block));
        cx.done(
            branch,
            format_args!("this runs {runs:.1} times a call, and takes its first way in {first:.0}%: {reason}"),
        );
        let numbers = choice.probabilities.iter().map(|probability| (probability * TOTAL).round().max(1.0) as u32);
        cx.editor.set_attachment(branch, Symbol::PROF, Some(weights::node(cx.module.context(), numbers)));
    }
}
