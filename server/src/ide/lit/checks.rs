//! Check lines: their directives, and the parts of their patterns.

use ir_syntax::Span;
use memchr::memmem;
use rustc_hash::FxHashSet;

/// What may follow a prefix and a dash, besides `COUNT-` and a number.
pub(super) const SUFFIXES: [&str; 6] = ["NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY"];

pub(crate) struct CheckLine {
    /// From the prefix to the colon.
    pub(crate) directive: Span,
    pub(super) prefix: String,
    pub(super) is_label: bool,
    pub(crate) pattern: Span,
    /// What is no literal text, in order.
    pub(crate) parts: Vec<(PartKind, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PartKind {
    Regex,
    /// A variable's name, where it gets its value.
    Definition,
    Use,
}

/// The first word of a comment.
pub(super) struct Directive {
    pub(super) word: String,
    pub(super) span: Span,
    /// Its colon, if only blanks come before that.
    pub(super) colon: Option<u32>,
}

/// The prefix of a word, without a suffix that FileCheck knows.
pub(super) fn without_suffix(word: &str) -> Option<&str> {
    let (rest, last) = word.rsplit_once('-')?;
    if last.parse::<u32>().is_ok() { rest.strip_suffix("-COUNT") } else { SUFFIXES.contains(&last).then_some(rest) }
}

/// The check lines of these prefixes, and the first words of the other comments.
pub(super) fn read(text: &[u8], prefixes: &FxHashSet<&str>) -> (Vec<CheckLine>, Vec<Directive>) {
    let (mut checks, mut strays, mut start) = (Vec::new(), Vec::new(), 0);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let end = start + line.trim_ascii_end().len();
        if let Some((directive, is_literal)) = directive(&text[..end], start) {
            let is_prefix = |word: &&str| prefixes.contains(word);
            let prefix =
                Some(&directive.word[..]).filter(is_prefix).or(without_suffix(&directive.word).filter(is_prefix));
            match (prefix, directive.colon.filter(|&colon| is_literal || colon == directive.span.end)) {
                (Some(prefix), Some(colon)) => checks.push(CheckLine {
                    directive: Span::new(directive.span.start, colon + 1),
                    prefix: prefix.to_owned(),
                    is_label: directive.word[prefix.len()..] == *"-LABEL",
                    pattern: Span::new(colon + 1, end as u32),
                    parts: if is_literal { Vec::new() } else { parts(&text[..end], colon as usize + 1) },
                }),
                _ => strays.push(directive),
            }
        }
        start += line.len();
    }
    (checks, strays)
}

fn skip(text: &[u8], from: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|&&byte| is_skipped(byte)).count()
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The directive of the line that ends the text, and whether it has `{LITERAL}`.
fn directive(text: &[u8], line: usize) -> Option<(Directive, bool)> {
    const LITERAL: &[u8] = b"{LITERAL}";
    let comment = if text.get(line) == Some(&b'#') { line } else { line + memchr::memchr(b';', text.get(line..)?)? };
    let start = skip(text, comment, |byte| b";# \t".contains(&byte));
    let end = skip(text, start, |byte| is_name_byte(byte) || byte == b'-');
    let is_literal = text[end..].starts_with(LITERAL);
    let next = skip(text, end + if is_literal { LITERAL.len() } else { 0 }, |byte| byte == b' ' || byte == b'\t');
    let colon = (text.get(next) == Some(&b':')).then_some(next as u32);
    let word = String::from_utf8_lossy(&text[start..end]).into_owned();
    (start < end).then(|| (Directive { word, span: (start..end).into(), colon }, is_literal))
}

fn parts(text: &[u8], mut at: usize) -> Vec<(PartKind, Span)> {
    let mut parts = Vec::new();
    while at < text.len() {
        let end = match text[at..] {
            [b'{', b'{', ..] => memmem::find(&text[at..], b"}}").map(|len| at + len + 2),
            [b'[', b'[', next, ..] if next != b'[' => closing_brackets(text, at + 2),
            _ => Some(at + 1),
        };
        let Some(end) = end else { break };
        match text[at..end] {
            [b'{', _, ..] => parts.push((PartKind::Regex, (at..end).into())),
            [b'[', _, ..] => substitution(&text[..end - 2], at + 2, &mut parts),
            _ => {}
        }
        at = end;
    }
    parts
}

/// The offset after the `]]` that closes a substitution, whose regular expression may have brackets of its own.
fn closing_brackets(text: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0_usize;
    loop {
        match text.get(at..)? {
            [] => return None,
            [b']', b']', ..] if depth == 0 => return Some(at + 2),
            [b'\\', ..] => at += 1,
            [b'[', ..] => depth += 1,
            [b']', ..] => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
}

/// `NAME`, `NAME:regex`, or `#%format,NAME:expression`, from `start` to the end of the text.
fn substitution(text: &[u8], start: usize, parts: &mut Vec<(PartKind, Span)>) {
    let is_numeric = text.get(start) == Some(&b'#');
    let mut at = start;
    while at < text.len() {
        let end = skip(text, at + 1, is_name_byte);
        let is_name = (text[at].is_ascii_alphabetic() || b"_$".contains(&text[at])) && text.get(end) != Some(&b'(');
        let is_defined = text.get(skip(text, end, |byte| byte == b' ')) == Some(&b':');
        if is_name {
            parts.push((if is_defined { PartKind::Definition } else { PartKind::Use }, (at..end).into()));
        }
        if !is_numeric {
            return parts
                .extend((is_defined && end + 1 < text.len()).then(|| (PartKind::Regex, (end + 1..text.len()).into())));
        }
        // A format such as `%.8x`, and `@LINE`, are no variables.
        at = match text[at] {
            b'%' => skip(text, at, |byte| byte != b','),
            byte if is_name_byte(byte) || b"@$".contains(&byte) => end,
            _ => at + 1,
        };
    }
}
