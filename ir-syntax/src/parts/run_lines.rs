//! The `RUN` lines of a test for LLVM's `lit`.

use memchr::memmem;

use crate::Span;

/// What starts a line of a test's script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LitKeyword {
    #[default]
    Run,
    Define,
    Redefine,
    Requires,
    Unsupported,
    ExpectedFailure,
}

/// A comment's sign is looked for so many bytes before a `RUN:`.
const MAX_LEAD: usize = 200;

/// `END.` has no keyword: nothing after it is read.
const MARKS: [(&str, Option<LitKeyword>); 7] = [
    ("RUN:", Some(LitKeyword::Run)),
    ("DEFINE:", Some(LitKeyword::Define)),
    ("REDEFINE:", Some(LitKeyword::Redefine)),
    ("REQUIRES:", Some(LitKeyword::Requires)),
    ("UNSUPPORTED:", Some(LitKeyword::Unsupported)),
    ("XFAIL:", Some(LitKeyword::ExpectedFailure)),
    ("END.", None),
];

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
    /// Other than `RUN` only in [`Self::script_of`].
    pub keyword: LitKeyword,
}

impl RunLine {
    /// Those of a text, in order.
    pub fn all_in(text: &[u8]) -> Vec<Self> {
        Self::script_of(text).into_iter().filter(|line| line.keyword == LitKeyword::Run).collect()
    }

    /// The lines of every keyword. As for `lit`, the first keyword on a line counts wherever it stands, but a text is
    /// a test only if a comment has `RUN:`.
    pub fn script_of(text: &[u8]) -> Vec<Self> {
        let is_commented = |at: usize| {
            let mut before = text[..at].iter().rev().take(MAX_LEAD).take_while(|byte| !matches!(byte, b'\n' | b'\r'));
            before.clone().all(|&byte| byte != b'"') && before.any(|byte| b";#/".contains(byte))
        };
        let (mut script, mut done) = (Vec::<Self>::new(), 0);
        if !memmem::find_iter(text, b"RUN:").any(is_commented) {
            return script;
        }
        let marks = MARKS
            .iter()
            .flat_map(|&(mark, keyword)| memmem::find_iter(text, mark).map(move |at| (at..at + mark.len(), keyword)));
        let mut marks: Vec<_> = marks.collect();
        marks.sort_unstable_by_key(|(mark, _)| mark.start);
        for (mark, keyword) in marks {
            if mark.start < done {
                continue;
            }
            let rest = &text[mark.end..];
            let value = rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())].trim_ascii_end();
            done = mark.end + value.len();
            let keyword = match keyword {
                Some(keyword) => keyword,
                None if value.is_empty() => break,
                None => continue,
            };
            let mark = Span::from(mark);
            let open = script.pop_if(|last| last.is_unfinished && last.keyword == keyword);
            let mut line = open.unwrap_or(Self { span: mark, keyword, ..Self::default() });
            line.span.end = done as u32;
            line.marks.push(mark);
            line.command += &String::from_utf8_lossy(value.strip_suffix(b"\\").unwrap_or(value));
            line.is_unfinished = value.ends_with(b"\\");
            script.push(line);
        }
        script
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
