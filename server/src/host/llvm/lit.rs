//! Runs the pipe of a `RUN` line, one command after another, on a copy of the test.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use ir_syntax::Module;

use super::{Toolchain, process};
use crate::ide::lit::plan::{Command, Expected};

/// A test's text, and where it is saved, if anywhere.
pub(crate) struct Subject<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) path: Option<&'a Path>,
    pub(crate) module: &'a Module,
}

/// How a pipe ended.
pub(crate) struct Ending {
    /// The first command that did not do as the line expects, and what it did.
    pub(crate) failure: Option<String>,
    /// Of the last command that ran.
    pub(crate) output: Vec<u8>,
    pub(crate) errors: String,
    /// The tools that ran, each with its version.
    pub(crate) tools: Vec<String>,
    /// What the tools call the test.
    pub(crate) path: String,
}

impl Toolchain<'_> {
    /// The error is a sentence for the user.
    pub(crate) fn run_pipe(
        &self,
        commands: &[Command],
        test: &Subject<'_>,
        cancelled: &AtomicBool,
    ) -> Result<Ending, String> {
        let folder = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let copy = folder.path().join(test.path.and_then(Path::file_name).unwrap_or("test.ll".as_ref()));
        crate::host::files::write(Some(&copy), [test.text])?;
        let (path, home) = (copy.display().to_string(), test.path.and_then(Path::parent).unwrap_or(folder.path()));
        let substitute = |word: &String| substitute(word, &path, &home.display().to_string());
        let mut ending =
            Ending { failure: None, output: Vec::new(), errors: String::new(), tools: Vec::new(), path: path.clone() };
        for command in commands {
            let tool = self.tool(command.program, test.module, cancelled)?;
            ending.tools.push(tool.title());
            if let Some(file) = command.input.as_ref().map(substitute) {
                ending.output = std::fs::read(&file).map_err(|error| format!("cannot read {file}: {error}"))?;
            }
            let arguments: Vec<String> = command.arguments.iter().map(substitute).collect();
            let merges = command.pipes_output && command.pipes_errors;
            let finished =
                process::capture(&tool.program.path, &arguments, &ending.output, merges, tool.limit, cancelled)
                    .map_err(|why| format!("{} {why}", tool.title()))?;
            ending.errors =
                String::from_utf8_lossy(if merges { &finished.output } else { &finished.errors }).into_owned();
            ending.output = match (command.pipes_output, command.pipes_errors) {
                (true, _) => finished.output,
                (_, true) => finished.errors,
                _ => Vec::new(),
            };
            let ended = match finished.status.code() {
                Some(0) => Expected::Success,
                // Windows reports a crash as a negative status.
                Some(1..) => Expected::Failure,
                _ => Expected::Crash,
            };
            if ended != command.expected {
                let wish = match command.expected {
                    Expected::Success => "",
                    Expected::Failure => ", where `not` expects an error",
                    Expected::Crash => ", where `not --crash` expects a crash",
                };
                ending.failure = Some(match ended {
                    Expected::Success => format!("{} succeeded{wish}", tool.title()),
                    _ => format!(
                        "{} failed ({}){wish}: {}",
                        tool.title(),
                        finished.status,
                        process::message(ending.errors.as_bytes())
                    ),
                });
                break;
            }
        }
        Ok(ending)
    }
}

fn substitute(word: &str, test: &str, folder: &str) -> String {
    let expand = |part: &str| {
        let mut pieces = part.split('%');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| match piece.split_at_checked(1) {
            Some(("s", rest)) => text + test + rest,
            Some(("S" | "p", rest)) => text + folder + rest,
            _ => text + "%" + piece,
        })
    };
    word.split("%%").map(expand).collect::<Vec<_>>().join("%")
}
