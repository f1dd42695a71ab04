//! What each value holds in a counterexample.

use ir_syntax::ir::Function;
use optimizer::prove::Trace;
use rustc_hash::FxHashSet;

use super::{Hint, content};

/// Of a value in a loop, the last.
pub(super) fn add(function: &Function, trace: &Trace, hints: &mut Vec<Hint>) {
    let mut seen = FxHashSet::default();
    let last = trace.values.iter().rev().filter(|(value, _)| seen.insert(*value));
    let tooltip = "Its last content in the counterexample.";
    hints.extend(last.filter_map(|(value, text)| content(function, *value, text, tooltip)));
}
