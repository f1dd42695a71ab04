//! Cuts a dump into pieces, and compares them without the numbers that LLVM hands out anew in each dump.

use std::hash::{Hash, Hasher};

use ir_syntax::ir::Function;
use ir_syntax::lex::{Lexer, Token};
use ir_syntax::{Snapshot, Span};
use rustc_hash::FxHasher;

use crate::ide::cursor::line_around;

const ATTRIBUTES: &[u8] = b"; Function Attrs:";

/// A block, a function's header or closing brace, or the whole of any other unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) span: Span,
    /// A hash of its code, without the numbers of metadata and attribute groups.
    pub(super) exact: u64,
    /// Likewise, without those of values and blocks too.
    pub(super) shape: u64,
    /// No dump since has shown a change elsewhere in the function, which would shift its numbers.
    pub(super) is_current: bool,
}

impl Piece {
    pub(super) fn new(snapshot: &Snapshot, span: Span) -> Self {
        let (mut exact, mut shape) = (FxHasher::default(), FxHasher::default());
        for (_, line) in lines(&snapshot.text(span), span.start) {
            hash(line, false).hash(&mut exact);
            hash(line, true).hash(&mut shape);
        }
        Self { span, exact: exact.finish(), shape: shape.finish(), is_current: true }
    }

    /// Whether a piece of a later dump is this one, unchanged.
    pub(super) fn recurs_as(&self, later: &Self) -> bool {
        self.exact == later.exact || !self.is_current && self.shape == later.shape
    }

    /// Each line of code, with a hash of its shape.
    pub(super) fn shapes(&self, snapshot: &Snapshot) -> Vec<(Span, u64)> {
        lines(&snapshot.text(self.span), self.span.start).map(|(span, line)| (span, hash(line, true))).collect()
    }
}

/// Whether LLVM prints this line as the rest of the one before: a case of a `switch`, or a part of an `invoke` or a pad.
fn continues(statement: &[u8], line: &[u8]) -> bool {
    let mut last_line = statement.iter().rev().take_while(|&&byte| byte != b'\n');
    let is_open = statement.trim_ascii_start().starts_with(b"switch ") && last_line.all(|&byte| byte != b']');
    let starts = [&b"to label "[..], b"catch ", b"filter "];
    is_open || line == b"cleanup" || starts.iter().any(|start| line.starts_with(start))
}

/// The statements of a unit, of which the first is its header. That is empty for the blocks of a loop.
pub(super) fn statements(snapshot: &Snapshot, pieces: &[Piece]) -> Vec<(Span, Vec<u8>)> {
    let mut all = Vec::<(Span, Vec<u8>)>::new();
    for piece in pieces {
        let text = snapshot.text(piece.span);
        let code = lines(&text, piece.span.start).filter(|(_, line)| !line.starts_with(ATTRIBUTES) && *line != b"}");
        for (span, line) in code {
            let label = Lexer::new(line).next().filter(|first| first.0 == Token::Label);
            match all.last_mut() {
                Some((whole, statement)) if continues(statement, line.trim_ascii_start()) => {
                    *whole = whole.to(span);
                    statement.extend([b"\n", line].concat());
                    continue;
                }
                None if label.is_some() || line.starts_with(b" ") => all.push((Span::at(span.start), Vec::new())),
                _ => {}
            }
            // A label's comment lists its predecessors by their numbers.
            let line = label.map_or(without_slot(line), |(_, label)| &line[label.range()]);
            all.push((span, line.strip_suffix(b" {").filter(|_| all.is_empty()).unwrap_or(line).to_vec()));
        }
    }
    all
}

/// The line above a unit that spells out its attributes, if it has one.
pub(super) fn attributes(snapshot: &Snapshot, pieces: &[Piece]) -> String {
    let text = snapshot.text(pieces.first().map_or(Span::default(), |piece| piece.span));
    let comment = lines(&text, 0).next().filter(|(_, line)| line.starts_with(ATTRIBUTES));
    comment.map_or_else(String::new, |(_, line)| format!("{}\n", String::from_utf8_lossy(line)))
}

/// A definition, with the comment above it that spells out its attributes.
pub(super) fn with_attributes(snapshot: &Snapshot, span: Span) -> Span {
    let above = line_around(snapshot, span.start.saturating_sub(2));
    if snapshot.text(above).starts_with(ATTRIBUTES) { above.to(span) } else { span }
}

/// The blocks, each from the start of its first line.
pub(super) fn blocks(snapshot: &Snapshot, function: &Function, base: u32) -> Vec<Piece> {
    let piece = |block| {
        let span = crate::ide::cursor::block_span(function, block).offset_by(base);
        Piece::new(snapshot, Span::new(line_around(snapshot, span.start).start, span.end))
    };
    function.blocks().map(piece).collect()
}

/// Each line that is neither blank nor a mere comment, and its span without the line end.
fn lines(text: &[u8], base: u32) -> impl Iterator<Item = (Span, &[u8])> {
    let all = text.split_inclusive(|&byte| byte == b'\n').scan(base, |start, line| {
        let (span, line) = (Span::new(*start, *start + line.len() as u32), line.trim_ascii_end());
        *start = span.end;
        Some((Span::new(span.start, span.start + line.len() as u32), line))
    });
    all.filter(|(_, line)| line.starts_with(ATTRIBUTES) || !matches!(line.trim_ascii_start(), [] | [b';', ..]))
}

/// The runs of a line, and whether each is a number that stands after one of the sigils.
fn runs<'t>(line: &'t [u8], sigils: &'t [u8]) -> impl Iterator<Item = (&'t [u8], bool)> {
    line.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()).scan(b'%', |previous, run| {
        let is_number = run[0].is_ascii_digit() && sigils.contains(previous);
        *previous = run[run.len() - 1];
        Some((run, is_number))
    })
}

/// Some passes print machine code with each instruction's slot index, as in `16B`.
fn without_slot(line: &[u8]) -> &[u8] {
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    line[digits..].strip_prefix(b"B\t").unwrap_or(line)
}

fn hash(line: &[u8], hides_locals: bool) -> u64 {
    let line = without_slot(line);
    let comment = memchr::memchr(b';', line).filter(|&at| at > 0);
    let (code, mut hasher) = (line[..comment.unwrap_or(line.len())].trim_ascii(), FxHasher::default());
    let kept = runs(code, if hides_locals { b"!#%" } else { b"!#" }).filter(|&(_, is_number)| !is_number);
    kept.for_each(|(run, _)| hasher.write(run));
    hasher.finish()
}

/// `!_` and `#_` stand for numbers that would differ on every line.
pub(super) fn without_numbers(text: &[u8]) -> String {
    let kept: Vec<&[u8]> = runs(text, b"!#").map(|(run, is_number)| if is_number { b"_" } else { run }).collect();
    String::from_utf8_lossy(&kept.concat()).into_owned()
}

/// Text for a diff.
pub(super) fn render(snapshot: &Snapshot, pieces: &[Piece]) -> String {
    let mut text = Vec::new();
    for piece in pieces {
        let own = snapshot.text(piece.span);
        if !text.is_empty() && !matches!(own.first(), Some(b' ' | b'}')) && !text.ends_with(b"{\n") {
            text.push(b'\n');
        }
        lines(&own, 0).for_each(|(_, line)| text.extend([line, b"\n"].concat()));
    }
    without_numbers(&text)
}
