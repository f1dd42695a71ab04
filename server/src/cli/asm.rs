//! `irlsp asm`

use std::path::PathBuf;

use optimizer::x86;

use super::{Failure, Outcome, load_valid, show_diagnostics};
use crate::host::files;
use crate::native::{Backend, Syntax};
use crate::symbols::find_function;

/// A gap in the back end is usually hit in many functions, and a few examples say as much as all.
const SHOWN_ERRORS: usize = 10;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// Write only this function's code
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    #[arg(long, value_enum, default_value_t)]
    syntax: Syntax,
    /// Where to write the assembly [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Show the time that each stage of the back end took
    #[arg(long)]
    time_passes: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let Backend::Builtin = arguments.backend;
    let snapshot = load_valid(&arguments.file)?;
    let (module, only) = match &arguments.function {
        Some(name) => find_function(&snapshot, name).map(|(module, function)| (module, Some(function)))?,
        None => (super::only_module(&snapshot)?, None),
    };
    let assembly = x86::assemble(module, only, arguments.syntax.into()).map_err(|errors| {
        let (shown, rest) = errors.split_at(errors.len().min(SHOWN_ERRORS));
        show_diagnostics(&arguments.file, &snapshot, shown);
        let more =
            if rest.is_empty() { String::new() } else { format!(" ({} more such errors are not shown)", rest.len()) };
        Failure::Trouble(format!("no assembly was written{more}"))
    })?;
    if arguments.time_passes {
        super::opt::show_times(&assembly.times);
    }
    Ok(files::write(arguments.output.as_deref(), [assembly.text.as_bytes()])?)
}
