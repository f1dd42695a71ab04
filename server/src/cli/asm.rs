//! `irlsp asm`

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use ir_syntax::{TextEdit, print};
use optimizer::codegen::{self, Options};
use optimizer::target::Cpu;

use super::{Failure, Input, Outcome, complain, show_diagnostics};
use crate::config::{Backend, Llvm, Syntax};
use crate::host::files;
use crate::native::Choice;
use crate::symbols::find_function;

/// A gap in the back end is usually hit in many functions, and a few examples say as much as all.
const SHOWN_ERRORS: usize = 10;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Write only this function's code
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// What makes the code [default: builtin, unless the target needs llc]
    #[arg(long, value_enum)]
    backend: Option<Backend>,
    /// The target, in place of the file's own
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The processor to make code for, such as x86-64-v3, in place of each function's `target-cpu`
    #[arg(long, value_name = "NAME")]
    cpu: Option<Cpu>,
    /// How instructions are spelled
    #[arg(long, value_enum, default_value_t)]
    syntax: Syntax,
    /// Where to write the assembly [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Show the time that each stage of the back end took
    #[arg(long)]
    time_passes: bool,
    #[command(flatten)]
    llvm: Llvm,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let config = arguments.input.config(&arguments.llvm)?;
    let snapshot = arguments.input.load_valid(&config)?;
    let (module, only) = match &arguments.function {
        Some(name) => find_function(&snapshot, name).map(|(module, function)| (module, Some(function)))?,
        None => (super::only_module(&snapshot)?, None),
    };
    let compiled = module.functions().filter(|function| only.is_none_or(|only| only.name() == function.name()));
    if let Some(error) = compiled.filter_map(|function| module.missing_layout(function)).next() {
        show_diagnostics(&arguments.input.file, &snapshot, &[error]);
        return Err(Failure::Input);
    }
    let choice = Choice { backend: arguments.backend, target: arguments.target.clone(), syntax: None };
    match choice.backend_for_linking(module) {
        (Backend::Llc, _) if arguments.cpu.is_some() => {
            return Err("--cpu is for the built-in back end; for llc, give the functions a \"target-cpu\""
                .to_owned()
                .into());
        }
        (Backend::Llc, refusal) => {
            let text = match only {
                Some(function) => print::extract(module, function),
                None => TextEdit::apply(&snapshot.text(module.span()), module.span().start, &print::complete(module)),
            };
            let never = AtomicBool::new(false);
            let explain = |why: String| refusal.into_iter().chain([why]).collect::<Vec<_>>().join("; ");
            let llc = arguments.input.llvm(&config).tool("llc", module, &never).map_err(explain)?;
            let assembly = llc.compile(module, &text, arguments.target.as_deref(), arguments.syntax)?;
            complain(&format!("compiled by {}", llc.title()));
            return Ok(files::write_derived(&arguments.input.file, arguments.output.as_deref(), [&assembly[..]])?);
        }
        (_, Some(refusal)) => return Err(format!("{refusal}; --backend llc uses your LLVM instead").into()),
        _ => {}
    }
    let mut options = Options::from(codegen::Syntax::from(arguments.syntax));
    (options.target, options.cpu) = (arguments.target.as_deref(), arguments.cpu);
    let assembly = codegen::assemble(module, only, options).map_err(|errors| {
        let (shown, rest) = errors.split_at(errors.len().min(SHOWN_ERRORS));
        show_diagnostics(&arguments.input.file, &snapshot, shown);
        let more =
            if rest.is_empty() { String::new() } else { format!(" ({} more such errors are not shown)", rest.len()) };
        Failure::Trouble(format!("no assembly was written{more}; --backend llc uses your LLVM instead"))
    })?;
    if arguments.time_passes {
        super::opt::show_times(&assembly.times);
    }
    Ok(files::write_derived(&arguments.input.file, arguments.output.as_deref(), [assembly.text.as_bytes()])?)
}
