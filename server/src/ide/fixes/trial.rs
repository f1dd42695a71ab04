//! Applies a guess, verifies the result, and judges whether it helped.

use ir_syntax::print::{self, Gaps};
use ir_syntax::{Code, Diagnostic, Severity, Snapshot, Span, TextEdit};

use super::candidate::{Candidate, Kind};
use crate::ide::cursor::{InFunction, line_around};
use crate::ide::lit::Test;

/// The text before any fix.
pub(super) struct Baseline<'s> {
    pub(super) snapshot: &'s Snapshot,
    found: Vec<Diagnostic>,
}

/// What a fix leaves.
pub(super) struct Left {
    pub(super) errors: usize,
    pub(super) warnings: usize,
}

fn findings(snapshot: &Snapshot) -> Vec<Diagnostic> {
    [snapshot.diagnostics(), Test::new(snapshot).map(|test| test.warnings(snapshot)).unwrap_or_default()].concat()
}

fn count(found: &[Diagnostic], is_counted: impl Fn(&Diagnostic) -> bool) -> usize {
    found.iter().filter(|one| is_counted(one)).count()
}

/// Whether an error of this kind keeps the verifier from seeing others.
fn hides_others(code: Code) -> bool {
    code.is_syntax()
        || matches!(code, Code::MissingTerminator | Code::DuplicateName | Code::Numbering | Code::UndefinedLabel)
}

/// Where an offset is after the edits.
fn moved(offset: u32, edits: &[TextEdit]) -> u32 {
    let before = edits.iter().take_while(|edit| edit.span.end <= offset);
    before.fold(offset, |offset, edit| offset + edit.text.len() as u32 - edit.span.len())
}

impl<'s> Baseline<'s> {
    pub(super) fn new(snapshot: &'s Snapshot) -> Self {
        Self { snapshot, found: findings(snapshot) }
    }

    /// `None` unless the guess removes the diagnostic, leaves fewer of its sort, and keeps every comment.
    pub(super) fn try_out(&self, target: &Diagnostic, mut guess: Candidate) -> Option<(Candidate, Left)> {
        let edits = &guess.fix.edits;
        let are_apart = edits.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start);
        if !are_apart || edits.last()?.span.end > self.snapshot.len() {
            return None;
        }
        let (mut after, place) = (self.snapshot.edit(edits), moved(target.span.start, edits));
        let mut found = findings(&after);
        let is_there = |one: &Diagnostic| one.code == target.code && one.span.start == place;
        let stays = found.iter().any(is_there);
        if guess.kind == Kind::RepeatedLine && self.has_twin(target, &after, &found) {
            return None;
        }
        let is_out_of_order = |found: &[Diagnostic]| found.iter().any(|one| one.code == Code::Numbering);
        if is_out_of_order(&found) && !is_out_of_order(&self.found) {
            (guess.fix.edits, after) = self.renumbered(edits, &after, place)?;
            found = findings(&after);
        }

        let errors = count(&found, Diagnostic::is_error);
        let rises = |code| {
            let is_counted = |one: &Diagnostic| one.is_error() && one.code == code;
            count(&found, is_counted) > count(&self.found, is_counted)
        };
        let may_appear = |code: Code| hides_others(target.code) && !code.is_syntax();
        let brings_error = Code::ALL.iter().any(|&code| rises(code) && !may_appear(code));
        // A setting may have made an error of a warning.
        let was_error =
            self.found.iter().any(|one| one.is_error() && (one.code, one.span) == (target.code, target.span));
        let helps = if was_error {
            let line = line_around(&after, place.min(after.len()));
            let is_line_clean = !found.iter().any(|one| one.is_error() && line.touches(one.span.start));
            // A misspelt keyword is mended beyond doubt, whatever it hid.
            let mends_word = guess.kind == Kind::Spelling && target.code.is_syntax() && is_line_clean;
            !stays && errors < count(&self.found, Diagnostic::is_error) || mends_word
        } else {
            let is_alike = |one: &Diagnostic| one.code == target.code;
            target.severity == Severity::Note || count(&found, is_alike) < count(&self.found, is_alike)
        };
        let fragments = |snapshot: &Snapshot| snapshot.modules().iter().filter(|module| module.is_fragment()).count();
        let excuses_errors = fragments(&after) > fragments(self.snapshot);
        let left = Left { errors, warnings: count(&found, |one| one.severity == Severity::Warning) };
        // A warning may be about a comment, and writing out a fragment's declarations rewrites irlsp's own.
        let keeps_comments = !was_error || self.keeps_comments(&guess.fix.edits, &after);
        (helps && !brings_error && !excuses_errors && keeps_comments).then_some((guess, left))
    }

    /// Whether an equal line keeps the same error. Then repeating it was not the mistake, and both may be meant.
    fn has_twin(&self, target: &Diagnostic, after: &Snapshot, found: &[Diagnostic]) -> bool {
        let line = |snapshot: &Snapshot, one: &Diagnostic| {
            snapshot.text(line_around(snapshot, one.span.start)).trim_ascii().to_vec()
        };
        let own = line(self.snapshot, target);
        !matches!(target.code, Code::DuplicateName | Code::Numbering)
            && found.iter().any(|one| one.message == target.message && line(after, one) == own)
    }

    /// The edits together with those that put the numbers of the function at `place` back in order, and their result.
    fn renumbered(&self, edits: &[TextEdit], after: &Snapshot, place: u32) -> Option<(Vec<TextEdit>, Snapshot)> {
        let here = InFunction::at(after, place.min(after.len()))?;
        let numbers = print::relabel(here.module, here.function, &Default::default(), Gaps::Close).ok()?;
        let result = after.edit(&numbers);
        let head = edits.first()?.span.start.min(numbers.first()?.span.start);
        let tail = (self.snapshot.len() - edits.last()?.span.end).min(after.len() - numbers.last()?.span.end);
        let whole = TextEdit::replace(
            Span::new(head, self.snapshot.len() - tail),
            result.text(Span::new(head, result.len() - tail)),
        );
        Some((print::refine(self.snapshot, &[whole]), result))
    }

    fn keeps_comments(&self, edits: &[TextEdit], after: &Snapshot) -> bool {
        let Some(touched) = edits.iter().map(|edit| edit.span).reduce(Span::to) else { return true };
        let grown = Span::new(touched.start, after.len() - (self.snapshot.len() - touched.end));
        let mut kept = comments(after, grown);
        comments(self.snapshot, touched).iter().all(|comment| {
            kept.iter().position(|other| other == comment).map(|index| kept.swap_remove(index)).is_some()
        })
    }
}

/// Those that people wrote, on the lines that a span touches.
fn comments(snapshot: &Snapshot, span: Span) -> Vec<&[u8]> {
    let lines = crate::ide::cursor::whole_lines(snapshot, span);
    let tokens = snapshot.module_at(span.start).into_iter().flat_map(|module| module.tokens(lines));
    let near = tokens.filter(|(token, at, _)| token.is_comment() && at.start <= lines.end && lines.start <= at.end);
    near.map(|(_, _, text)| text.trim_ascii_end()).filter(|text| !text.starts_with(b"; preds =")).collect()
}
