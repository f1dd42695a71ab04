//! Cuts a text into items, the units in which it is parsed, checked and kept.
//!
//! An item is one function with the comments above it, or a run of small top-level entities. A cut lies at a line
//! start outside every string and comment, before something that can only begin at the top level. So braces need
//! no counting, and an unclosed one costs a single item.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memchr3, memmem};
use rayon::prelude::*;

use super::{Lexer, Token};

/// Where a run of small entities is cut: large enough to keep items few, small enough to parse on a keystroke.
const RUN_BYTES: usize = 8 << 10;
/// About how much of a long text one thread cuts at a time.
const STRETCH_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Function,
    /// Types and the target, which the other items need in order to parse.
    Scope,
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Cut {
    pub(crate) range: Range<usize>,
    pub(crate) class: Class,
    /// The offsets, in the item, of quotes and comment openers that have no partner.
    pub(crate) unclosed: Vec<u32>,
}

pub(crate) struct Cuts {
    /// At least one, and together the whole text.
    pub(crate) cuts: Vec<Cut>,
    /// More text after this could have changed the cuts.
    pub(crate) open_ended: bool,
}

/// A long text is cut in stretches, side by side. That is right unless a string or a comment runs into the next.
pub(crate) fn cut_items(text: &[u8]) -> Cuts {
    let middles = (1..text.len() / STRETCH_BYTES).map(|stretch| stretch * STRETCH_BYTES);
    let seams = middles.filter_map(|middle| Some(middle + likely_cut(&text[middle..middle + STRETCH_BYTES])?));
    let seams: Vec<usize> = [0].into_iter().chain(seams).chain([text.len()]).collect();
    if seams.len() == 2 {
        return cut_stretch(text);
    }
    let stretches: Vec<Cuts> = seams.par_windows(2).map(|ends| cut_stretch(&text[ends[0]..ends[1]])).collect();
    let open = stretches.iter().position(|stretch| stretch.open_ended);
    if open.is_some_and(|open| open + 1 < stretches.len()) {
        return cut_stretch(text);
    }
    let cuts = stretches.into_iter().zip(seams).flat_map(|(stretch, seam)| {
        stretch.cuts.into_iter().map(move |cut| Cut { range: seam + cut.range.start..seam + cut.range.end, ..cut })
    });
    Cuts { cuts: cuts.collect(), open_ended: open.is_some() }
}

/// The first place for a cut, if no string or comment is open there. The text starts and ends anywhere in a line.
fn likely_cut(text: &[u8]) -> Option<usize> {
    let (mut line_ends, mut code_end) = (memchr_iter(b'\n', text).map(|end| end + 1), None);
    let mut start = line_ends.next()?;
    for end in line_ends {
        let (indent, is_code) = opening(&text[start..end]);
        if code_end.is_some() && starter(&text[start + indent..end], indent == 0).is_some() {
            return code_end;
        }
        if is_code {
            code_end = Some(end);
        }
        start = end;
    }
    None
}

/// How far a line is indented, and whether it is more than blanks and a comment.
fn opening(line: &[u8]) -> (usize, bool) {
    let indent = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
    (indent, !matches!(line.get(indent), None | Some(b'\n' | b';')))
}

fn cut_stretch(text: &[u8]) -> Cuts {
    let mut scanner = Scanner { text, next_comment: 0, unclosed: Vec::new(), open_ended: false, comments_close: true };
    let mut starts = vec![(0, Class::Other)];
    let (mut line, mut code_end) = (0, 0);
    while line < text.len() {
        let (indent, is_code) = opening(&text[line..]);
        let first = line + indent;
        if let Some(class) = starter(&text[first..], indent == 0) {
            let (start, open) = starts.last_mut().expect("there is always an open item");
            if code_end == 0 {
                *open = class;
            } else if class == Class::Function || class != *open || code_end - *start > RUN_BYTES {
                starts.push((code_end, class));
            }
        }
        line = scanner.next_line(first);
        if is_code {
            code_end = line;
        }
    }
    let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([text.len()]);
    let mut unclosed = scanner.unclosed.into_iter().peekable();
    let cuts = starts.iter().zip(ends).map(|(&(start, class), end)| {
        let inside = std::iter::from_fn(|| unclosed.next_if(|&offset| offset < end));
        Cut { range: start..end, class, unclosed: inside.map(|offset| (offset - start) as u32).collect() }
    });
    Cuts { cuts: cuts.collect(), open_ended: scanner.open_ended || !text.ends_with(b"\n") }
}

