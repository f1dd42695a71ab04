//! Runs the commands of a `RUN` line, one after another, on a copy of the test.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use ir_syntax::Module;

use super::{Toolchain, built_ins, process};
use crate::ide::lit::Test;
use crate::ide::lit::conditions::Features;
use crate::ide::lit::output::{self, Complaint};
use crate::ide::lit::plan::{BUILT_INS, Command, Expected, Link, Plan, Sink};
use crate::ide::lit::substitutions::Paths;

/// A test's text, and where it is saved, if anywhere.
pub(crate) struct Subject<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) path: Option<&'a Path>,
    pub(crate) module: &'a Module,
}

/// How a line ended.
#[derive(Default)]
pub(crate) struct Ending {
    pub(crate) failure: Option<Failure>,
    /// Of the last command that ran.
    pub(crate) output: Vec<u8>,
    /// Of the last tool that ran.
    pub(crate) errors: String,
    /// The tools that ran, each with its version.
    pub(crate) tools: Vec<String>,
    /// What the tools call the test.
    pub(crate) path: String,
}

impl Ending {
    /// FileCheck's, if that is what failed.
    pub(crate) fn complaints(&self) -> Vec<Complaint> {
        match &self.failure {
            Some(failure) if failure.program == "FileCheck" => output::complaints(&self.errors, &self.path),
            _ => Vec::new(),
        }
    }
}

/// The command that did not do as the line expects.
pub(crate) struct Failure {
    pub(crate) program: &'static str,
    pub(crate) message: String,
}

struct Runner<'a> {
    llvm: &'a Toolchain<'a>,
    module: &'a Module,
    paths: Paths<'a>,
    cancelled: &'a AtomicBool,
    ending: Ending,
}

impl Toolchain<'_> {
    pub(crate) fn features(&self, module: &Module, cancelled: &AtomicBool) -> Features {
        let version = self.tool("llc", module, cancelled).and_then(|llc| llc.run(&["--version"], b""));
        Features::new(&String::from_utf8_lossy(&version.unwrap_or_default()))
    }

    /// Most tests ask for none, and starting `llc` takes as long as running one.
    pub(crate) fn features_for(&self, test: &Test, module: &Module, cancelled: &AtomicBool) -> Features {
        if test.script.asks_for_features() { self.features(module, cancelled) } else { Features::default() }
    }

    /// The error is a sentence for the user.
    pub(crate) fn run_line(&self, plan: &Plan, test: &Subject<'_>, cancelled: &AtomicBool) -> Result<Ending, String> {
        if plan.earlier.iter().flatten().chain(&plan.own).any(|command| command.program == "split-file")
            && has_part_outside(test.text)
        {
            return Err(
                "a part of this test has a name that leads out of its folder, so irlsp leaves it to `lit`".to_owned()
            );
        }
        let trouble = |error: io::Error| format!("cannot make the test's temporary files: {error}");
        let folder = tempfile::tempdir().map_err(trouble)?;
        let name = test.path.and_then(Path::file_name).unwrap_or("test.ll".as_ref());
        let (copy, output) = (folder.path().join(name), folder.path().join("Output"));
        fs::write(&copy, test.text).and_then(|()| fs::create_dir(&output)).map_err(trouble)?;
        let temporary = output.join(name).with_added_extension("tmp");
        let paths = Paths {
            test: &copy,
            home: test.path.and_then(Path::parent).unwrap_or(folder.path()),
            temporary: &temporary,
        };
        let ending = Ending { path: copy.display().to_string(), ..Ending::default() };
        let mut runner = Runner { llvm: self, module: test.module, paths, cancelled, ending };
        for commands in &plan.earlier {
            runner.line(commands)?;
            if let Some(failure) = &mut runner.ending.failure {
                failure.message.insert_str(0, "an earlier line, which shares `%t`, fails: ");
                return Ok(runner.ending);
            }
        }
        runner.line(&plan.own).map(|()| runner.ending)
    }
}

