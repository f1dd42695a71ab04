//! What irlsp will run of a `RUN` line: pipes of LLVM's own tools, which load no code and write only temporary files.

use super::conditions::Features;
use super::script::{RunLine, Script};
use super::shell::{Word, words};
use super::substitutions::{is_known, is_temporary, mentions_temporary, with_branches_chosen};

const PROGRAMS: [&str; 6] = ["opt", "llc", "llvm-as", "llvm-dis", "FileCheck", "split-file"];
/// What irlsp does itself, as `lit` does.
pub(crate) const BUILT_INS: [&str; 7] = ["cat", "echo", "count", "diff", "cmp", "rm", "mkdir"];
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

/// Where a command's output or errors go.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Sink {
    Pipe,
    Nowhere,
    /// Errors that are kept for a message.
    Log,
    File {
        name: String,
        appends: bool,
    },
}

/// When a command runs, by the operator before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    Always,
    AfterSuccess,
    AfterFailure,
    /// With the one before, whose output it reads.
    Pipe,
}

/// Its words still have their substitutions of paths.
pub(crate) struct Command {
    pub(crate) link: Link,
    pub(crate) program: &'static str,
    pub(crate) arguments: Vec<String>,
    /// The file that it reads in place of the pipe.
    pub(crate) input: Option<String>,
    pub(crate) expected: Expected,
    pub(crate) output: Sink,
    pub(crate) errors: Sink,
}

/// A `RUN` line, after those that make the temporary files which it may read.
pub(crate) struct Plan {
    pub(crate) earlier: Vec<Vec<Command>>,
    pub(crate) own: Vec<Command>,
}

impl Plan {
    /// The error is what the line does that irlsp will not, as the rest of a sentence that starts with "this line".
    pub(crate) fn new(script: &Script, index: usize, features: &Features) -> Result<Self, String> {
        let line = &script.runs[index];
        let own = commands(line, features)?;
        let sharing = script.runs[..index]
            .iter()
            .filter(|other| mentions_temporary(&line.command) && mentions_temporary(&other.command));
        let earlier = sharing.map(|other| commands(other, features).map(without_checks));
        let earlier =
            earlier.collect::<Result<_, _>>().map_err(|why| format!("shares `%t` with an earlier one that {why}"))?;
        Ok(Self { earlier, own })
    }

    /// Makes it end with the text that its first FileCheck would read.
    pub(crate) fn stop_at_check(&mut self) {
        let Some(check) = self.own.iter().position(|command| command.program == "FileCheck") else { return };
        self.own.truncate(check + 1);
        let command = &mut self.own[check];
        let named = command.arguments.iter().zip(1..).find_map(|(word, next)| {
            let rest = word.trim_start_matches('-').strip_prefix("input-file")?;
            rest.strip_prefix('=').map(str::to_owned).or_else(|| command.arguments.get(next).cloned())
        });
        (command.program, command.arguments, command.expected) =
            ("cat", named.into_iter().collect(), Expected::Success);
        command.output = Sink::Pipe;
    }

    /// The last program of LLVM's that runs.
    pub(crate) fn last_tool(&self) -> Option<&'static str> {
        self.earlier
            .iter()
            .flatten()
            .chain(&self.own)
            .map(|command| command.program)
            .rfind(|program| !BUILT_INS.contains(program))
    }
}

/// That an earlier line's checks fail is for a run of that line to say.
fn without_checks(mut commands: Vec<Command>) -> Vec<Command> {
    commands.retain(|command| !matches!(command.program, "FileCheck" | "count" | "diff" | "cmp"));
    commands
}

fn commands(line: &RunLine, features: &Features) -> Result<Vec<Command>, String> {
    if line.is_unfinished {
        return Err("ends in `\\` with no `RUN` line to continue it".to_owned());
    }
    let link = |word: &Word| match word {
        Word::Operator("|") => Some(Link::Pipe),
        Word::Operator("&&") => Some(Link::AfterSuccess),
        Word::Operator("||") => Some(Link::AfterFailure),
        Word::Operator(";") => Some(Link::Always),
        _ => None,
    };
    let words = words(&with_branches_chosen(&line.command, features)?);
    let links = [Link::Always].into_iter().chain(words.iter().filter_map(link));
    // An `%if` may leave nothing.
    let parts = words
        .split(|word| link(word).is_some())
        .zip(links)
        .filter(|(words, link)| !words.is_empty() || *link != Link::Always);
    parts.map(|(words, link)| command(words, link)).collect()
}

