//! The `RUN` lines of a test for LLVM's `lit`.

use memchr::memmem;

use crate::Span;

const MARK: &[u8] = b"RUN:";

/// One command of a test for LLVM's `lit`, with the lines that continue it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunLine {
    /// From its first `RUN:` to the end of its last line.
    pub span: Span,
    /// Each `RUN:` in it.
    pub marks: Vec<Span>,
    /// What follows those, joined, with no `\` for the line ends.
    pub command: String,
    /// Its last line ends in `\`, and no `RUN` line follows.
    pub is_unfinished: bool,
}

impl RunLine {
    /// Those of a text, in order.
    pub fn all_in(text: &[u8]) -> Vec<Self> {
        let is_commented = |&at: &usize| matches!(text[..at].trim_ascii_end().last(), Some(b';' | b'#' | b'/'));
        let mut runs = Vec::<Self>::new();
        for at in memmem::find_iter(text, MARK).filter(is_commented) {
            if runs.last().is_some_and(|last| at < last.span.end as usize) {
                continue;
            }
            let (mark, start) = (Span::from(at..at + MARK.len()), at + MARK.len());
            let line = text[start..].split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end();
            let mut run = runs.pop_if(|last| last.is_unfinished).unwrap_or(Self { span: mark, ..Self::default() });
            run.span.end = (start + line.len()) as u32;
            run.marks.push(mark);
            run.command += &String::from_utf8_lossy(line.strip_suffix(b"\\").unwrap_or(line));
            run.is_unfinished = line.ends_with(b"\\");
            runs.push(run);
        }
        runs
    }

    fn words(&self) -> impl Iterator<Item = &str> + Clone {
        self.command.split_ascii_whitespace().filter(|&word| word != "--crash")
    }

    pub(super) fn splits_file(&self) -> bool {
        self.words().any(|word| word == "split-file")
    }

    pub(super) fn expects_failure(&self) -> bool {
        let mut pairs = self.words().zip(self.words().skip(1));
        pairs.any(|pair| matches!(pair, ("not", "llvm-as" | "opt" | "llc" | "lli" | "llvm-link")))
    }

    fn names(&self, file: &[u8]) -> bool {
        let mut folders = self.words().filter_map(|word| word.as_bytes().strip_suffix(file));
        folders.any(|folder| matches!(folder.last(), None | Some(b'/' | b'<')))
    }
}

/// Whether a `RUN` line that expects failure names the part that follows `before`.
pub(crate) fn part_expects_failure(head: &[u8], before: &[u8]) -> bool {
    let name = before.trim_ascii_end().rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
    RunLine::all_in(head).iter().any(|run| run.expects_failure() && run.names(name))
}
