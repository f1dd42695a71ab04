//! The command line: one command a file.

mod asm;
mod bisect;
mod check;
mod diff;
mod explain;
mod fmt;
mod formats;
mod function;
mod manual;
mod opt;
mod passes;
mod prove;
mod prove_each;
mod reduce;
mod remarks;
mod report;
mod run;
mod stop;
mod test;
mod update_checks;
mod verdicts;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use ir_syntax::dialect::Versions;
use ir_syntax::{Diagnostic, Options, Reading, Snapshot};

use self::report::{Format, Report};
use crate::config::{Config, Llvm};
use crate::host::llvm::Toolchain;
use crate::host::{files, memory, signals, threads};
use crate::ide::profile::Profile;

const EXIT_STATUS: &str = "0 fine, 1 the input has errors, 2 the command could not do its job.";

/// A language server, checker, interpreter, debugger, prover, optimizer and native back end for textual LLVM IR.
///
/// With no command, irlsp is a language server on standard input and output.
#[derive(Parser)]
#[command(name = "irlsp", version, args_conflicts_with_subcommands = true)]
#[command(after_help = format!("Exit status: {EXIT_STATUS}"))]
struct Arguments {
    /// Run the language server (the default)
    #[arg(long)]
    stdio: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Report every error in files and folders
    #[command(long_flag = "check")]
    Check(check::Arguments),
    /// Run passes, keeping comments and names
    Opt(opt::Arguments),
    /// Run a program, and stop at undefined behaviour
    Run(run::Arguments),
    /// Be a debug adapter, on standard input and output
    Dap,
    /// Prove that `@tgt` refines `@src`, or that one file's functions refine another's
    Prove(prove::Arguments),
    /// Compare two modules, whatever their names, numbers and order of blocks
    Diff(diff::Arguments),
    /// Find the change between a good file and a bad one that makes a symptom
    Bisect(bisect::Arguments),
    /// Shrink a file for as long as it shows a symptom
    Reduce(reduce::Arguments),
    /// Compile to assembly
    Asm(asm::Arguments),
    /// Write one function, and all that it needs, as a module of its own
    Extract(function::Arguments),
    /// Write a function's control-flow graph for Graphviz
    Cfg(function::GraphArguments),
    /// Give files LLVM's spacing, keeping comments
    Fmt(fmt::Arguments),
    /// Run the RUN lines of tests, with your LLVM
    Test(test::Arguments),
    /// Write a test's CHECK lines from what its RUN lines print
    UpdateChecks(update_checks::Arguments),
    /// Explain a diagnostic's code, with an example
    Explain(explain::Arguments),
    /// List each pass, and draw each pipeline as a tree
    Passes,
    /// Write a shell's completion script
    Completions(manual::Arguments),
    /// Write the manual page
    Man,
}

/// Why a command did not succeed.
enum Failure {
    /// The input has errors, which have been printed.
    Input,
    /// The command could not do its job.
    Trouble(String),
    /// Likewise, and why has been printed.
    Explained,
    /// All has been said, and this is to be the exit status.
    Status(u8),
}

impl Failure {
    /// For a command whose status 1 is an answer.
    fn into_trouble(self) -> Self {
        if let Self::Input = self { Self::Explained } else { self }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Trouble(message)
    }
}

type Outcome = Result<(), Failure>;

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    signals::survive_size_limit();
    let outcome = match Arguments::try_parse_from(check_first(std::env::args_os().collect())) {
        Ok(arguments) => threads::start(|| run(arguments.command)).unwrap_or_else(|why| Err(why.into())),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => files::printed(help.print()).map_err(Failure::from),
    };
    memory::leave_to_the_system();
    ExitCode::from(match outcome {
        Ok(()) => 0,
        Err(Failure::Input) => 1,
        Err(Failure::Explained) => 2,
        Err(Failure::Status(status)) => status,
        Err(Failure::Trouble(message)) => {
            complain(&message);
            2
        }
    })
}

fn run(command: Option<Command>) -> Outcome {
    match command {
        None => match crate::lsp::serve() {
            Ok(true) => Ok(()),
            // The protocol asks for status 1 when the client leaves without a shutdown.
            Ok(false) => Err(Failure::Input),
            Err(error) => Err(format!("cannot start the server: {error}").into()),
        },
        Some(Command::Extract(arguments)) => function::extract(&arguments),
        Some(Command::Cfg(arguments)) => function::cfg(&arguments),
        Some(Command::Fmt(arguments)) => fmt::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Opt(arguments)) => opt::run(&arguments),
        Some(Command::Run(arguments)) => run::run(&arguments),
        Some(Command::Dap) => crate::dap::serve().map_err(|error| format!("cannot reach the editor: {error}").into()),
        Some(Command::Prove(arguments)) => prove::run(&arguments),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Bisect(arguments)) => bisect::run(&arguments),
        Some(Command::Reduce(arguments)) => reduce::run(&arguments),
        Some(Command::Asm(arguments)) => asm::run(&arguments),
        Some(Command::Test(arguments)) => test::run(&arguments),
        Some(Command::UpdateChecks(arguments)) => update_checks::run(&arguments),
        Some(Command::Explain(arguments)) => explain::run(&arguments),
        Some(Command::Passes) => passes::run(),
        Some(Command::Completions(arguments)) => manual::completions(&arguments),
        Some(Command::Man) => manual::page(),
    }
}

