//! Merges a definition that `opt` printed with the user's own text of it. A line that means the same keeps its bytes,
//! and comments stay with the line that they were on or above.

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashMap;

use crate::Span;
use crate::lex::{Lexer, Token};
use crate::print::comments::{line_start, lists_predecessors, rescue, trail_end};

/// So many lines are compared at once, since the time for that may grow with their square.
const WINDOW: usize = 8192;

/// A line of code.
struct Line<'t> {
    /// From the end of the line before to the end of this one.
    outer: Span,
    code: Span,
    words: Vec<(Token, &'t [u8])>,
    /// Where the words have `, align N` that the line would mean without them too.
    implied_align: Option<usize>,
}

/// `is_implied` has an answer for each instruction that states an alignment, in order.
fn printed_lines<'t>(text: &'t [u8], is_implied: &[bool]) -> Vec<Line<'t>> {
    let (mut all, mut is_implied) = (lines(text), is_implied.iter());
    for line in &mut all {
        let align = line.words.windows(3).position(|words| matches!(words, [(Token::Comma, _), (_, b"align"), _]));
        line.implied_align = align.filter(|_| is_implied.next() == Some(&true));
    }
    all
}

fn lines(text: &[u8]) -> Vec<Line<'_>> {
    let mut all: Vec<Line<'_>> = Vec::new();
    for (token, span) in Lexer::new(text).filter(|(token, _)| !token.is_comment()) {
        let word = (token, &text[span.range()]);
        match all.last_mut() {
            Some(line)
                if !text[line.code.end as usize..span.start as usize]
                    .iter()
                    .any(crate::print::comments::is_line_end) =>
            {
                line.code.end = span.end;
                line.words.push(word);
            }
            _ => all.push(Line { outer: span, code: span, words: vec![word], implied_align: None }),
        }
    }
    let mut done = 0;
    for line in &mut all {
        line.outer = Span::new(done, trail_end(text, line.code.end));
        done = line.outer.end;
    }
    all
}

fn is_number((token, word): (Token, &[u8])) -> bool {
    matches!(token, Token::Local | Token::Label)
        && word.strip_prefix(b"%").unwrap_or(word).first().is_some_and(u8::is_ascii_digit)
}

