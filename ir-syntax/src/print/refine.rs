//! Makes edits small, so that an editor keeps its cursor, marks and folds on the lines that stay.

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::{Snapshot, Span, TextEdit};

/// Edits with the same effect that touch only the lines that differ.
pub fn refine(snapshot: &Snapshot, edits: &[TextEdit]) -> Vec<TextEdit> {
    edits.iter().flat_map(|edit| differing_lines(&snapshot.text(edit.span), edit)).collect()
}

fn differing_lines(old: &[u8], edit: &TextEdit) -> Vec<TextEdit> {
    let input = InternedInput::new(old, &edit.text[..]);
    let starts = |lines: &[imara_diff::Token]| {
        let ends =
            lines.iter().scan(0, |end, &line| Some(*end + input.interner[line].len()).inspect(|next| *end = *next));
        [0].into_iter().chain(ends).collect::<Vec<usize>>()
    };
    let (before, after) = (starts(&input.before), starts(&input.after));
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let edits = diff.hunks().map(|hunk| {
        let span = Span::from(before[hunk.before.start as usize]..before[hunk.before.end as usize]);
        TextEdit::replace(
            span.offset_by(edit.span.start),
            &edit.text[after[hunk.after.start as usize]..after[hunk.after.end as usize]],
        )
    });
    edits.collect()
}
