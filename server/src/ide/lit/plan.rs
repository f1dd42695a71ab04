//! What irlsp will run of a `RUN` line: a plain pipe of LLVM's own tools, which loads no code and writes no file.

use super::script::{RunLine, Word};

const PROGRAMS: [&str; 5] = ["opt", "llc", "llvm-as", "llvm-dis", "FileCheck"];
/// An option whose name has one of these words starts a program.
const STARTING: [&str; 3] = ["exec", "view", "channel"];
/// One whose name has one of these writes a file.
const WRITING: [&str; 13] = [
    "output",
    "file",
    "filename",
    "path",
    "dir",
    "directory",
    "write",
    "export",
    "save",
    "dot",
    "graph",
    "trace",
    "split-dwarf",
];
/// A pass whose name has one of these writes a file, perhaps one that the IR names.
const WRITING_PASSES: [&str; 3] = ["dot-", "view-", "gcov"];
/// These have such a word, and do no such thing.
const HARMLESS: [&str; 2] = ["disable-output", "output-asm-variant"];
const NOWHERE: &str = "/dev/null";

/// How a command must end, by the `not`s before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expected {
    Success,
    Failure,
    Crash,
}

pub(crate) struct Command {
    pub(crate) program: &'static str,
    /// With `%s`, `%S`, `%p` and `%%` still in them.
    pub(crate) arguments: Vec<String>,
    /// The file that it reads in place of the pipe.
    pub(crate) input: Option<String>,
    pub(crate) expected: Expected,
    pub(crate) pipes_output: bool,
    pub(crate) pipes_errors: bool,
}

/// The error is what the line does that irlsp will not, as the rest of a sentence that starts with "this line".
pub(crate) fn plan(line: &RunLine) -> Result<Vec<Command>, String> {
    if line.is_unfinished {
        return Err("ends in `\\` with no `RUN` line to continue it".to_owned());
    }
    line.words.split(|word| *word == Word::Operator("|")).map(command).collect()
}

fn command(mut words: &[Word]) -> Result<Command, String> {
    let mut expected = Expected::Success;
    while let [Word::Text(first), rest @ ..] = words {
        expected = match (&first[..], expected) {
            ("not", Expected::Success) => Expected::Failure,
            ("not", _) => Expected::Success,
            ("--crash", Expected::Failure) => Expected::Crash,
            _ => break,
        };
        words = rest;
    }
    let (name, mut words) = words.split_first().ok_or("has an empty command")?;
    let name = name.text().ok_or("needs a shell")?;
    let program = PROGRAMS.into_iter().find(|&known| known == name).ok_or(format!("runs `{name}`"))?;
    let mut command =
        Command { program, arguments: Vec::new(), input: None, expected, pipes_output: true, pipes_errors: false };
    while !words.is_empty() {
        words = match words {
            [Word::Text(word), rest @ ..] => {
                command.arguments.push(substituted(word)?);
                rest
            }
            [Word::Operator("<"), Word::Text(file), rest @ ..] => {
                command.input = Some(substituted(file)?);
                rest
            }
            [Word::Operator("2>&1"), rest @ ..] => {
                command.pipes_errors = command.pipes_output;
                rest
            }
            [Word::Operator(stream @ (">" | "2>")), Word::Text(file), rest @ ..] if file == NOWHERE => {
                *if *stream == ">" { &mut command.pipes_output } else { &mut command.pipes_errors } = false;
                rest
            }
            [Word::Operator(operator), ..] if operator.contains('>') => return Err("writes a file".to_owned()),
            _ => return Err("needs a shell".to_owned()),
        };
    }
    check_arguments(&command).map(|()| command)
}

/// The word, if irlsp knows all its substitutions.
fn substituted(word: &str) -> Result<String, String> {
    let unescaped = word.replace("%%", "");
    match unescaped.split('%').skip(1).find(|rest| !is_path_substitution(rest)) {
        Some(rest) if rest.starts_with(['t', 'T']) => Err("writes a file".to_owned()),
        Some(rest) if rest.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '{') => {
            Err(format!("needs `%{rest}`, which the test suite's configuration defines"))
        }
        _ if word.starts_with('@') => Err(format!("takes its options from `{word}`")),
        _ => Ok(word.to_owned()),
    }
}

fn is_path_substitution(after_percent: &str) -> bool {
    after_percent
        .strip_prefix(['s', 'S', 'p'])
        .is_some_and(|rest| !rest.starts_with(|letter: char| letter.is_ascii_alphabetic()))
}

fn check_arguments(command: &Command) -> Result<(), String> {
    // FileCheck only reads, and its patterns may hold anything.
    if command.program == "FileCheck" {
        return Ok(());
    }
    let is_path = |word: &str| word.contains(['/', '\\', '%']);
    let (mut words, mut reads_file, mut names_output) = (command.arguments.iter(), false, false);
    while let Some(word) = words.next() {
        // An option's value may be a word of its own.
        if WRITING_PASSES.iter().any(|pass| word.contains(pass)) {
            return Err(format!("may write a file, with `{word}`"));
        }
        let Some(option) = word.strip_prefix('-').map(|option| option.trim_start_matches('-')) else {
            if is_path(word) && (std::mem::replace(&mut reads_file, true) || !word.starts_with('%')) {
                return Err(format!("may write `{word}`"));
            }
            // What looks like the option that names the output may be another's value, so only the test's copy is safe.
            if is_path(word) && word != "%s" && command.program != "opt" {
                return Err(format!("may write beside `{word}`"));
            }
            continue;
        };
        let (name, value) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
        let has = |words: &[&str]| {
            !HARMLESS.contains(&name) && words.iter().any(|word| format!("-{name}-").contains(&format!("-{word}-")))
        };
        let is_loader = name == "load" || name.contains("plugin");
        names_output |= name == "o" || name == "disable-output";
        match name {
            "o" if matches!(value.or_else(|| words.next().map(String::as_str)), Some("-" | NOWHERE)) => {}
            "o" => return Err("writes a file".to_owned()),
            _ if is_loader || has(&STARTING) => {
                return Err(format!("loads a plugin or starts a program, with `{word}`"));
            }
            _ if has(&WRITING) || is_path(option) => return Err(format!("may write a file, with `{word}`")),
            "print-changed" if value.is_some_and(|value| value.contains("diff")) => {
                return Err(format!("starts a program, with `{word}`"));
            }
            _ => {}
        }
    }
    // These name their output after their input.
    if reads_file && !names_output && command.program != "opt" { Err("writes a file".to_owned()) } else { Ok(()) }
}