/// The class of the top-level entity that this line begins, if it surely begins one.
fn starter(line: &[u8], unindented: bool) -> Option<Class> {
    let keyword = |word: &[u8]| line.strip_prefix(word).is_some_and(|rest| matches!(rest.first(), Some(b' ' | b'\t')));
    let defines = |then: &[Token]| {
        let line = &line[..memchr(b'\n', line).unwrap_or(line.len())];
        Lexer::new(line).skip(1).map(|(token, _)| token).take(then.len()).eq(then.iter().copied())
    };
    match line {
        [b'd', ..] if keyword(b"define") => Some(Class::Function),
        [b'd' | b'a', ..] if keyword(b"declare") || keyword(b"attributes") => Some(Class::Other),
        [b't', ..] if keyword(b"target") && (defines(&[Token::Triple]) || defines(&[Token::DataLayout])) => {
            Some(Class::Scope)
        }
        [b'%', ..] if unindented && defines(&[Token::Equals, Token::Type]) => Some(Class::Scope),
        [b'!', b'0'..=b'9', rest @ ..] => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            rest[digits..].starts_with(b" =").then_some(Class::Other)
        }
        [b'@' | b'$', ..] if defines(&[Token::Equals]) => Some(Class::Other),
        _ => None,
    }
}

struct Scanner<'a> {
    text: &'a [u8],
    /// No `/*` starts between the scanner and this offset.
    next_comment: usize,
    /// Some `*/` may still be ahead.
    comments_close: bool,
    unclosed: Vec<usize>,
    open_ended: bool,
}

impl Scanner<'_> {
    fn line_end(&self, from: usize) -> usize {
        memchr2(b'\n', b'\r', &self.text[from..]).map_or(self.text.len(), |end| from + end)
    }

    /// The start of the next line that begins outside strings and comments.
    fn next_line(&mut self, mut at: usize) -> usize {
        let text = self.text;
        loop {
            if self.next_comment <= at {
                self.next_comment = memmem::find(&text[at..], b"/*").map_or(text.len(), |found| at + found);
            }
            at = match memchr3(b'\n', b'"', b';', &text[at..self.next_comment]).map(|found| at + found) {
                Some(found) if text[found] == b'\n' => return found + 1,
                Some(found) if text[found] == b';' => self.line_end(found),
                Some(found) => self.string_end(found).unwrap_or_else(|| self.give_up(found)),
                None if self.next_comment == text.len() => return text.len(),
                None => self.comment_end(self.next_comment).unwrap_or_else(|| self.give_up(self.next_comment)),
            };
        }
    }

    fn give_up(&mut self, opener: usize) -> usize {
        self.unclosed.push(opener);
        self.line_end(opener)
    }

    fn comment_end(&mut self, opener: usize) -> Option<usize> {
        let found = self.comments_close.then(|| memmem::find(&self.text[opener + 2..], b"*/")).flatten();
        self.comments_close = found.is_some();
        self.open_ended |= found.is_none();
        Some(opener + found? + 4)
    }

    fn closing_quote(&mut self, opener: usize) -> Option<usize> {
        let found = memchr(b'"', &self.text[opener + 1..]);
        self.open_ended |= found.is_none();
        Some(opener + 1 + found?)
    }

    /// A string may span lines, but far more often its closing quote has not been typed yet. Then what
    /// seems to close it really opens another string, and what follows is that string's inside, which
    /// valid IR cannot be: so this never turns a valid file into an invalid one.
    fn string_end(&mut self, opener: usize) -> Option<usize> {
        let mut closing = self.closing_quote(opener)?;
        let end = closing + 1;
        if memchr(b'\n', &self.text[opener..closing]).is_none() {
            return Some(end);
        }
        // A few more strings that span lines, each starting on the line where the last ends, settle it.
        for _ in 0..8 {
            let rest = &self.text[closing + 1..self.line_end(closing)];
            let mut reopened = None;
            for (token, span) in Lexer::new(rest) {
                match token {
                    Token::Error => return None,
                    Token::Word | Token::Integer if span.start == 0 && !may_touch_string(&rest[span.range()]) => {
                        return None;
                    }
                    Token::UnclosedString => {
                        reopened = memchr(b'"', &rest[span.range()]).map(|at| span.start as usize + at)
                    }
                    Token::UnclosedComment => break,
                    _ => {}
                }
            }
            let Some(reopened) = reopened else { break };
            closing = self.closing_quote(closing + 1 + reopened)?;
        }
        Some(end)
    }
}

/// Whether valid IR could have this word right after a string, with no space between.
fn may_touch_string(word: &[u8]) -> bool {
    let options: [&[u8]; 7] = [b"section", b"partition", b"comdat", b"gc", b"prefix", b"prologue", b"personality"];
    options.contains(&word) || crate::ir::AttributeKind::from_text(word).is_some() || word[0].is_ascii_digit()
}
