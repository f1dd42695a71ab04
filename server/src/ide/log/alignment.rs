//! What a pass changed in one unit, as two texts that the matcher has aligned.

use ir_syntax::{Snapshot, Span};

use super::pieces::{Piece, attributes, render, statements, without_numbers};
use crate::compare::{Aligned, Body, Lasting, Vocabulary};

/// The pieces of a unit that were replaced, and those that replace them.
#[derive(Clone)]
pub(super) struct Change {
    pub(super) before: Vec<Piece>,
    pub(super) after: Vec<Piece>,
    pub(super) is_machine_code: bool,
}

pub(super) fn body(statements: &[(Span, Vec<u8>)]) -> Body<'_> {
    Body::new(statements.iter().map(|(span, text)| (*span, &text[..])), &mut Vocabulary::default())
}

impl Change {
    /// Where only numbers or the order of blocks differ, the texts stay as they are, so that this shows.
    pub(super) fn aligned(&self, snapshot: &Snapshot) -> Aligned {
        let plain = || Aligned { before: render(snapshot, &self.before), after: render(snapshot, &self.after) };
        if self.is_machine_code {
            return plain();
        }
        let [old, new] = [&self.before, &self.after].map(|pieces| statements(snapshot, pieces));
        let Aligned { before, after } = Aligned::of_versions(body(&old), body(&new), Lasting::Names);
        let [before, after] = [(&self.before, before), (&self.after, after)]
            .map(|(pieces, code)| attributes(snapshot, pieces) + &without_numbers(code.as_bytes()));
        if before == after { plain() } else { Aligned { before, after } }
    }
}
