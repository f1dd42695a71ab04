//! The dumps in a pass log, as `-print-after-all`, `-print-before-all` and `-print-changed` write them.

use memchr::memmem;

use crate::Span;
use crate::lex::{Lexer, Token};

const OPENER: &str = "*** IR ";
const MODULE_ID: &[u8] = b"; ModuleID = ";

/// One heading of a pass log, with what stands under it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dump {
    /// The line with the stars.
    pub heading: Span,
    /// From the heading to the next. It may be machine code, or empty.
    pub body: Span,
    pub kind: DumpKind,
    /// Empty for the dump at the start.
    pub pass: String,
    /// What the pass ran on, in LLVM's words: `[module]`, `main`, `(main)`, `loop %body in function main`. The passes
    /// of the code generator name nothing.
    pub subject: String,
}

/// What a heading announces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DumpKind {
    /// The module before any pass. Only `-print-changed` writes it.
    Start,
    Before,
    After,
    /// The pass changed nothing, so nothing is shown.
    Unchanged,
    /// The pass removed what it ran on.
    Deleted,
    /// A pass manager, or a pass that a filter hides.
    Skipped,
}

pub(super) fn has_dumps(text: &[u8]) -> bool {
    headings(text).next().is_some()
}

pub(super) fn dumps(text: &[u8]) -> Vec<Dump> {
    let mut dumps: Vec<Dump> = Vec::new();
    for dump in headings(text) {
        if let Some(previous) = dumps.last_mut() {
            previous.body.end = dump.heading.start;
        }
        dumps.push(dump);
    }
    dumps
}

/// Each dump, with a body that runs to the end of the text.
fn headings(text: &[u8]) -> impl Iterator<Item = Dump> {
    memmem::find_iter(text, OPENER).filter_map(|at| {
        let start = [&b""[..], b"; ", b"# "].into_iter().find_map(|prefix| {
            text[..at].strip_suffix(prefix).filter(|before| matches!(before, [] | [.., b'\n'] | [0xEF, 0xBB, 0xBF]))
        })?;
        let rest = &text[at + OPENER.len()..];
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        let title = &line[..memmem::rfind(line, b" ***")?];
        let (kind, pass, subject) = read_title(&String::from_utf8_lossy(title))?;
        let end = at + OPENER.len() + line.trim_ascii_end().len();
        Some(Dump { heading: (start.len()..end).into(), body: (end..text.len()).into(), kind, pass, subject })
    })
}

fn read_title(title: &str) -> Option<(DumpKind, String, String)> {
    use DumpKind::{After, Before, Deleted, Skipped, Start, Unchanged};
    let openings = [
        ("Dump At Start", Start),
        ("Dump Before ", Before),
        ("Dump After ", After),
        ("Deleted After ", Deleted),
        ("Pass ", Skipped),
    ];
    let endings = [
        (" omitted because no change", Unchanged),
        (" filtered out", Skipped),
        (" ignored", Skipped),
        (" (invalidated)", Deleted),
        (" invalidated", Deleted),
    ];
    let (rest, kind) = openings.into_iter().find_map(|(words, kind)| Some((title.strip_prefix(words)?, kind)))?;
    let ending = endings.into_iter().find_map(|(words, kind)| Some((rest.strip_suffix(words)?, kind)));
    let (rest, kind) = ending.unwrap_or((rest, kind));
    let (pass, subject) = rest.split_once(" on ").unwrap_or((rest, ""));
    Some((kind, pass.to_owned(), subject.to_owned()))
}

/// The IR in a dump's body. A compiler's other messages may follow it, and so may its result, as a module of its own.
pub(super) fn modules_in(text: &[u8], body: Span) -> Vec<Span> {
    let (mut modules, mut start, mut end, mut has_code) = (Vec::new(), body.start, body.start, false);
    for line in text[body.range()].split_inclusive(|&byte| byte == b'\n') {
        if !may_be_ir(line) {
            // `-print-changed=diff` marks lines so, and those before the first mark are not whole either.
            has_code &= !matches!(line, [b'+' | b'-' | 0x1B, ..]);
            break;
        }
        if has_code && line.starts_with(MODULE_ID) {
            modules.push(Span::new(std::mem::replace(&mut start, end), end));
        }
        has_code |= !matches!(line.trim_ascii_start(), [] | [b';', ..]);
        end += line.len() as u32;
    }
    modules.extend(has_code.then_some(Span::new(start, end)));
    modules
}

pub(super) fn is_whole_module(text: &[u8]) -> bool {
    text.trim_ascii_start().starts_with(MODULE_ID)
}

/// A comment above code, or inside it, with no other heading: it was left in a file that someone now edits. There a
/// line that is no IR is a mistake, and only what follows the last function may be a compiler's messages.
pub(super) fn module_around(text: &[u8], only: &Dump) -> Option<Span> {
    let has_output = memmem::find_iter(text, MODULE_ID).any(|at| memmem::find(&text[..at], b"\n}").is_some());
    let last_brace =
        memmem::rfind(text, b"\n}").filter(|_| text[only.heading.range()].starts_with(b";") && !has_output)?;
    let has_code_above = memmem::find(&text[..only.heading.start as usize], b"define ").is_some();
    let end = modules_in(text, Span::from(last_brace..text.len())).first()?.end;
    Some(Span::new(if has_code_above { 0 } else { only.body.start }, end))
}

/// Whether it is one function and nothing else, as the dump after a function pass is.
pub(super) fn is_lone_function(text: &[u8]) -> bool {
    let mut entities = text.split(|&byte| byte == b'\n').filter(|line| {
        ["define ", "declar", "@", "target ", "source_filename"].iter().any(|start| line.starts_with(start.as_bytes()))
    });
    entities.next().is_some_and(|first| first.starts_with(b"define ")) && entities.next().is_none()
}

fn may_be_ir(line: &[u8]) -> bool {
    if line.starts_with(b" Running pass ") {
        return false;
    }
    if matches!(line, [b' ' | b'\t' | b'\r' | b'\n' | b';' | b'@' | b'%' | b'!' | b'$' | b'^' | b'"' | b'}', ..]) {
        return true;
    }
    use Token::{Attributes, Comment, Declare, Define, Label, Module, SourceFilename, Target, UseListOrder};
    let mut tokens = Lexer::new(line).map(|(token, _)| token);
    match tokens.next() {
        Some(Label) => matches!(tokens.next(), None | Some(Comment)),
        first => matches!(first, Some(Define | Declare | Attributes | Target | SourceFilename | Module | UseListOrder)),
    }
}
