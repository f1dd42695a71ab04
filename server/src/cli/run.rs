//! `irlsp run`

use std::ffi::OsString;
use std::path::PathBuf;

use ir_syntax::Snapshot;
use optimizer::run::{Ending, Limits, Settings};

use super::stop::{Format, Stop};
use super::{Failure, Input, Outcome, complain, llvm_versions, say};
use crate::config::Llvm;
use crate::host::files;
use crate::host::world::World;
use crate::symbols::{bare_name, find_function};

const UNDEFINED: u8 = 120;
const CANNOT_GO_ON: u8 = 121;
/// A shell reports a signal as its number plus this.
const KILLED: u8 = 128;

#[derive(clap::Args)]
#[command(after_help = "Exit status: the program's own, 120 for undefined behaviour, 121 if irlsp could not go on.")]
pub(super) struct Arguments {
    /// The files, which are linked. `-` is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Call this function in place of `@main`, and print its result
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// How to report a stop
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Let the program read and write the files in this folder
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The most memory that the program may hold
    #[arg(long, value_name = "MIB", default_value_t = (Limits::default().memory >> 20) as u32)]
    max_memory: u32,
    /// The most calls that have not returned
    #[arg(long, value_name = "N", default_value_t = Limits::default().depth)]
    max_depth: usize,
    /// The most jumps and calls [default: no limit]
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// The version of LLVM that must accept the files
    #[arg(long, value_name = "N", value_parser = llvm_versions())]
    llvm_version: Option<u8>,
    /// The arguments of the program or the function
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let status = status(arguments).unwrap_or_else(|failure| {
        if let Failure::Trouble(message) = failure {
            complain(&message);
        }
        CANNOT_GO_ON
    });
    Err(Failure::Status(status))
}

fn status(arguments: &Arguments) -> Result<u8, Failure> {
    let load = |file: &PathBuf| {
        let input = Input { file: file.clone(), fragment: false, llvm_version: arguments.llvm_version };
        input.load_valid(&input.config(&Llvm::default())?)
    };
    let snapshots: Vec<Snapshot> = arguments.files.iter().map(load).collect::<Result<_, _>>()?;
    let labels: Vec<String> = arguments.files.iter().map(|file| files::label(file)).collect();
    let only = |(snapshot, label)| match Snapshot::modules(snapshot) {
        [only] => Ok(only),
        parts => Err(format!("{label} has {} modules: split it first", parts.len())),
    };
    let modules: Vec<_> = snapshots.iter().zip(&labels).map(only).collect::<Result<_, _>>()?;

    let mut settings = Settings::default();
    settings.function = arguments.function.as_deref().map(|name| function_name(&snapshots, name)).transpose()?;
    let program = arguments.function.is_none().then(|| labels[0].clone().into_bytes());
    settings.arguments =
        program.into_iter().chain(arguments.arguments.iter().map(|it| it.as_encoded_bytes().to_vec())).collect();
    settings.limits.memory = u64::from(arguments.max_memory) << 20;
    (settings.limits.depth, settings.limits.steps) = (arguments.max_depth, arguments.max_steps);

    let mut world = World::new(arguments.folder.as_deref())?;
    let ending = optimizer::run::run(&modules, &settings, &mut world);
    let (status, code, report) = match ending {
        Ending::Exited(status) => (status as u8, None, None),
        Ending::Returned(value) if value.is_empty() => (0, None, None),
        Ending::Returned(value) => files::write(None, [value.as_bytes(), b"\n"]).map(|()| (0, None, None))?,
        Ending::Killed(signal, report) => (KILLED + signal, None, Some(report)),
        Ending::Undefined(kind, report) => (UNDEFINED, Some(kind.code()), Some(report)),
        Ending::Refused(report) => (CANNOT_GO_ON, None, Some(report)),
        _ => (CANNOT_GO_ON, None, None),
    };
    if let Some(report) = &report {
        say(&Stop::new(&labels, &snapshots, code, report).render(arguments.format));
    }
    if let Some(path) = world.denied {
        complain(&format!("the program was denied `{path}`: it can use only relative paths inside a `--folder`"));
    }
    Ok(status)
}

fn function_name(snapshots: &[Snapshot], wanted: &str) -> Result<Vec<u8>, String> {
    let found = snapshots
        .iter()
        .map(|snapshot| find_function(snapshot, wanted))
        .reduce(|first, next| first.or_else(|why| next.or(Err(why))));
    let (module, function) = found.expect("there is a file")?;
    Ok(bare_name(module, function.name()).into_bytes())
}
