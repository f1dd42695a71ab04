//! `irlsp run`

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use ir_syntax::Snapshot;
use optimizer::run::{Channel, Detail, Ending, Limits, Settings};

use super::stop::{self, Format};
use super::{Failure, Input, Outcome, complain, llvm_versions, say};
use crate::config::Llvm;
use crate::host::files;
use crate::host::world::World;
use crate::ide::profile::Profile;
use crate::ide::running::linkable;
use crate::ide::stop::{Account, CANNOT_GO_ON};
use crate::symbols::function_in_any;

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
    /// The most steps, of which each call and each turn of a loop takes one or a few [default: no limit]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Write how often each block and edge ran, for `irlsp opt --profile` or an editor
    #[arg(long, value_name = "OUT")]
    profile: Option<PathBuf>,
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
    let modules = linkable(&snapshots, &labels)?;

    let mut settings = Settings::default();
    settings.function = arguments.function.as_deref().map(|name| function_in_any(&snapshots, name)).transpose()?;
    let program = arguments.function.is_none().then(|| labels[0].clone().into_bytes());
    settings.arguments =
        program.into_iter().chain(arguments.arguments.iter().map(|it| it.as_encoded_bytes().to_vec())).collect();
    settings.limits.memory = u64::from(arguments.max_memory) << 20;
    (settings.limits.depth, settings.limits.steps) = (arguments.max_depth, arguments.steps);

    let print = |channel, bytes: &[u8]| match channel {
        Channel::Output => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Channel::Error => io::stderr().write_all(bytes),
    };
    if let Some(path) = &arguments.profile {
        check_profile_path(path)?;
    }
    let mut world = World::new(arguments.folder.as_deref(), io::stdin().lock(), print)?;
    let (ending, records) = match arguments.profile {
        Some(_) => optimizer::run::trace(&modules, &settings, &mut world, Detail::Counts),
        None => (optimizer::run::run(&modules, &settings, &mut world), Vec::new()),
    };
    let account = Account::new(&ending, &modules);
    match ending {
        Ending::Returned(value) if !value.is_empty() => files::write(None, [value.as_bytes(), b"\n"])?,
        _ if account.is_fault() => say(&stop::render(&account, &labels, &snapshots, arguments.format)),
        _ => {}
    }
    world.denial().inspect(|denial| complain(denial));
    if let Some(path) = arguments.profile.as_ref().filter(|_| !records.is_empty()) {
        files::write(Some(path), [Profile::new(&records, &modules, &labels).to_json().as_bytes()])?;
    }
    Ok(account.status)
}

/// In `--profile a.ll b.ll` the name has been forgotten, and a program would be lost.
fn check_profile_path(path: &std::path::Path) -> Result<(), String> {
    match path.extension() {
        Some(extension) if extension == "ll" => Err(format!("`--profile` would write over {}", path.display())),
        _ => Ok(()),
    }
}