/// `--check` looks like any other flag, so people put it anywhere: `irlsp --format short --check .`
fn check_first(mut words: Vec<OsString>) -> Vec<OsString> {
    let starts_with_flag = words.get(1).is_some_and(|word| word.as_encoded_bytes().starts_with(b"--"));
    if let Some(at) = words.iter().position(|word| word == "--check").filter(|&at| starts_with_flag && at > 0) {
        words[1..=at].rotate_right(1);
    }
    words
}

/// Tells the user something on standard error. If that is closed, there is nobody to tell.
fn say(line: &str) {
    use std::io::Write;
    _ = writeln!(anstream::stderr(), "{line}");
}

fn complain(message: &str) {
    say(&format!("irlsp: {message}"));
}

/// What the nearest `irlsp.toml` says. On the command line a wrong setting is an error, since a check that ignored it
/// could pass wrongly.
fn config_for(path: &Path) -> Result<Config, String> {
    let (config, problems) = crate::host::settings::for_file(path);
    if problems.is_empty() { Ok(config) } else { Err(problems.join("\nirlsp: ")) }
}

/// The file that a command works on.
#[derive(clap::Args)]
struct Input {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// Read it as part of a larger module, and infer what it does not declare
    #[arg(long)]
    fragment: bool,
    /// The version of LLVM that must accept the file, and whose programs are run
    #[arg(long, value_name = "N", value_parser = llvm_versions())]
    llvm_version: Option<u8>,
}

fn llvm_versions() -> clap::builder::RangedI64ValueParser<u8> {
    clap::value_parser!(u8).range(i64::from(Versions::ALL.first)..=i64::from(Versions::ALL.last))
}

fn read(path: &Path, mut options: Options) -> Result<Snapshot, String> {
    options.short_lived = true;
    Ok(Snapshot::parse(files::read_ir(path)?, options))
}

impl Input {
    /// The settings for it, with the flags over them.
    fn config(&self, llvm: &Llvm) -> Result<Config, String> {
        let config = config_for(&self.file)?;
        Ok(Config { llvm_version: self.llvm_version.or(config.llvm_version), llvm: llvm.clone(), ..config })
    }

    fn llvm<'a>(&self, config: &'a Config) -> Toolchain<'a> {
        Toolchain::new(config, Some(&*self.file).filter(|file| !files::is_standard_stream(file)))
    }

    /// Reads it. If it has errors, prints them.
    fn load_valid(&self, config: &Config) -> Result<Snapshot, Failure> {
        let mut options = Options::default();
        options.llvm_version = config.llvm_version;
        options.reading = if self.fragment { Reading::Fragment } else { Reading::Strict };
        let snapshot = read(&self.file, options)?;
        let errors: Vec<Diagnostic> = snapshot.diagnostics().into_iter().filter(Diagnostic::is_error).collect();
        if errors.is_empty() {
            return Ok(snapshot);
        }
        show_diagnostics(&self.file, &snapshot, &errors);
        if errors.len() > 1 && errors.iter().all(|error| error.code.is_undefined_top_level()) {
            complain("if this was cut from a larger module, --fragment infers what is missing");
        }
        Err(Failure::Input)
    }
}

/// The one module that a command for a whole module works on.
fn only_module(snapshot: &Snapshot) -> Result<&ir_syntax::Module, String> {
    match snapshot.modules() {
        [only] => Ok(only),
        parts => {
            Err(format!("this file has {} modules: choose a function with --function, or split it first", parts.len()))
        }
    }
}

fn read_profile(path: &Path) -> Result<Profile, String> {
    Profile::from_json(&files::read(path)?).map_err(|why| format!("{}: {why}", files::label(path)))
}

/// Text from a user's file, with nothing in it that a terminal would obey.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

fn show_diagnostics(path: &Path, snapshot: &Snapshot, diagnostics: &[Diagnostic]) {
    say(Report::render(Format::Human, &files::label(path), snapshot, diagnostics).text.trim_end());
}
