//! Cuts an edited module into items again, looking only at the text near the edits.

use std::ops::Range;

use bytes::Bytes;
use rustc_hash::FxHashMap;

use crate::lex::items::{Class, Cuts, cut_items};
use crate::{Module, Span, TextEdit};

/// An item of the next module.
pub(super) enum Piece {
    /// The previous module's item at this index.
    Kept(usize),
    New {
        text: Bytes,
        class: Class,
        unclosed: Vec<u32>,
    },
}

pub(super) fn pieces_of(text: &Bytes, cuts: Cuts) -> impl Iterator<Item = Piece> {
    cuts.cuts.into_iter().map(|cut| Piece::New {
        text: text.slice(cut.range),
        class: cut.class,
        unclosed: cut.unclosed,
    })
}

impl Module {
    pub(super) fn resplit(&self, mut edits: &[TextEdit]) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(self.items.len());
        let mut done = 0;
        while let Some(edit) = edits.first() {
            // The edit may undo the cut before its item, and may close a quote that was open far above it.
            let before = self.item_at(edit.span.start).saturating_sub(1).max(done);
            let first = (done..before).find(|&index| !self.items[index].unclosed.is_empty()).unwrap_or(before);
            pieces.extend((done..first).map(Piece::Kept));
            let mut end = before + 1;
            let (text, cuts) = loop {
                let mut taken = 0;
                while let Some(edit) = edits.get(taken).filter(|edit| self.item_at(edit.span.start) <= end) {
                    end = end.max(self.item_at(edit.span.end) + 2).min(self.items.len());
                    taken += 1;
                }
                let span = Span::new(self.starts[first], self.starts[end]);
                let old = self.chunks(span).collect::<Vec<_>>().concat();
                let text = Bytes::from(TextEdit::apply(&old, span.start, &edits[..taken]));
                let cuts = cut_items(&text);
                if !cuts.open_ended || end == self.items.len() {
                    edits = &edits[taken..];
                    break (text, cuts);
                }
                end = (end + 3 * (end - first)).min(self.items.len());
            };
            self.keep_unchanged(first..end, pieces_of(&text, cuts), &mut pieces);
            done = end;
        }
        pieces.extend((done..self.items.len()).map(Piece::Kept));
        pieces
    }

    /// Puts old items in place of new pieces that equal them, keeping their order.
    fn keep_unchanged(&self, old: Range<usize>, new: impl Iterator<Item = Piece>, pieces: &mut Vec<Piece>) {
        let by_text: FxHashMap<&[u8], usize> = old.clone().map(|index| (&self.items[index].text[..], index)).collect();
        let mut least = old.start;
        for piece in new {
            let Piece::New { text, class, unclosed } = piece else { continue };
            match by_text.get(&text[..]).filter(|&&index| index >= least && self.items[index].unclosed == unclosed) {
                Some(&index) => {
                    least = index + 1;
                    pieces.push(Piece::Kept(index));
                }
                None => pieces.push(Piece::New { text, class, unclosed }),
            }
        }
    }
}
