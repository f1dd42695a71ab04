//! What checking an item found, and what that rests on.

use crate::item::Key;
use crate::resolve::dependents::Changed;
use crate::{Diagnostic, Span};

/// What the verifier found in one item. Spans count from the item's start.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The name that each error about an undefined one is about, with that error's index. They rise.
    pub(crate) undefined: Vec<(usize, Key)>,
    /// They point into another item, or rest on a rare rule that looks everywhere, so they are made again after every edit.
    pub(crate) volatile: bool,
    /// What was looked at beyond the item's own mentions, such as a node inside a node.
    pub(crate) consulted_names: Box<[Key]>,
    /// These are most of it, and take a third of the room as bare numbers.
    pub(crate) consulted_nodes: Box<[u32]>,
}

impl Findings {
    /// Whether there is nothing to keep.
    pub(crate) fn is_empty(&self) -> bool {
        !self.volatile
            && self.diagnostics.is_empty()
            && self.consulted_names.is_empty()
            && self.consulted_nodes.is_empty()
    }

    pub(crate) fn is_outdated_by(&self, changed: &Changed) -> bool {
        let mut consulted =
            self.consulted_nodes.iter().copied().map(Key::Metadata).chain(self.consulted_names.iter().copied());
        self.volatile || !changed.is_empty() && consulted.any(|key| changed.contains(key))
    }
}

/// What the rules that span items found. Spans count from the document's start.
#[derive(Default)]
pub(crate) struct ModuleFindings {
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The metadata that LLVM cannot drop with the debug information, in text order.
    pub(crate) kept_nodes: Vec<Span>,
}
