//! What irlsp will run of a `RUN` line: a plain pipe of LLVM's own tools, which loads no code and writes no file.

use super::script::{RunLine, Word};

const PROGRAMS: [&str; 5] = ["opt", "llc", "llvm-as", "llvm-dis", "FileCheck"];
/// An option whose name has one of these words starts a program.
const STARTING: [&str; 3] = ["exec", "view", "channel"];
/// One whose name has one of these writes a file.
const WRITING: [&str; 12] = [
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
    "trace",
    "split-dwarf",
];
/// These have such a word, and do no such thing.
const HARMLESS: [&str; 2] = ["disable-output", "output-asm-variant"];
const NOWHERE: &str = "/dev/null";

pub(crate) struct Command {
    pub(crate) program: &'static str,
    /// With `%s`, `%S`, `%p` and `%%` still in them.
    pub(crate) arguments: Vec<String>,
    /// The file that it reads in place of the pipe.
    pub(crate) input: Option<String>,
    pub(crate) must_fail: bool,
    pub(crate) pipes_output: bool,
    pub(crate) pipes_errors: bool,
}

/// The error is what the line does that irlsp will not, as the rest of a sentence that starts with "this line".
pub(crate) fn plan(line: &RunLine) -> Result<Vec<Command>, String> {
    line.words.split(|word| *word == Word::Operator("|")).map(command).collect()
}

fn command(mut words: &[Word]) -> Result<Command, String> {
    let mut must_fail = false;
    while let [Word::Text(first), rest @ ..] = words
        && (first == "not" || must_fail && first == "--crash")
    {
        (must_fail, words) = (must_fail ^ (first == "not"), rest);
    }
    let (name, mut words) = words.split_first().ok_or("has an empty command")?;
    let name = name.text().ok_or("needs a shell")?;
    let program = PROGRAMS.into_iter().find(|&known| known == name).ok_or(format!("runs `{name}`"))?;
    let mut command =
        Command { program, arguments: Vec::new(), input: None, must_fail, pipes_output: true, pipes_errors: false };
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
        let Some(option) = word.strip_prefix('-').map(|option| option.trim_start_matches('-')) else {
            if is_path(word) && (std::mem::replace(&mut reads_file, true) || !word.starts_with('%')) {
                return Err(format!("may write `{word}`"));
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
            _ if value.is_some_and(|value| ["dot-", "view-", "gcov"].iter().any(|pass| value.contains(pass))) => {
                return Err(format!("may write a file, with `{word}`"));
            }
            _ => {}
        }
    }
    // These name their output after their input.
    if reads_file && !names_output && command.program != "opt" { Err("writes a file".to_owned()) } else { Ok(()) }
}
