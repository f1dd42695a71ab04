//! `irlsp asm`

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ir_syntax::ir::Function;
use ir_syntax::{Located, Module, Snapshot, TextEdit, print};
use optimizer::codegen::{self, Options};
use optimizer::target::Cpu;

use super::{Failure, Input, Outcome, complain, show_diagnostics};
use crate::config::{Backend, Config, Llvm, Syntax};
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
    /// What makes the code [default: builtin; llc for a --target that it lacks, and for what it lacks on AArch64]
    #[arg(long, value_enum)]
    backend: Option<Backend>,
    /// The target, in place of the file's own
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The processor to make code for, such as x86-64-v3, in place of each function's `target-cpu`
    #[arg(long, value_name = "NAME")]
    cpu: Option<Cpu>,
    /// How x86 instructions are spelled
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
    // The process is about to end, which frees it much faster.
    let snapshot = ManuallyDrop::new(arguments.input.load_valid(&config)?);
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
    let compilation = Compilation { arguments, config: &config, snapshot: &snapshot, module, only };
    match choice.backend_for_linking(module) {
        (Backend::Llc, _) if arguments.cpu.is_some() => {
            Err("--cpu is for the built-in back end; for llc, give the functions a \"target-cpu\"".to_owned().into())
        }
        (Backend::Llc, refusal) => compilation.by_llc(refusal),
        (_, Some(refusal)) => Err(format!("{refusal}; --backend llc uses your LLVM instead").into()),
        _ => compilation.built_in(choice.falls_back_for_linking(module) && arguments.cpu.is_none()),
    }
}

struct Compilation<'a> {
    arguments: &'a Arguments,
    config: &'a Config,
    snapshot: &'a Snapshot,
    module: &'a Module,
    only: Option<Located<'a, Arc<Function>>>,
}

impl Compilation<'_> {
    fn built_in(&self, may_fall_back: bool) -> Outcome {
        let Self { arguments, module, .. } = *self;
        let mut options = Options::from(codegen::Syntax::from(arguments.syntax));
        (options.target, options.cpu) = (arguments.target.as_deref(), arguments.cpu);
        let errors = match codegen::assemble(module, self.only, options) {
            Ok(assembly) => {
                if arguments.time_passes {
                    super::opt::show_times(&assembly.times);
                }
                return self.write(assembly.parts.iter().map(String::as_bytes));
            }
            Err(errors) => errors,
        };
        let has_llc = || arguments.input.llvm(self.config).tool("llc", module, &AtomicBool::new(false)).is_ok();
        if may_fall_back && has_llc() {
            complain(&errors[0].message);
            return self.by_llc(None);
        }
        let (shown, rest) = errors.split_at(errors.len().min(SHOWN_ERRORS));
        show_diagnostics(&arguments.input.file, self.snapshot, shown);
        let more =
            if rest.is_empty() { String::new() } else { format!(" ({} more such errors are not shown)", rest.len()) };
        let remedy = if may_fall_back { "no llc was found to do it" } else { "--backend llc uses your LLVM" };
        Err(Failure::Trouble(format!("no assembly was written{more}; {remedy} instead")))
    }

    /// `refusal` is why the built-in back end is not used, unless it was never wanted.
    fn by_llc(&self, refusal: Option<String>) -> Outcome {
        let Self { arguments, module, .. } = *self;
        let text = match self.only {
            Some(function) => print::extract(module, function),
            None => TextEdit::apply(&self.snapshot.text(module.span()), module.span().start, &print::complete(module)),
        };
        let never = AtomicBool::new(false);
        let explain = |why: String| refusal.into_iter().chain([why]).collect::<Vec<_>>().join("; ");
        let llc = arguments.input.llvm(self.config).tool("llc", module, &never).map_err(explain)?;
        let assembly = llc.compile(module, &text, arguments.target.as_deref(), arguments.syntax)?;
        complain(&format!("compiled by {}", llc.title()));
        self.write([&assembly[..]])
    }

    fn write<'t>(&self, assembly: impl IntoIterator<Item = &'t [u8]>) -> Outcome {
        Ok(files::write_derived(&self.arguments.input.file, self.arguments.output.as_deref(), assembly)?)
    }
}
