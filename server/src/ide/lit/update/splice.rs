//! Takes lines out of a text and puts others in, leaving every other byte as it is.

use ir_syntax::lex::Lexer;

#[derive(Clone, Default)]
struct Slot {
    before: Vec<String>,
    /// How much of the line stays, if not all.
    kept: Option<usize>,
}

pub(super) struct Splice<'t> {
    lines: &'t [&'t [u8]],
    /// One for each line, and one for the end.
    slots: Vec<Slot>,
}

impl<'t> Splice<'t> {
    pub(super) fn new(lines: &'t [&'t [u8]]) -> Self {
        Self { lines, slots: vec![Slot::default(); lines.len() + 1] }
    }

    pub(super) fn insert(&mut self, before: usize, lines: impl IntoIterator<Item = String>) {
        self.slots[before.min(self.lines.len())].before.extend(lines);
    }

    /// From a column on. With none, the whole line.
    pub(super) fn remove(&mut self, line: usize, column: Option<usize>) {
        self.slots[line].kept = Some(column.unwrap_or(0));
    }

    /// The text, and its lines that were inserted, in order.
    pub(super) fn finish(self) -> (Vec<u8>, Vec<usize>) {
        let end: &[u8] = if self.lines.first().is_some_and(|line| line.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" };
        let (mut lines, mut inserted) = (Vec::<[&[u8]; 2]>::new(), Vec::new());
        for (index, slot) in self.slots.iter().enumerate() {
            inserted.extend(lines.len()..lines.len() + slot.before.len());
            lines.extend(slot.before.iter().map(|line| [line.as_bytes(), end]));
            if let Some(line) = self.lines.get(index).filter(|_| slot.kept != Some(0)) {
                let own = [&b"\r\n"[..], b"\n"].into_iter().find(|end| line.ends_with(end));
                lines.push([&line[..slot.kept.unwrap_or(line.len() - own.map_or(0, <[u8]>::len))], own.unwrap_or(end)]);
            }
        }
        if let Some([_, end]) = lines.last_mut().filter(|_| self.lines.last().is_some_and(|it| !it.ends_with(b"\n"))) {
            *end = b"";
        }
        (lines.as_flattened().concat(), inserted)
    }
}

/// Whether two texts differ only in comments and space.
pub(crate) fn have_same_code(one: &[u8], other: &[u8]) -> bool {
    fn code(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        Lexer::new(text).filter(|(token, _)| !token.is_comment()).map(|(_, span)| &text[span.range()])
    }
    code(one).eq(code(other))
}
