//! What a document holds besides IR: a byte-order mark, `RUN` lines, the parts of a `split-file` test, and the
//! headings of a pass log.

mod dumps;
mod run_lines;

use std::ops::Range;

use memchr::memmem;

pub use self::dumps::{Dump, DumpKind};
pub(crate) use self::run_lines::part_expects_failure;
pub use self::run_lines::{LitKeyword, RunLine};
use crate::lex::{Lexer, Token};
use crate::{Code, Diagnostic, Reading, Span, TextEdit};

/// `RUN` lines are looked for in so many bytes at the start.
pub(crate) const HEAD_BYTES: usize = 64 << 10;
const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

/// What the start of a document says about all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Head {
    pub(crate) mark: Option<Mark>,
    pub(crate) has_run_lines: bool,
    pub(crate) expects_failure: bool,
    pub(crate) is_split: bool,
    is_log: bool,
    is_loose: bool,
    /// What was asked for, or what a comment asks for in its place.
    pub(crate) reading: Reading,
}

/// Where a module is, and how to read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub(crate) span: Span,
    pub(crate) reading: Reading,
    /// It is blocks with no function around them, as in the dump of a loop.
    pub(crate) is_loose: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Utf8,
    Utf16,
}

impl Head {
    pub(crate) fn new(text: &[u8], reading: Reading) -> Self {
        let text = &text[..text.len().min(HEAD_BYTES)];
        let mark = match text {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Some(Mark::Utf16),
            _ => text.starts_with(UTF8_MARK).then_some(Mark::Utf8),
        };
        let mut head = Self { mark, reading, ..Self::default() };
        for run in RunLine::all_in(text) {
            head.has_run_lines = true;
            head.is_split |= run.splits_file();
            head.expects_failure |= run.expects_failure();
        }
        if reading != Reading::Strict {
            head.reading = match reading_in_comment(text).unwrap_or(reading) {
                Reading::Detect if head.has_run_lines => Reading::Module,
                reading => reading,
            };
            let may_be_partial = head.reading != Reading::Module && mark != Some(Mark::Utf16);
            head.is_log = may_be_partial && dumps::has_dumps(text);
            head.is_loose = may_be_partial && !head.is_log && !head.is_split && is_loose(text);
        }
        head
    }

    /// The whole text is one module, of whole entities.
    pub(crate) fn is_plain(self) -> bool {
        self.mark.is_none() && !self.is_split && !self.is_log && !self.is_loose
    }

    pub(crate) fn dumps(self, text: &[u8]) -> Vec<Dump> {
        if self.is_log { dumps::dumps(text) } else { Vec::new() }
    }

    /// Where the modules are. There is at least one, though it may be empty.
    pub(crate) fn parts(self, text: &[u8], dumps: &[Dump]) -> Vec<Part> {
        let part = |span: Span, is_partial: bool, is_loose: bool| Part {
            span,
            reading: if is_partial || is_loose { Reading::Fragment } else { self.reading },
            is_loose,
        };
        let Some(first) = dumps.first() else {
            return self.ranges(text).into_iter().map(|range| part(range.into(), false, self.is_loose)).collect();
        };
        if let [only] = dumps
            && let Some(span) = dumps::module_around(text, only)
        {
            return vec![part(span, dumps::is_lone_function(&text[span.range()]), false)];
        }
        let bodies = [Span::new(0, first.heading.start)].into_iter().chain(dumps.iter().map(|dump| dump.body));
        let spans = bodies.flat_map(|body| dumps::modules_in(text, body));
        let is_partial = |span: Span| !dumps::is_whole_module(&text[span.range()]);
        let parts: Vec<Part> = spans.map(|span| part(span, is_partial(span), is_loose(&text[span.range()]))).collect();
        if parts.is_empty() { vec![part(Span::at(0), false, false)] } else { parts }
    }

    fn ranges(self, text: &[u8]) -> Vec<Range<usize>> {
        let start = match self.mark {
            Some(Mark::Utf16) => text.len(),
            Some(Mark::Utf8) => UTF8_MARK.len(),
            None => 0,
        };
        let (mut modules, mut is_ir) = (Vec::new(), true);
        modules.push(start..text.len());
        let mut end = start;
        for line in text[start..].split_inclusive(|&byte| byte == b'\n').take_while(|_| self.is_split) {
            end += line.len();
            let Some(name) =
                [&b";--- "[..], b"#--- ", b"//--- "].into_iter().find_map(|separator| line.strip_prefix(separator))
            else {
                continue;
            };
            if let Some(open) = modules.last_mut().filter(|_| is_ir) {
                open.end = end - line.len();
            }
            is_ir = name.trim_ascii().ends_with(b".ll") || !name.contains(&b'.') && starts_like_ir(&text[end..]);
            modules.extend(is_ir.then_some(end..text.len()));
        }
        // What stands before the first part is the test's script.
        modules.drain(..usize::from(modules.len() > 1));
        modules
    }

    pub(crate) fn diagnostic(self) -> Option<Diagnostic> {
        Some(match self.mark? {
            Mark::Utf8 => {
                let span = Span::from(0..UTF8_MARK.len());
                Diagnostic::error(
                    Code::ByteOrderMark,
                    span,
                    "this file starts with UTF-8's byte-order mark, which LLVM rejects: save it without one",
                )
                .with_fix("Remove the byte-order mark", [TextEdit::delete(span)])
            }
            Mark::Utf16 => {
                let message =
                    "this file starts with UTF-16's byte-order mark, as PowerShell's `>` writes it: save it as UTF-8";
                Diagnostic::error(Code::ByteOrderMark, Span::at(0), message)
            }
        })
    }
}

/// `; irlsp: fragment` or `; irlsp: module`, on a line of its own.
fn reading_in_comment(text: &[u8]) -> Option<Reading> {
    memmem::find_iter(text, b"irlsp:").find_map(|at| {
        let rest = text[at + b"irlsp:".len()..].split(|&byte| byte == b'\n').next()?;
        match rest.trim_ascii() {
            _ if !text[..at].trim_ascii_end().ends_with(b";") => None,
            b"fragment" => Some(Reading::Fragment),
            b"module" => Some(Reading::Module),
            _ => None,
        }
    })
}

/// Whether a text starts with a block or an instruction, and has no function that it could have strayed from.
fn is_loose(text: &[u8]) -> bool {
    let text = text.strip_prefix(UTF8_MARK).unwrap_or(text);
    let code = || Lexer::new(text).map(|(token, _)| token).filter(|token| !token.is_comment());
    let starts_so = match code().take(3).collect::<Vec<_>>()[..] {
        [Token::Local, Token::Equals, opcode] | [Token::Label, opcode, _] if opcode.is_opcode() => true,
        [Token::Label, Token::Local | Token::DebugRecord, ..] => true,
        [first, ..] => first.is_opcode() || first == Token::DebugRecord,
        [] => false,
    };
    starts_so && code().all(|token| !matches!(token, Token::Define | Token::Declare))
}

/// A part with no extension may as well be a makefile or a list of symbols.
fn starts_like_ir(text: &[u8]) -> bool {
    let mut lines =
        text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).take_while(|line| !line.starts_with(b";--- "));
    let starts = ["define ", "declare ", "target ", "source_filename", "attributes ", "@", "%", "!", "$"];
    lines
        .find(|line| !line.is_empty() && !line.starts_with(b";"))
        .is_some_and(|line| starts.iter().any(|start| line.starts_with(start.as_bytes())))
}