/// `split-file` writes each part where its name says.
fn has_part_outside(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let mut names = text
        .lines()
        .filter_map(|line| line.split_once("--- ").filter(|(lead, _)| lead.len() <= 2))
        .map(|(_, name)| name.trim());
    names.any(|name| name.contains("..") || name.contains(':') || name.starts_with(['/', '\\']))
}

impl Runner<'_> {
    /// A pipe fails if any of its commands does.
    fn line(&mut self, commands: &[Command]) -> Result<(), String> {
        let mut is_skipped = false;
        for command in commands {
            let has_failed = self.ending.failure.is_some();
            is_skipped = match command.link {
                Link::Always => false,
                Link::AfterSuccess => has_failed,
                Link::AfterFailure => !has_failed,
                Link::Pipe => is_skipped || has_failed,
            };
            if !is_skipped {
                self.ending.failure =
                    self.command(command)?.map(|message| Failure { program: command.program, message });
            }
        }
        Ok(())
    }

    /// What went otherwise than the line expects, if anything.
    fn command(&mut self, command: &Command) -> Result<Option<String>, String> {
        let mut input = std::mem::take(&mut self.ending.output);
        match command.input.as_ref().map(|file| self.paths.substitute(file)) {
            Some(file) => match built_ins::read(&file) {
                Ok(text) => input = text,
                Err(why) => return Ok(Some(why)),
            },
            None if command.link != Link::Pipe => input.clear(),
            None => {}
        }
        let arguments: Vec<String> = command.arguments.iter().map(|word| self.paths.substitute(word)).collect();
        let (title, ended, how, [output, errors]) = if BUILT_INS.contains(&command.program) {
            match built_ins::run(command.program, &arguments, input) {
                Ok(output) => (command.program.to_owned(), Expected::Success, String::new(), [output, Vec::new()]),
                Err(why) => {
                    (command.program.to_owned(), Expected::Failure, format!(": {why}"), [Vec::new(), why.into_bytes()])
                }
            }
        } else {
            let (tool, merges) =
                (self.llvm.tool(command.program, self.module, self.cancelled)?, command.output == command.errors);
            if tool.program.name != command.program {
                return Err(format!(
                    "this line needs LLVM's `{}`, and only {} is installed",
                    command.program,
                    tool.title()
                ));
            }
            let finished = process::capture(&tool.program.path, &arguments, &input, merges, tool.limit, self.cancelled)
                .map_err(|why| format!("{} {why}", tool.title()))?;
            let said = if merges { &finished.output } else { &finished.errors };
            self.ending.errors = String::from_utf8_lossy(said).into_owned();
            self.ending.tools.extend(Some(tool.title()).filter(|title| !self.ending.tools.contains(title)));
            let ended = match finished.status.code() {
                Some(0) => Expected::Success,
                // Windows reports a crash as a negative status.
                Some(1..) => Expected::Failure,
                _ => Expected::Crash,
            };
            (
                tool.title(),
                ended,
                format!(" ({}): {}", finished.status, process::message(said)),
                [finished.output, finished.errors],
            )
        };
        self.deliver(&command.output, output)?;
        if command.errors != command.output {
            self.deliver(&command.errors, errors)?;
        }
        let wish = match command.expected {
            Expected::Success => "",
            Expected::Failure => "`not` expects an error, but ",
            Expected::Crash => "`not --crash` expects a crash, but ",
        };
        let outcome = if ended == Expected::Success { "succeeded".to_owned() } else { format!("failed{how}") };
        Ok((ended != command.expected).then(|| format!("{wish}{title} {outcome}")))
    }

    fn deliver(&mut self, sink: &Sink, text: Vec<u8>) -> Result<(), String> {
        match sink {
            Sink::Pipe => self.ending.output = text,
            Sink::Nowhere | Sink::Log => {}
            Sink::File { name, appends } => {
                let file = fs::OpenOptions::new()
                    .create(true)
                    .write(true)
                    .append(*appends)
                    .truncate(!appends)
                    .open(self.paths.substitute(name));
                file.and_then(|mut file| file.write_all(&text))
                    .map_err(|error| format!("cannot write {name}: {error}"))?;
            }
        }
        Ok(())
    }
}