impl<'t> Line<'t> {
    /// The words, each with whether an implied alignment starts there.
    fn marked_words(&self) -> impl Iterator<Item = ((Token, &'t [u8]), bool)> {
        self.words.iter().enumerate().map(|(index, &word)| (word, self.implied_align == Some(index)))
    }

    /// What stays the same while a pass changes the rest of the line and numbers shift: the name that it defines, or
    /// else its opcode, callee, addresses and targets.
    fn identity(&self) -> Vec<&[u8]> {
        let first = self.words[0];
        if matches!(first.0, Token::Local | Token::Label | Token::Define) && !is_number(first) {
            return vec![first.1];
        }
        let is_essential = |&(&(token, word), before): &(&(Token, &[u8]), &[u8])| {
            let is_place = token == Token::Local && matches!(before, b"ptr" | b"label");
            (token.is_opcode() || matches!(token, Token::Global | Token::DebugRecord) || is_place)
                && !is_number((token, word))
        };
        let befores = [&b""[..]].into_iter().chain(self.words.iter().map(|word| word.1));
        let essence: Vec<&[u8]> = self.words.iter().zip(befores).filter(is_essential).map(|(word, _)| word.1).collect();
        if essence.is_empty() && !is_number(first) { vec![first.1] } else { essence }
    }
}

/// Whether the words are equal, but for the alignments and numbers that LLVM spells out.
/// `same_number` compares numbered locals.
fn mean_same<'t>(
    old: impl Iterator<Item = (Token, &'t [u8])>,
    new: impl Iterator<Item = ((Token, &'t [u8]), bool)>,
    mut same_number: impl FnMut(&'t [u8], &'t [u8]) -> bool,
) -> bool {
    let (old, new): (Vec<_>, Vec<_>) = (old.collect(), new.collect());
    let (mut old, mut new) = (&old[..], &new[..]);
    loop {
        (old, new) = match (old, new) {
            ([], []) => return true,
            ([one, old @ ..], [(other, _), new @ ..])
                if is_number(*one) && is_number(*other) && same_number(one.1, other.1) =>
            {
                (old, new)
            }
            (_, [(number, _), new @ ..]) if is_number(*number) && !old.first().is_some_and(|&own| is_number(own)) => {
                (old, new.strip_prefix(&[((Token::Equals, &b"="[..]), false)]).unwrap_or(new))
            }
            (_, [(_, true), _, _, new @ ..]) if !matches!(old, [_, (_, b"align"), ..]) => (old, new),
            ([one, old @ ..], [(other, _), new @ ..]) if one == other && !is_number(*one) => (old, new),
            _ => return false,
        };
    }
}

/// Whether two texts are the same code, however they are laid out and numbered.
pub(super) fn is_same_code(old: &[u8], new: &[u8], is_implied: &[bool]) -> bool {
    let bare = |word: &'_ [u8]| word.iter().copied().filter(u8::is_ascii_digit).collect::<Vec<u8>>();
    // An implied definition is never met, so a number that has no partner yet must be its own.
    let (before, after) = (lines(old), printed_lines(new, is_implied));
    let starts = before.iter().zip(&after).map(|(one, other)| (one.words[0], other.words[0]));
    let definitions = starts.filter(|&(one, other)| is_number(one) && is_number(other));
    let partners: FxHashMap<_, _> = definitions.map(|(one, other)| (bare(one.1), bare(other.1))).collect();
    let (old, new) =
        (before.iter().flat_map(|line| line.words.iter().copied()), after.iter().flat_map(Line::marked_words));
    mean_same(old, new, |one, other| partners.get(&bare(one)).unwrap_or(&bare(one)) == &bare(other))
}

/// For each line of the two sides, whether the other has no partner for it.
fn unpaired(before: &[Line<'_>], after: &[Line<'_>]) -> (Vec<bool>, Vec<bool>) {
    let mut input = InternedInput::default();
    input.update_before(before.iter().map(Line::identity));
    input.update_after(after.iter().map(Line::identity));
    let (mut diff, mut is_removed, mut is_added) = (Diff::default(), Vec::new(), Vec::new());
    while is_removed.len() < before.len() || is_added.len() < after.len() {
        let rests = [&input.before[is_removed.len()..], &input.after[is_added.len()..]];
        let [old, new] = rests.map(|rest| &rest[..rest.len().min(WINDOW)]);
        diff.compute_with(Algorithm::Histogram, old, new, input.interner.num_tokens());
        // A line near the window's end may have its partner beyond it.
        let trusted = if rests.iter().all(|rest| rest.len() <= WINDOW) { usize::MAX } else { WINDOW / 2 };
        let (mut one, mut other) = (0, 0);
        while (one < old.len() || other < new.len()) && one.max(other) < trusted {
            let removed = one < old.len() && diff.is_removed(one as u32);
            let added = !removed && diff.is_added(other as u32);
            is_removed.extend((!added).then_some(removed));
            is_added.extend((!removed).then_some(added));
            (one, other) = (one + usize::from(!added), other + usize::from(!removed));
        }
    }
    (is_removed, is_added)
}

pub(super) fn merge(old: &[u8], new: &[u8], is_implied: &[bool], newline: &[u8]) -> Vec<u8> {
    let (before, after) = (lines(old), printed_lines(new, is_implied));
    let (is_removed, is_added) = unpaired(&before, &after);
    let has_predecessors = memchr::memmem::find(old, b"; preds =").is_some();
    let mut merger = Merger { old, new, newline, has_predecessors, out: Vec::new() };
    let mut before = before.iter().enumerate().peekable();
    for (index, line) in after.iter().enumerate() {
        while let Some((_, removed)) = before.next_if(|&(index, _)| is_removed[index]) {
            rescue(old, removed.outer, newline, &mut merger.out);
        }
        match before.next_if(|_| !is_added[index]) {
            Some((_, own)) => merger.kept(own, line),
            None => merger.added(line),
        }
    }
    let mut comments = Vec::new();
    before.for_each(|(_, removed)| rescue(old, removed.outer, newline, &mut comments));
    [&comments, merger.out.trim_ascii_end()].concat()
}

struct Merger<'t> {
    old: &'t [u8],
    new: &'t [u8],
    newline: &'t [u8],
    /// Whether the user's text has `; preds =` comments, which are then kept true.
    has_predecessors: bool,
    out: Vec<u8>,
}

impl Merger<'_> {
    fn kept(&mut self, own: &Line<'_>, line: &Line<'_>) {
        self.out.extend_from_slice(&self.old[own.outer.start as usize..own.code.start as usize]);
        let trail = &self.old[own.code.end as usize..own.outer.end as usize];
        if mean_same(own.words.iter().copied(), line.marked_words(), |one, other| one == other) {
            self.out.extend_from_slice(&self.old[own.code.range()]);
        } else {
            let mut inner = Vec::new();
            rescue(self.old, own.code, b" ", &mut inner);
            self.out.extend([inner.trim_ascii_start(), &self.new[line.code.range()]].concat());
        }
        if lists_predecessors(trail.trim_ascii_start()) {
            return self.end_line(line);
        }
        self.out.extend([trail.trim_ascii_end(), self.newline].concat());
    }

    fn added(&mut self, line: &Line<'_>) {
        let follows_code = !self.out.trim_ascii_end().ends_with(b"{") && !self.out.ends_with(&self.newline.repeat(2));
        if line.words[0].0 == Token::Label && follows_code {
            self.out.extend_from_slice(self.newline);
        }
        self.out.extend_from_slice(&self.new[line_start(self.new, line.code.start) as usize..line.code.end as usize]);
        self.end_line(line);
    }

    fn end_line(&mut self, line: &Line<'_>) {
        let trail = self.new[line.code.end as usize..line.outer.end as usize].trim_ascii_end();
        let keeps_trail = self.has_predecessors && lists_predecessors(trail.trim_ascii_start());
        self.out.extend([if keeps_trail { trail } else { b"" }, self.newline].concat());
    }
}
