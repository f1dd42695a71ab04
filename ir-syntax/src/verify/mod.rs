//! The verifier: one family of rules a file. It checks one item at a time, against the rest of the module.
//!
//! Nothing is reported about a value of unknown type, or about control flow that a mistake has obscured: the
//! mistake has its own error.

mod casts;
mod control_flow;
mod dominance;
mod memory;
mod names;
mod operands;

use crate::graph::Cfg;
use crate::ir::{Context, Function, Name};
use crate::item::Item;
use crate::resolve::dependents::Changed;
use crate::{Diagnostic, Module};

/// What the verifier found in one item. Spans count from the item's start.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Something here rests on other items in a way that the item's mentions do not show: it points into one,
    /// or suggests a name from one. It is checked again after every edit.
    volatile: bool,
}

impl Findings {
    pub(crate) fn is_outdated_by(&self, _: &Changed) -> bool {
        self.volatile
    }
}

struct Checker<'m> {
    module: &'m Module,
    context: &'m Context,
    item: &'m Item,
    base: u32,
    findings: Findings,
}

/// `None` if there is nothing to keep.
pub(crate) fn verify_item(module: &Module, index: usize) -> Option<Findings> {
    let (item, base) = (&*module.items[index], module.item_start(index));
    let mut checker = Checker { module, context: module.context(), item, base, findings: Findings::default() };
    checker.check_mentions();
    checker.check_block_addresses();
    checker.check_expressions();
    for function in item.entities.iter().filter_map(|entity| entity.function()) {
        checker.check_function(function);
    }
    Some(checker.findings).filter(|findings| !findings.diagnostics.is_empty())
}

impl Checker<'_> {
    fn check_function(&mut self, function: &Function) {
        self.check_instructions(function);
        if function.graph_is_known {
            let cfg = Cfg::new(function);
            self.check_control_flow(function, &cfg);
            self.check_dominance(function, &cfg);
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.findings.diagnostics.push(diagnostic);
    }

    /// Points a diagnostic at a place in another item, given by its position in the document.
    fn relate_elsewhere(&mut self, diagnostic: Diagnostic, span: crate::Span, message: &str) -> Diagnostic {
        self.findings.volatile = true;
        diagnostic.with_related(span.offset_by(self.base.wrapping_neg()), message)
    }

    fn local(&self, name: Name) -> String {
        self.context.show_name('%', name)
    }
}
