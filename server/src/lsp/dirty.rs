//! Folds a series of edits, each to the text that the last one left, into one list against the first text.

use ir_syntax::{Span, TextEdit};

use super::positions::Text;

/// Beyond this many separate places, one that covers them all is cheaper to keep.
const MAX_REGIONS: usize = 64;

/// The parts of the text that differ: where each was, and where it now is. They are in order and apart.
#[derive(Default)]
pub(super) struct Dirty(Vec<(Span, Span)>);

impl Dirty {
    /// Notes that `span` of the current text has been replaced by `len` bytes.
    pub(super) fn add(&mut self, span: Span, len: u32) {
        let regions = &mut self.0;
        let first = regions.partition_point(|(_, now)| now.end < span.start);
        let end = regions.partition_point(|(_, now)| now.start <= span.end);
        // How far the clean text after the regions before `index` has moved.
        let moved =
            |index: usize| index.checked_sub(1).map_or(0, |last| regions[last].1.end.wrapping_sub(regions[last].0.end));
        let now = regions[first..end].iter().fold(span, |all, (_, now)| all.to(*now));
        let was = Span::new(now.start.wrapping_sub(moved(first)), now.end.wrapping_sub(moved(end)));
        let growth = len.wrapping_sub(span.len());
        regions[end..].iter_mut().for_each(|(_, now)| *now = now.offset_by(growth));
        regions.splice(first..end, [(was, Span::new(now.start, now.end.wrapping_add(growth)))]);
        if let [first, .., last] = regions[..]
            && regions.len() > MAX_REGIONS
        {
            *regions = vec![(first.0.to(last.0), first.1.to(last.1))];
        }
    }

    /// The edits that turn the first text into `text`.
    pub(super) fn edits(&self, text: &Text) -> Vec<TextEdit> {
        self.0.iter().map(|&(was, now)| TextEdit::replace(was, text.bytes(now))).collect()
    }
}
