//! From a line of IR to a pattern: literal text, and variables for the names and numbers that may change.

use rustc_hash::FxHashSet;

use super::options::Options;

/// In a line of IR, it stands for any text. LLVM prints no control characters.
pub(super) const ANYTHING: &str = "\u{1}";
pub(super) const ANY_RESULT: &str = "{{[^@]+}}";
/// What FileCheck or `lit` would obey, and a pattern that matches it.
pub(super) const ESCAPES: [(&str, &str); 7] = [
    ("{{", "{{[{][{]}}"),
    ("[[", r"{{\[\[}}"),
    ("RUN:", "RUN{{:}}"),
    ("DEFINE:", "DEFINE{{:}}"),
    ("REQUIRES:", "REQUIRES{{:}}"),
    ("UNSUPPORTED:", "UNSUPPORTED{{:}}"),
    ("XFAIL:", "XFAIL{{:}}"),
];
/// The variable for a node is called after the attachment that first has it.
const ATTACHMENTS: [(&str, &str); 8] = [
    ("!dbg ", "DBG"),
    ("!prof ", "PROF"),
    ("!tbaa ", "TBAA"),
    ("!tbaa.struct ", "TBAA_STRUCT"),
    ("!range ", "RNG"),
    ("!llvm.loop ", "LOOP"),
    ("!llvm.access.group ", "ACC_GRP"),
    ("!DIAssignID ", "DIASSIGNID"),
];
const NUMBER: &str = "[0-9]+";
const NODE: &str = "![0-9]+";

pub(super) enum Piece {
    /// As it stands in a pattern.
    Text(String),
    Variable(Variable),
}

pub(super) struct Variable {
    /// What it stands for, with its sigil.
    pub(super) id: String,
    /// Its name, unless it has had another.
    pub(super) usual: String,
    pub(super) regex: &'static str,
}

impl Variable {
    /// Whether it keeps its value from one function to the next.
    pub(super) fn is_global(&self) -> bool {
        !self.id.starts_with('%')
    }
}

pub(super) fn is_global_regex(regex: &str) -> bool {
    regex == NUMBER || regex == NODE
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$.-".contains(letter)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn literal(text: &str) -> Piece {
    let escaped = ESCAPES.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped));
    Piece::Text(escaped.replace(ANYTHING, "{{.*}}"))
}

/// Strings, names with their sigils, and single letters, up to a comment.
fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (at, &line[at..]);
        at += match rest.chars().next()? {
            ';' => return None,
            '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
            '%' | '@' | '!' | '#' => rest[1..].find(|letter| !is_name_letter(letter)).map_or(rest.len(), |end| end + 1),
            letter => letter.len_utf8(),
        };
        Some((start, &line[start..at]))
    })
}

pub(super) fn without_comment(line: &str) -> &str {
    line[..words(line).last().map_or(0, |(start, word)| start + word.len())].trim_end()
}

/// The nodes and unnamed globals that a line mentions.
pub(super) fn numbered(line: &str) -> impl Iterator<Item = &str> {
    words(line).map(|(_, word)| word).filter(|word| word.strip_prefix(['!', '@']).is_some_and(is_number))
}

fn label(line: &str) -> Option<&str> {
    line.strip_suffix(':').filter(|name| !name.is_empty() && name.chars().all(is_name_letter))
}

/// What a function's lines have in common.
pub(super) struct Scope<'o> {
    options: &'o Options,
    /// Before version 5 there are none: a label's definition is literal, and its uses are like a value's.
    labels: FxHashSet<&'o str>,
    used: FxHashSet<&'o str>,
}

impl<'o> Scope<'o> {
    pub(super) fn new(options: &'o Options, body: &[&'o str]) -> Self {
        let body = if options.version >= 5 && !options.preserves_names { body } else { &[] };
        let labels = body.iter().filter_map(|line| label(without_comment(line))).collect();
        let used = body.iter().flat_map(|line| words(line)).filter_map(|(_, word)| word.strip_prefix('%')).collect();
        Self { options, labels, used }
    }

    /// The line has no comment.
    pub(super) fn pieces(&self, line: &str) -> Vec<Piece> {
        if let Some(name) = label(line).filter(|name| self.labels.contains(name)) {
            return if self.used.contains(name) {
                vec![Piece::Variable(self.local(name, ".*")), literal(":")]
            } else {
                vec![Piece::Variable(self.local(name, ".*:"))]
            };
        }
        let (mut pieces, mut text) = (Vec::new(), String::new());
        for (start, word) in words(line) {
            let (before, after) = (&line[..start], &line[start + word.len()..]);
            match self.variable(before, word, after) {
                Some((sigil, variable)) => {
                    pieces.extend([literal(&(std::mem::take(&mut text) + sigil)), Piece::Variable(variable)])
                }
                None if word == " " && before.ends_with(' ') && !before.trim_start().is_empty() => {}
                None => text += word,
            }
        }
        pieces.push(literal(&text));
        pieces
    }

    /// With the sigil, if that stays outside it.
    fn variable(&self, before: &str, word: &str, after: &str) -> Option<(&'static str, Variable)> {
        let (sigil, name) = word.split_at_checked(1)?;
        // Before any other letter, `.*` would not know where to stop.
        let is_delimited = after.is_empty() || after.starts_with([',', ' ', '(', ')', '}']);
        if name.is_empty() || !is_delimited || self.options.preserves_names {
            return None;
        }
        let global = |stem: &str, regex| Variable { id: word.to_owned(), usual: format!("{stem}{name}"), regex };
        match sigil {
            "%" if self.labels.contains(name) => Some(("%", self.local(name, ".*"))),
            "%" => Some(("", self.local(name, "%.*"))),
            _ if !is_number(name) => None,
            "#" => Some(("#", global("ATTR", NUMBER))),
            "@" => Some(("@", global("GLOB", NUMBER))),
            "!" => {
                let attachment = ATTACHMENTS.iter().find(|(kind, _)| before.ends_with(kind));
                Some(("", global(attachment.map_or("META", |&(_, stem)| stem), NODE)))
            }
            _ => None,
        }
    }

    fn local(&self, name: &str, regex: &'static str) -> Variable {
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let mut made_up = ["TMP", "BB", "ATTR", "GLOB", "META"].into_iter().chain(ATTACHMENTS.map(|(_, stem)| stem));
        let usual = match name.strip_prefix('.') {
            _ if stem.is_empty() => format!("{}{name}", if self.labels.contains(name) { "BB" } else { "TMP" }),
            _ if stem != name && made_up.any(|other| other.eq_ignore_ascii_case(stem)) => {
                format!("{}{name}", self.options.name_prefix)
            }
            Some(rest) => format!("DOT{rest}"),
            None => name.to_owned(),
        };
        let usual = usual.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_").to_ascii_uppercase();
        Variable { id: format!("%{name}"), usual, regex }
    }
}
