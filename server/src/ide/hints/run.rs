//! What the last run has shown: its result, each value's last content, and how often blocks and edges ran.

use ir_syntax::Module;
use ir_syntax::ir::{Block, Function};
use rustc_hash::FxHashSet;

use super::{Hint, HintKind, block_anchor, content};
use crate::ide::running::{Observed, times};

/// A branch names only so many of its targets, the most taken first.
const SHOWN_TARGETS: usize = 4;

pub(super) fn add(module: &Module, function: &Function, observed: &Observed, hints: &mut Vec<Hint>) {
    let Some(seen) = observed.of(module, function) else { return };
    let tooltip = "Its last content in the run.";
    hints.extend(seen.values.iter().filter_map(|(value, text)| content(function, *value, text, tooltip)));
    let mut push = |offset, label, tooltip: &str| {
        hints.push(Hint { offset, kind: HintKind::Flow, label, tooltip: Some(tooltip.to_owned()) });
    };
    let entered = seen.counts.blocks(function);
    for block in function.blocks() {
        push(block_anchor(function, block), times(entered[&block]), "How often the block ran.");
        let mut known = FxHashSet::default();
        let mut targets: Vec<Block> = function.successors(block).filter(|&to| known.insert(to)).collect();
        targets.retain(|&to| known.len() > 1 && seen.counts.edge(block, to) > 0);
        targets.sort_by_key(|&to| std::cmp::Reverse(seen.counts.edge(block, to)));
        let show = |&to: &Block| format!("{} {}", function.show_value(to), times(seen.counts.edge(block, to)));
        let more = (targets.len() > SHOWN_TARGETS).then(|| "…".to_owned());
        let parts: Vec<String> = targets.iter().take(SHOWN_TARGETS).map(show).chain(more).collect();
        if let Some(branch) = function.terminator(block).filter(|_| !parts.is_empty()) {
            push(function.span(branch).end, parts.join(", "), "How often each edge was taken.");
        }
    }
    if let Some((_, result)) = observed.result.as_ref().filter(|(name, _)| *name == function.name()) {
        push(function.body_span().start + 1, result.clone(), "How the run ended. The next edit clears it.");
    }
}