fn command(mut words: &[Word], link: Link) -> Result<Command, String> {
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
    let program = PROGRAMS.into_iter().chain(BUILT_INS).find(|&known| known == name).ok_or(format!("runs `{name}`"))?;
    let mut command =
        Command { link, program, arguments: Vec::new(), input: None, expected, output: Sink::Pipe, errors: Sink::Log };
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
                command.errors = command.output.clone();
                rest
            }
            [Word::Operator(stream @ (">" | ">>" | "2>" | "2>>" | "&>")), Word::Text(file), rest @ ..]
                if is_disposable(file) =>
            {
                let sink = if file == NOWHERE {
                    Sink::Nowhere
                } else {
                    Sink::File { name: file.clone(), appends: stream.ends_with(">>") }
                };
                if !stream.starts_with('>') {
                    command.errors = sink.clone();
                }
                if !stream.starts_with('2') {
                    command.output = sink;
                }
                rest
            }
            [Word::Operator(operator), ..] if operator.contains('>') => return Err("writes a file".to_owned()),
            _ => return Err("needs a shell".to_owned()),
        };
    }
    check_arguments(&command).map(|()| command)
}

fn is_disposable(file: &str) -> bool {
    file == NOWHERE || is_temporary(file)
}

/// The word, if irlsp knows all its substitutions.
fn substituted(word: &str) -> Result<String, String> {
    let unescaped = word.replace("%%", "");
    match unescaped.split('%').skip(1).find(|rest| !is_known(rest)) {
        Some(rest) => Err(format!("needs `%{rest}`, which the test suite's configuration defines")),
        _ if word.starts_with('@') => Err(format!("takes its options from `{word}`")),
        _ => Ok(word.to_owned()),
    }
}

fn check_arguments(command: &Command) -> Result<(), String> {
    let (options, files): (Vec<&str>, Vec<&str>) =
        command.arguments.iter().map(String::as_str).partition(|word| word.starts_with('-') && *word != "-");
    let is_plain = match (command.program, &files[..]) {
        ("echo", _) if options.contains(&"-e") => false,
        // These only read, and their words may hold anything.
        ("FileCheck" | "echo", _) => true,
        ("cat", _) | ("count", [_]) | ("diff" | "cmp", [_, _]) => options.is_empty(),
        ("rm" | "mkdir", _) => files.iter().all(|file| is_temporary(file)),
        ("split-file", ["%s" | "%/s", folder]) => {
            is_temporary(folder) && options.iter().all(|option| option.ends_with("leading-lines"))
        }
        ("split-file" | "count" | "diff" | "cmp", _) => false,
        _ => return check_tool_arguments(command),
    };
    if is_plain { Ok(()) } else { Err(format!("runs `{}` with arguments that irlsp does not take", command.program)) }
}

fn check_tool_arguments(command: &Command) -> Result<(), String> {
    let is_path = |word: &str| word.contains(['/', '\\', '%']);
    let (mut words, mut reads_file, mut names_output) = (command.arguments.iter().peekable(), false, false);
    while let Some(word) = words.next() {
        // An option's value may be a word of its own.
        if WRITING_PASSES.iter().any(|pass| word.contains(pass)) {
            return Err(format!("may write a file, with `{word}`"));
        }
        let Some(option) = word.strip_prefix('-').map(|option| option.trim_start_matches('-')) else {
            if is_temporary(word) {
                continue;
            }
            if is_path(word) && (std::mem::replace(&mut reads_file, true) || !word.starts_with('%')) {
                return Err(format!("may write `{word}`"));
            }
            // What looks like the option that names the output may be another's value, so only the test's copy is safe.
            if is_path(word) && word != "%s" && word != "%/s" && command.program != "opt" {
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
            "o" if value
                .or_else(|| words.next().map(String::as_str))
                .is_some_and(|file| file == "-" || is_disposable(file)) => {}
            "o" => return Err("writes a file".to_owned()),
            _ if is_loader || has(&STARTING) => {
                return Err(format!("loads a plugin or starts a program, with `{word}`"));
            }
            _ if (name.ends_with("-output") || name.ends_with("-file")) && value.is_some_and(is_temporary) => {}
            "pass-remarks-output" if value.is_none() && words.next_if(|file| is_temporary(file)).is_some() => {}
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
