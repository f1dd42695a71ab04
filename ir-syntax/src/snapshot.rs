//! A document at one moment: its text, its modules and their diagnostics.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use rustc_hash::FxHashSet;

use crate::edit::Change;
use crate::ir::Context;
use crate::parts::{HEAD_BYTES, Head};
use crate::{Code, Diagnostic, Module, Span, TextEdit, print};

/// The longest text that a snapshot takes. A longer one gives an empty snapshot with one error.
pub const MAX_TEXT_LEN: usize = i32::MAX as usize;

/// Interned values that edits may leave behind, beyond as many as the document needs, before it is read afresh.
const GARBAGE_ALLOWANCE: usize = 100_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Syntax that this version of LLVM rejects is an error. With none, it is at most a warning.
    pub llvm_version: Option<u8>,
    /// Also warn about valid IR that was probably not meant.
    pub lints: bool,
}

/// Immutable, and cheap to share between threads.
#[derive(Clone)]
pub struct Snapshot {
    options: Options,
    modules: Vec<Module>,
    head: Head,
    /// The whole text, unless it is all one module. Such a document is small, and every edit reads it afresh.
    whole: Option<Bytes>,
    too_long: bool,
    /// How many values were interned when the context was new.
    population: usize,
}

/// A change that was printed, and parsed and verified again.
pub struct Committed {
    /// One edit for each entity that changed. `print::refine` makes them small.
    pub edits: Vec<TextEdit>,
    pub snapshot: Snapshot,
}

impl Snapshot {
    pub fn parse(text: impl Into<Vec<u8>>, options: Options) -> Self {
        let text = Bytes::from(text.into());
        let too_long = text.len() > MAX_TEXT_LEN;
        let context = Arc::new(Context::default());
        let text = if too_long { Bytes::new() } else { text };
        let head = Head::new(&text);
        let modules = head
            .modules(&text)
            .into_iter()
            .map(|range| Module::parse(&context, options, &text.slice(range.clone()), range.start as u32))
            .collect();
        Self {
            options,
            modules,
            head,
            whole: (!head.is_plain()).then_some(text),
            too_long,
            population: context.population(),
        }
    }

    /// The snapshot after the edits, equal in every observable way to a fresh parse of the new text.
    ///
    /// # Panics
    /// If the edits are out of order, overlap, or reach past the end.
    pub fn edit(&self, edits: &[TextEdit]) -> Self {
        let inserted: usize = edits.iter().map(|edit| edit.text.len()).sum();
        let mostly_garbage = self.modules[0].context().population() > 2 * self.population + GARBAGE_ALLOWANCE;
        if !mostly_garbage && self.head.is_plain() && self.len() as usize + inserted <= MAX_TEXT_LEN {
            let mut next = Self { modules: vec![self.modules[0].edit(edits, 0)], whole: None, ..*self };
            next.head = Head::new(&next.text(Span::new(0, next.len().min(HEAD_BYTES as u32))));
            if next.head.is_plain() {
                return next;
            }
        }
        Self::parse(TextEdit::apply(&self.text(self.span()), 0, edits), self.options)
    }

    /// Whether it is a test for LLVM's `lit`.
    pub fn has_run_lines(&self) -> bool {
        self.head.has_run_lines
    }

    /// Whether a `RUN` line expects LLVM to reject the module at `offset`.
    pub fn expects_failure(&self, offset: u32) -> bool {
        const SEPARATOR_BYTES: u32 = 1024;
        let Some(part) = self.module_at(offset).filter(|_| self.head.is_split && self.head.expects_failure) else {
            return self.head.expects_failure;
        };
        let before = Span::new(part.span().start.saturating_sub(SEPARATOR_BYTES), part.span().start);
        crate::parts::part_expects_failure(
            &self.text(Span::new(0, self.len().min(HEAD_BYTES as u32))),
            &self.text(before),
        )
    }

    /// Prints a change to one of this snapshot's modules, and checks the result.
    ///
    /// # Errors
    /// The errors that the new text has and the old did not, with the snapshot that their spans refer to.
    pub fn commit(&self, module: &Module, change: &Change) -> Result<Committed, (Vec<Diagnostic>, Box<Self>)> {
        let names: Vec<_> = change.functions().map(|function| module.context().name_text(function.name())).collect();
        let committed = self.verify_edits(print::edits(module, change))?;
        // An old error elsewhere may have the same words as a new one.
        let errors: Vec<Diagnostic> = committed
            .snapshot
            .module_at(module.span().start)
            .into_iter()
            .flat_map(|after| {
                names.iter().filter_map(|name| after.first_error_in(after.function(after.context().name(name))?))
            })
            .collect();
        if errors.is_empty() { Ok(committed) } else { Err((errors, Box::new(committed.snapshot))) }
    }

    /// Applies edits that are meant to leave the text as valid as it was.
    ///
    /// # Errors
    /// As for [`Self::commit`].
    pub fn verify_edits(&self, edits: Vec<TextEdit>) -> Result<Committed, (Vec<Diagnostic>, Box<Self>)> {
        let snapshot = self.edit(&edits);
        let errors = |snapshot: &Self| snapshot.diagnostics().into_iter().filter(Diagnostic::is_error);
        let known: FxHashSet<String> = errors(self).map(|error| error.message).collect();
        let new: Vec<Diagnostic> = errors(&snapshot).filter(|error| !known.contains(&error.message)).collect();
        if new.is_empty() { Ok(Committed { edits, snapshot }) } else { Err((new, Box::new(snapshot))) }
    }

    pub fn options(&self) -> Options {
        self.options
    }

    pub fn len(&self) -> u32 {
        self.whole.as_ref().map_or(self.modules[0].span().end, |whole| whole.len() as u32)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The whole document.
    pub fn span(&self) -> Span {
        Span::new(0, self.len())
    }

    /// The text, in order, in the pieces in which it is kept.
    pub fn chunks(&self, span: Span) -> impl Iterator<Item = &[u8]> {
        let kept = self.whole.is_none().then(|| self.modules[0].chunks(span)).into_iter().flatten();
        let whole = self
            .whole
            .as_ref()
            .map(|whole| &whole[(span.start as usize).min(whole.len())..(span.end as usize).min(whole.len())]);
        kept.chain(whole).filter(|chunk| !chunk.is_empty())
    }

    pub fn text(&self, span: Span) -> Cow<'_, [u8]> {
        match self.chunks(span).collect::<Vec<_>>()[..] {
            [only] => Cow::Borrowed(only),
            ref several => Cow::Owned(several.concat()),
        }
    }

    /// The document's modules, in text order. There is at least one.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    pub fn module_at(&self, offset: u32) -> Option<&Module> {
        self.modules().iter().rfind(|module| module.span().touches(offset))
    }

    /// Every diagnostic, in text order.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        if self.too_long {
            return vec![Diagnostic::error(
                Code::Limit,
                Span::at(0),
                "this file is 2 GiB or longer, which is too long to read",
            )];
        }
        self.head.diagnostic().into_iter().chain(self.modules.iter().flat_map(Module::diagnostics)).collect()
    }
}
