//! The protocol's positions, and byte offsets.

use ir_syntax::{Snapshot, Span};
use ropey::Rope;
use tower_lsp::lsp_types::{Position, Range};

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// A document's text. Cloning it is cheap.
#[derive(Clone, Debug)]
pub(super) struct Text {
    pub(super) rope: Rope,
    pub(super) encoding: Encoding,
    /// The offset of its first byte. Only an excerpt of a file starts after 0.
    origin: u32,
}

impl Text {
    pub(super) fn new(text: &str, encoding: Encoding) -> Self {
        Self { rope: text.into(), encoding, origin: 0 }
    }

    /// A part of a snapshot, whose offsets it keeps.
    pub(super) fn within(snapshot: &Snapshot, span: Span, encoding: Encoding) -> Self {
        Self { origin: span.start, ..Self::new(&String::from_utf8_lossy(&snapshot.text(span)), encoding) }
    }

    pub(super) fn of(snapshot: &Snapshot, encoding: Encoding) -> Self {
        Self::within(snapshot, snapshot.span(), encoding)
    }

    pub(super) fn whole(&self) -> Span {
        Span::from(0..self.rope.len_bytes()).offset_by(self.origin)
    }

    /// Whether the texts are equal but for their line ends, which an editor may change.
    pub(super) fn has_lines_of(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|text| text.rope.to_string());
        own.trim_end().lines().eq(other.trim_end().lines())
    }

    fn byte(&self, offset: u32) -> usize {
        (offset.saturating_sub(self.origin) as usize).min(self.rope.len_bytes())
    }

    /// A position past the end of its line or the text is that end, and one inside a character is its start.
    pub(super) fn offset(&self, position: Position) -> u32 {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.whole().end };
        let line_end =
            line.chars_at(line.len_chars()).reversed().take_while(|letter| matches!(letter, '\n' | '\r')).count();
        let line = line.slice(..line.len_chars() - line_end);
        let column = position.character as usize;
        let letters = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        };
        self.origin + (self.rope.line_to_byte(position.line as usize) + line.char_to_byte(letters)) as u32
    }

    pub(super) fn span(&self, range: Range) -> Span {
        Span::at(self.offset(range.start)).to(Span::at(self.offset(range.end)))
    }

    pub(super) fn line(&self, offset: u32) -> u32 {
        self.rope.byte_to_line(self.byte(offset)) as u32
    }

    pub(super) fn position(&self, offset: u32) -> Position {
        let (rope, line) = (&self.rope, self.line(offset));
        let (start, offset) = (rope.line_to_byte(line as usize), self.byte(offset));
        let units = |offset| match self.encoding {
            Encoding::Utf16 if rope.len_bytes() != rope.len_chars() => rope.char_to_utf16_cu(rope.byte_to_char(offset)),
            _ => offset,
        };
        Position::new(line, (units(offset) - units(start)) as u32)
    }

    pub(super) fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub(super) fn replace(&mut self, span: Span, text: &str) {
        let (start, end) = (self.rope.byte_to_char(span.start as usize), self.rope.byte_to_char(span.end as usize));
        self.rope.remove(start..end);
        self.rope.insert(start, text);
    }

    pub(super) fn bytes(&self, span: Span) -> Vec<u8> {
        self.rope.byte_slice(span.range()).chunks().map(str::as_bytes).collect::<Vec<_>>().concat()
    }
}
