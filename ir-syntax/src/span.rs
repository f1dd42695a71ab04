//! Byte ranges in a text, and edits to it.

use std::ops::Range;

/// A half-open range of bytes. Spans inside the IR count from the start of their item; spans in
/// diagnostics and edits count from the start of the document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From `start` up to, but without, `end`.
    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The empty span at `offset`.
    pub const fn at(offset: u32) -> Self {
        Self::new(offset, offset)
    }

    /// In bytes.
    pub const fn len(self) -> u32 {
        self.end - self.start
    }

    /// Whether it is a mere position.
    pub const fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// For indexing the text.
    pub const fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    /// Whether a cursor at `offset` is inside the span or at either end.
    pub const fn touches(self, offset: u32) -> bool {
        self.start <= offset && offset <= self.end
    }

    /// Whether all of `other` lies inside it.
    pub const fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The same range in a text that has `base` more bytes in front.
    pub const fn offset_by(self, base: u32) -> Self {
        Self::new(self.start.wrapping_add(base), self.end.wrapping_add(base))
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start as u32, range.end as u32)
    }
}

/// Replaces the bytes of `span` with `text`. A list of edits is sorted, does not overlap, and
/// refers to the text before any of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextEdit {
    pub span: Span,
    pub text: Vec<u8>,
}

impl TextEdit {
    /// Puts the text in place of the span.
    pub fn replace(span: Span, text: impl Into<Vec<u8>>) -> Self {
        Self { span, text: text.into() }
    }

    /// Puts the text before the byte at `offset`.
    pub fn insert(offset: u32, text: impl Into<Vec<u8>>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    /// Removes the span.
    pub fn delete(span: Span) -> Self {
        Self::replace(span, [])
    }

    /// Applies sorted edits to `text`, whose first byte is at offset `base`.
    pub fn apply<'a>(text: &[u8], base: u32, edits: impl IntoIterator<Item = &'a Self>) -> Vec<u8> {
        let edits: Vec<&Self> = edits.into_iter().collect();
        let size = edits.iter().fold(text.len(), |size, edit| size + edit.text.len() - edit.span.len() as usize);
        let mut result = Vec::with_capacity(size);
        let mut copied = 0;
        for edit in edits {
            result.extend_from_slice(&text[copied..(edit.span.start - base) as usize]);
            result.extend_from_slice(&edit.text);
            copied = (edit.span.end - base) as usize;
        }
        result.extend_from_slice(&text[copied..]);
        result
    }
}
