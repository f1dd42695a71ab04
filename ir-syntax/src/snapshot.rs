//! A document at one moment: its text, its modules and their diagnostics.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use rayon::prelude::*;

use crate::ir::Context;
use crate::parts::{Dump, HEAD_BYTES, Head, Part};
use crate::{Code, Diagnostic, Module, Options, Span, TextEdit};

/// The longest text that a snapshot takes. A longer one gives an empty snapshot with one error.
pub const MAX_TEXT_LEN: usize = i32::MAX as usize;

/// Interned values that edits may leave behind, beyond as many as the document needs, before it is read afresh.
const GARBAGE_ALLOWANCE: usize = 100_000;

/// Immutable, and cheap to share between threads.
#[derive(Clone)]
pub struct Snapshot {
    options: Options,
    modules: Vec<Module>,
    head: Head,
    dumps: Arc<[Dump]>,
    /// The whole text, unless it is all one module.
    whole: Option<Bytes>,
    too_long: bool,
    /// How many values were interned when the context was new.
    population: usize,
}

impl Snapshot {
    /// Reads and verifies any bytes, on rayon's threads. Nesting at the limit needs stacks of 16 MiB.
    pub fn parse(text: impl Into<Vec<u8>>, options: Options) -> Self {
        let text = Bytes::from(text.into());
        let too_long = text.len() > MAX_TEXT_LEN;
        let context = Arc::new(Context::default());
        let text = if too_long { Bytes::new() } else { text };
        let snapshot = Self::of_parts(options, text, |text, part| Module::parse(&context, options, text, part));
        Self { too_long, population: context.population(), ..snapshot }
    }

    fn of_parts(options: Options, text: Bytes, read: impl Fn(&Bytes, Part) -> Module + Sync) -> Self {
        let head = Head::new(&text, options.reading);
        let dumps = head.dumps(&text);
        let modules = match head.parts(&text, &dumps)[..] {
            [only] => vec![read(&text, only)],
            ref several => several.par_iter().map(|&part| read(&text, part)).collect(),
        };
        let whole = (!head.is_plain()).then_some(text);
        Self { options, modules, head, dumps: dumps.into(), whole, too_long: false, population: 0 }
    }

    /// The snapshot after the edits, equal in every observable way to a fresh parse of the new text.
    ///
    /// # Panics
    /// If the edits are out of order, overlap, or reach past the end.
    pub fn edit(&self, edits: &[TextEdit]) -> Self {
        let inserted: usize = edits.iter().map(|edit| edit.text.len()).sum();
        let mostly_garbage = self.modules[0].context().population() > 2 * self.population + GARBAGE_ALLOWANCE;
        let new_text = || TextEdit::apply(&self.text(self.span()), 0, edits);
        if mostly_garbage || self.len() as usize + inserted > MAX_TEXT_LEN {
            return Self::parse(new_text(), self.options);
        }
        if self.head.is_plain() {
            let module = self.modules[0].edit(edits, 0);
            let start = module.chunks(Span::new(0, HEAD_BYTES as u32)).collect::<Vec<_>>().concat();
            let head = Head::new(&start, self.options.reading);
            if head.is_plain() && head.reading == self.head.reading {
                return Self { modules: vec![module], head, dumps: Arc::default(), whole: None, ..*self };
            }
        }
        let context = self.modules[0].context();
        let read = |text: &Bytes, part| {
            self.successor(edits, part).unwrap_or_else(|| Module::parse(context, self.options, text, part))
        };
        Self { population: self.population, ..Self::of_parts(self.options, new_text().into(), read) }
    }

    /// A part of the next snapshot, if it is one of this snapshot's modules with the edits that lie inside it.
    fn successor(&self, edits: &[TextEdit], part: Part) -> Option<Module> {
        let growth = |edit: &TextEdit| (edit.text.len() as u32).wrapping_sub(edit.span.len());
        let (mut start, mut rest) = (part.span.start, edits);
        while let [edit, later @ ..] = rest
            && edit.span.start + (edit.text.len() as u32) < start
        {
            (start, rest) = (start.wrapping_sub(growth(edit)), later);
        }
        let old = &self.modules[self.modules.binary_search_by_key(&start, |module| module.span().start).ok()?];
        let inside = &rest[..rest.partition_point(|edit| edit.span.start <= old.span().end)];
        let len = inside.iter().map(growth).fold(old.span().len(), u32::wrapping_add);
        let fits = len == part.span.len() && inside.iter().all(|edit| old.span().covers(edit.span));
        (fits && old.reads_as(part) && (inside.is_empty() || !part.is_loose)).then(|| old.edit(inside, part.span.start))
    }

    /// The dumps of a pass log, in order. Any other document has none.
    pub fn dumps(&self) -> &[Dump] {
        &self.dumps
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

    /// What it was read with. Edits keep them.
    pub fn options(&self) -> Options {
        self.options
    }

    /// In bytes.
    pub fn len(&self) -> u32 {
        self.whole.as_ref().map_or(self.modules[0].span().end, |whole| whole.len() as u32)
    }

    /// Whether the text has no bytes.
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

    /// It is copied only if it is kept in several pieces.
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

    /// `None` between the modules of a test or a log.
    pub fn module_at(&self, offset: u32) -> Option<&Module> {
        let before = &self.modules[..self.modules.partition_point(|module| module.span().start <= offset)];
        before.last().filter(|module| module.span().touches(offset))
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
        // Every dump of a log is partial, and from a compiler.
        let is_news = |found: &Diagnostic| self.dumps.len() < 2 || found.is_error();
        let found = self.modules.iter().flat_map(Module::diagnostics).filter(is_news);
        self.head.diagnostic().into_iter().chain(found).collect()
    }
}
