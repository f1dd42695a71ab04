//! Check lines: their directives, and the parts of their patterns.

use ir_syntax::Span;
use memchr::memmem;
use rustc_hash::FxHashSet;

use super::script::Checker;

/// What may follow a prefix and a dash, besides `COUNT-` and a number.
pub(super) const SUFFIXES: [&str; 6] = ["NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY"];

pub(crate) struct CheckLine {
    /// From the prefix to the colon.
    pub(crate) directive: Span,
    pub(super) prefix: String,
    pub(super) is_label: bool,
    pub(super) is_negative: bool,
    pub(super) is_unordered: bool,
    pub(crate) pattern: Span,
    /// What is no literal text, in the order in which FileCheck takes it.
    pub(crate) parts: Vec<(PartKind, Span)>,
    /// A `[[` or `{{` that is not closed.
    pub(super) unclosed: Option<Span>,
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
    /// `{LITERAL}` follows it.
    pub(super) is_literal: bool,
    /// Its colon, if only blanks come before that.
    pub(super) colon: Option<u32>,
    /// The rest of its line.
    pub(super) rest: Span,
}

/// The prefix of a word, without a suffix that FileCheck knows.
pub(super) fn without_suffix(word: &str) -> Option<&str> {
    let (rest, last) = word.rsplit_once('-')?;
    if last.parse::<u32>().is_ok() { rest.strip_suffix("-COUNT") } else { SUFFIXES.contains(&last).then_some(rest) }
}

pub(super) const LITERAL: &[u8] = b"{LITERAL}";

/// The check lines that some FileCheck reads, and the first words of the other comments.
pub(super) fn read(text: &[u8], checkers: &[Checker]) -> (Vec<CheckLine>, Vec<Directive>) {
    let all = |list: fn(&Checker) -> &Vec<String>| {
        checkers.iter().flat_map(list).map(String::as_str).collect::<FxHashSet<&str>>()
    };
    let (prefixes, comments) = (all(|checker| &checker.prefixes), all(|checker| &checker.comment_prefixes));
    let (mut checks, mut strays, mut start) = (Vec::new(), Vec::new(), 0);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let so_far = &text[..start + line.trim_ascii_end().len()];
        // The first directive counts, wherever on the line it stands.
        let mut words = memchr::memchr_iter(b':', line).map(|colon| word_before(so_far, start + colon));
        match words.find(|(word, ..)| comments.contains(word) || prefix_of(word, &prefixes).is_some()) {
            Some((word, directive, is_literal)) => checks.extend(prefix_of(word, &prefixes).map(|prefix| {
                let (parts, unclosed) =
                    if is_literal { Default::default() } else { parts(so_far, directive.end as usize) };
                let (suffix, pattern) = (&word[prefix.len()..], Span::new(directive.end, so_far.len() as u32));
                CheckLine {
                    directive,
                    prefix: prefix.to_owned(),
                    is_label: suffix == "-LABEL",
                    is_negative: suffix == "-NOT",
                    is_unordered: suffix == "-DAG",
                    pattern,
                    parts,
                    unclosed,
                }
            })),
            None => strays.extend(first_word(so_far, start)),
        }
        start += line.len();
    }
    (checks, strays)
}

fn prefix_of<'w>(word: &'w str, prefixes: &FxHashSet<&str>) -> Option<&'w str> {
    [Some(word), without_suffix(word)].into_iter().flatten().find(|prefix| prefixes.contains(prefix))
}

/// The word that a colon ends, the span of both, and whether `{LITERAL}` stands between them.
fn word_before(text: &[u8], colon: usize) -> (&str, Span, bool) {
    let before = text[..colon].strip_suffix(LITERAL).unwrap_or(&text[..colon]);
    let start = before.len() - before.iter().rev().take_while(|&&byte| is_name_byte(byte) || byte == b'-').count();
    (str::from_utf8(&before[start..]).unwrap_or_default(), (start..colon + 1).into(), before.len() < colon)
}

fn skip(text: &[u8], from: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|&&byte| is_skipped(byte)).count()
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// That of the comment on the line that ends the text.
fn first_word(text: &[u8], line: usize) -> Option<Directive> {
    let comment = if text.get(line) == Some(&b'#') { line } else { line + memchr::memchr(b';', text.get(line..)?)? };
    let start = skip(text, comment, |byte| b";# \t".contains(&byte));
    let end = skip(text, start, |byte| is_name_byte(byte) || byte == b'-');
    let is_literal = text[end..].starts_with(LITERAL);
    let next = skip(text, end + if is_literal { LITERAL.len() } else { 0 }, |byte| byte == b' ' || byte == b'\t');
    let colon = (text.get(next) == Some(&b':')).then_some(next as u32);
    let word = String::from_utf8_lossy(&text[start..end]).into_owned();
    (start < end).then(|| Directive {
        word,
        span: (start..end).into(),
        is_literal,
        colon,
        rest: (next..text.len()).into(),
    })
}

fn parts(text: &[u8], mut at: usize) -> (Vec<(PartKind, Span)>, Option<Span>) {
    let mut parts = Vec::new();
    while at < text.len() {
        let end = match text[at..] {
            [b'{', b'{', ..] => memmem::find(&text[at..], b"}}").map(|len| at + len + 2),
            [b'[', b'[', next, ..] if next != b'[' => closing_brackets(text, at + 2),
            _ => Some(at + 1),
        };
        let Some(end) = end else { return (parts, Some((at..at + 2).into())) };
        match text[at..end] {
            [b'{', _, ..] => parts.push((PartKind::Regex, (at..end).into())),
            [b'[', _, ..] => substitution(&text[..end - 2], at + 2, &mut parts),
            _ => {}
        }
        at = end;
    }
    (parts, None)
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
    let (mut at, first) = (start, parts.len());
    while at < text.len() {
        let end = skip(text, at + 1, is_name_byte);
        let next = text.get(skip(text, end, |byte| byte == b' ' || byte == b'\t'));
        let is_name = (text[at].is_ascii_alphabetic() || b"_$".contains(&text[at])) && next != Some(&b'(');
        let is_defined = next == Some(&b':');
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
    // In `[[#N:N+1]]`, the expression has the earlier value.
    parts[first..].sort_by_key(|&(kind, _)| kind == PartKind::Definition);
}
