//! Inlay hints.

mod counterexample;
mod emit_order;
mod llc_order;
mod run;
mod values;

use std::sync::Arc;

use ir_syntax::ir::{Block, Function, Value};
use ir_syntax::{Located, Module, Snapshot, Span};
use optimizer::prove::Trace;

use super::order::LlcOrder;
use super::running::Observed;
use crate::config::Hints;

/// Gives `None` for a function whose code comes from the built-in back end.
pub(crate) type AskLlc<'a> = &'a dyn Fn(&Module, Located<'_, Arc<Function>>) -> Option<Result<LlcOrder, String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HintKind {
    Flow,
    Type,
    Parameter,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hint {
    pub(crate) offset: u32,
    pub(crate) kind: HintKind,
    pub(crate) label: String,
    /// Plain text.
    pub(crate) tooltip: Option<String>,
}

/// The hints inside `range`, in text order. Of those at one place, the emit order comes first.
/// `traces` are the sides of counterexamples, each with its definition. A run of the function takes their place.
pub(crate) fn hints(
    snapshot: &Snapshot,
    range: Span,
    shown: Hints,
    llc: AskLlc<'_>,
    observed: Option<&Observed>,
    traces: &[(Span, &Trace)],
) -> Vec<Hint> {
    let mut all = Vec::new();
    for module in super::outline::modules_in(snapshot, Span::new(range.start.saturating_sub(1), range.end + 1)) {
        for function in module.functions_in(range) {
            let visible =
                Span::new(range.start.saturating_sub(function.base()), range.end.saturating_sub(function.base()));
            let mut own = Vec::new();
            if shown.emit_order && module.first_error_in(function).is_none() {
                match llc(module, function) {
                    None => emit_order::add(module, &function, visible, &mut own),
                    Some(order) => llc_order::add(&function, order, &mut own),
                }
            }
            values::add(module, &function, visible, shown, &mut own);
            observed.inspect(|observed| run::add(module, &function, observed, &mut own));
            if observed.is_none_or(|observed| observed.of(module, &function).is_none())
                && let Some((_, trace)) = traces.iter().find(|it| it.0 == function.absolute(function.header().span))
            {
                counterexample::add(&function, trace, &mut own);
            }
            let inside = own.into_iter().filter(|hint: &Hint| visible.touches(hint.offset));
            all.extend(inside.map(|hint| Hint { offset: function.base() + hint.offset, ..hint }));
        }
    }
    all.sort_by_key(|hint| hint.offset);
    all
}

/// `= 3`, after a value's definition.
fn content(function: &Function, value: Value, text: &str, tooltip: &str) -> Option<Hint> {
    let span = if let Value::Inst(inst) = value { function.span(inst) } else { function.definition_span(value)? };
    Some(Hint { offset: span.end, kind: HintKind::Flow, label: format!("= {text}"), tooltip: Some(tooltip.to_owned()) })
}

/// Where a block's hints go: after its label, or for an entry that has none, after the opening brace.
fn block_anchor(function: &Function, block: Block) -> u32 {
    let label = function.label_span(block);
    if label.is_empty() && block == function.entry() { function.body_span().start + 1 } else { label.end }
}

fn jumps_to(function: &Function, target: Block, is_back: bool) -> String {
    format!("jumps {}to {}", if is_back { "back " } else { "" }, function.show_value(target))
}
