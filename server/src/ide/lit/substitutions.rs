//! `lit`'s substitutions: the test's own definitions, line numbers, `%if`, and paths.

use std::path::{MAIN_SEPARATOR_STR, Path};

use super::conditions::Features;

/// Definitions that use each other can double a command with each line.
const MAX_COMMAND_BYTES: usize = 64 << 10;

/// What `DEFINE` lines have defined, the latest first.
#[derive(Default)]
pub(super) struct Definitions(Vec<(String, String)>);

impl Definitions {
    /// `%{name} = value`. A name that is defined again keeps its place.
    pub(super) fn define(&mut self, line: &str) {
        let Some((name, value)) = line.split_once('=').map(|(name, value)| (name.trim(), value.trim().to_owned()))
        else {
            return;
        };
        match self.0.iter_mut().find(|(other, _)| other == name) {
            Some((_, old)) => *old = value,
            None if name.starts_with("%{") => self.0.insert(0, (name.to_owned(), value)),
            None => {}
        }
    }

    /// Each is applied once, so a definition can use those above it, with the values that they have now.
    pub(super) fn expand(&self, command: String) -> String {
        self.0.iter().fold(command, |command, (name, value)| {
            let fits = command.matches(name).count().saturating_mul(value.len()) + command.len() <= MAX_COMMAND_BYTES;
            if fits {
                command.split("%%").map(|part| part.replace(name, value)).collect::<Vec<_>>().join("%%")
            } else {
                command
            }
        })
    }
}

/// The line's text, with numbers for `%(line)`, `%(line+1)` and `%(line-1)`.
pub(super) fn with_line_numbers(line: &ir_syntax::RunLine, text: &[u8]) -> String {
    const OPENER: &str = "%(line";
    let mut pieces = line.command.split(OPENER);
    let first = pieces.next().unwrap_or_default().to_owned();
    // The command has been joined, but its substitutions stand in the same order in the text.
    let places = memchr::memmem::find_iter(&text[line.span.range()], OPENER).map(|at| line.span.start as usize + at);
    pieces.zip(places).fold(first, |command, (piece, at)| {
        let own = memchr::memchr_iter(b'\n', &text[..at]).count() as i64 + 1;
        let shift = |shift: &str| if shift.is_empty() { Some(0) } else { shift.replace(' ', "").parse::<i32>().ok() };
        match piece.split_once(')').and_then(|(inside, rest)| Some((shift(inside)?, rest))) {
            Some((shift, rest)) => format!("{command}{}{rest}", own + i64::from(shift)),
            None => command + OPENER + piece,
        }
    })
}

/// Decides each `%if FEATURE %{ … %} %else %{ … %}`. The error is the rest of a sentence that starts with "this line".
pub(super) fn with_branches_chosen(command: &str, features: &Features) -> Result<String, String> {
    let mut command = command.to_owned();
    // The last one has no other inside it.
    while let Some(start) = command.rfind("%if ") {
        let malformed = || "has an `%if` without its `%{` and `%}`".to_owned();
        let (condition, rest) = command[start + "%if ".len()..].split_once("%{").ok_or_else(malformed)?;
        let (then, rest) = rest.split_once("%}").ok_or_else(malformed)?;
        let (otherwise, rest) = match rest.trim_start().strip_prefix("%else") {
            Some(rest) => {
                rest.trim_start().strip_prefix("%{").and_then(|rest| rest.split_once("%}")).ok_or_else(malformed)?
            }
            None => ("", rest),
        };
        let unknown = || format!("depends on `{}`, which the test suite's configuration decides", condition.trim());
        let chosen = if features.decide(condition).ok_or_else(unknown)? { then } else { otherwise };
        command = format!("{}{chosen}{rest}", &command[..start]);
    }
    Ok(command)
}

/// Where a test and its temporary files are.
pub(crate) struct Paths<'a> {
    pub(crate) test: &'a Path,
    /// The folder of the saved test.
    pub(crate) home: &'a Path,
    /// What the names of its temporary files start with.
    pub(crate) temporary: &'a Path,
}

/// What follows the `%` of each, a longer before a shorter that starts alike.
const BUILT_IN: [&str; 15] = [
    "basename_t",
    "{pathsep}",
    "{fs-sep}",
    "{s:basename}",
    "{t:stem}",
    "/s",
    "/S",
    "/p",
    "/t",
    "/T",
    "s",
    "S",
    "p",
    "t",
    "T",
];

/// A longer word, such as `%python`, is the configuration's.
fn built_in(after_percent: &str) -> Option<&'static str> {
    let is_whole = |name: &str, rest: &str| {
        name.ends_with(['t', '}']) || !rest.starts_with(|letter: char| letter.is_ascii_alphabetic())
    };
    let found =
        BUILT_IN.into_iter().find(|name| after_percent.strip_prefix(name).is_some_and(|rest| is_whole(name, rest)));
    found.filter(|_| !after_percent.starts_with("target"))
}

/// Whether irlsp can substitute what follows a `%`, or that is no substitution.
pub(super) fn is_known(after_percent: &str) -> bool {
    built_in(after_percent).is_some()
        || !after_percent.starts_with(|letter: char| letter.is_ascii_alphabetic() || "{/:".contains(letter))
}

/// Whether a word names a file among the test's temporary ones, and cannot lead out of their folder.
pub(super) fn is_temporary(word: &str) -> bool {
    let rest = ["%t", "%/t", "%T", "%/T"].into_iter().find_map(|start| word.strip_prefix(start));
    let stays_inside = |rest: &str| !rest.contains("..") && !rest.contains('%');
    rest.is_some_and(|rest| {
        stays_inside(rest)
            && built_in(&word[1..]).is_some()
            && (word.starts_with("%t") || word.starts_with("%/t") || rest.is_empty() || rest.starts_with('/'))
    })
}

pub(super) fn mentions_temporary(command: &str) -> bool {
    command.split('%').skip(1).any(|rest| matches!(built_in(rest), Some("t" | "/t" | "T" | "/T")))
}

impl Paths<'_> {
    fn value(&self, name: &str) -> String {
        let part = |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().into_owned();
        let path = match name.trim_start_matches('/') {
            "basename_t" | "{t:stem}" => return part(self.temporary.file_stem()),
            "{s:basename}" => return part(self.test.file_name()),
            "{pathsep}" => return if cfg!(windows) { ";" } else { ":" }.to_owned(),
            "{fs-sep}" => return MAIN_SEPARATOR_STR.to_owned(),
            "s" => self.test,
            "t" => self.temporary,
            "T" => self.temporary.parent().unwrap_or(self.temporary),
            _ => self.home,
        };
        let text = path.display().to_string();
        if name.starts_with('/') { text.replace(MAIN_SEPARATOR_STR, "/") } else { text }
    }

    /// It is done word by word, so that a path with a blank stays one.
    pub(crate) fn substitute(&self, word: &str) -> String {
        let expand = |part: &str| {
            let mut pieces = part.split('%');
            let first = pieces.next().unwrap_or_default().to_owned();
            pieces.fold(first, |text, piece| match built_in(piece) {
                Some(name) => text + &self.value(name) + &piece[name.len()..],
                None => text + "%" + piece,
            })
        };
        word.split("%%").map(expand).collect::<Vec<_>>().join("%")
    }
}
