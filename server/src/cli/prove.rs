//! `irlsp prove`

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::ir::Global;
use ir_syntax::{Module, Snapshot};
use optimizer::prove::{Definition, Settings, Verdict};
use rayon::prelude::*;

use super::verdicts::{self, File, Format};
use super::{Failure, Input, Outcome, complain, llvm_versions, only_module, printable};
use crate::config::{Config, Llvm, Solver};
use crate::host::{files, solver};
use crate::ide::proofs::{Pair, definitions, namesake, partner};
use crate::symbols::{bare_name, find_function};

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if all is proved, 1 if anything is refuted, and else 2.")]
pub(super) struct Arguments {
    /// A file with `@src` and `@tgt`, or the first of two. `-` is standard input
    file: PathBuf,
    /// The file after a change: each function is held against the one of its name
    after: Option<PathBuf>,
    /// Prove only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// How to write the verdicts
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    effort: Effort,
    /// Read the files as parts of larger modules, and infer what they do not declare
    #[arg(long)]
    fragment: bool,
    /// The version of LLVM that must accept the files
    #[arg(long, value_name = "N", value_parser = llvm_versions())]
    llvm_version: Option<u8>,
}

/// How hard the prover tries. The defaults are the settings under `prove`.
#[derive(clap::Args)]
pub(super) struct Effort {
    /// The seconds that one function's proof may take [default: 10]
    #[arg(id = "proof-timeout", long = "timeout", value_name = "S", value_parser = seconds)]
    timeout: Option<Duration>,
    /// How often each loop may go round in a proof [default: 8]
    #[arg(long, value_name = "N")]
    unroll: Option<u32>,
    /// The SMT solver to ask [default: built-in]
    #[arg(long, value_enum, value_name = "NAME")]
    solver: Option<Solver>,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "it must be a number of seconds above 0".to_owned())
}

impl Effort {
    /// In parallel, and in their order.
    pub(super) fn prove(&self, config: &Config, pairs: &[Pair<'_>]) -> Result<Vec<Verdict>, String> {
        let never = AtomicBool::new(false);
        let solver = solver::find(self.solver.unwrap_or(config.prove.solver), &never)?;
        let mut settings = Settings::default();
        settings.timeout = self.timeout.unwrap_or(config.prove.time_limit());
        settings.unroll = self.unroll.unwrap_or(config.prove.unroll);
        settings.solver = solver.as_ref().map(|solver| solver as _);
        Ok(pairs.par_iter().with_max_len(1).map(|pair| pair.prove(&settings)).collect())
    }
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let paths: Vec<&PathBuf> = [&arguments.file].into_iter().chain(&arguments.after).collect();
    if paths.len() > 1 && paths.iter().all(|path| files::is_standard_stream(path)) {
        return Err("only one of the files can be standard input".to_owned().into());
    }
    let input = |file: &PathBuf| Input {
        file: file.clone(),
        fragment: arguments.fragment,
        llvm_version: arguments.llvm_version,
    };
    let config = input(&arguments.file).config(&Llvm::default())?;
    let load = |&path| input(path).load_valid(&config).map_err(Failure::into_trouble);
    let snapshots: Vec<Snapshot> = paths.iter().map(load).collect::<Result<_, _>>()?;
    let pairs = match &snapshots[..] {
        [before, after] => namesakes(before, after, arguments.function.as_deref())?,
        _ => partners(&snapshots[0], arguments.function.as_deref())?,
    };
    let verdicts = arguments.effort.prove(&config, &pairs)?;
    let sides = [0, paths.len() - 1].map(|at| (files::label(paths[at]), snapshots[at].text(snapshots[at].span())));
    let sides = sides.each_ref().map(|(label, text)| File::new(label, text));
    verdicts::write(arguments.format, &sides, &pairs, &verdicts)?;
    match () {
        () if verdicts.iter().any(|verdict| matches!(verdict, Verdict::Refuted(_))) => Err(Failure::Status(1)),
        () if verdicts.iter().all(|verdict| matches!(verdict, Verdict::Proved)) => Ok(()),
        () => Err(Failure::Status(2)),
    }
}

fn name_of(definition: Definition<'_>) -> String {
    printable(&bare_name(definition.module, definition.function.name()))
}

fn partners<'s>(snapshot: &'s Snapshot, only: Option<&str>) -> Result<Vec<Pair<'s>>, String> {
    let lacks_partner = |it: Definition<'_>| Some(format!("`@{}` has no `@{}`", name_of(it), partner(&name_of(it))?));
    if let Some(name) = only {
        let (module, function) = find_function(snapshot, name)?;
        let own = Definition { module, function };
        let refusal = || {
            lacks_partner(own).unwrap_or_else(|| {
                format!(
                    "`@{}` is no `@src` and no `@tgt`; to compare it with itself in another file, name that too",
                    name_of(own)
                )
            })
        };
        return Ok(vec![Pair::of(own).ok_or_else(refusal)?]);
    }
    let lone = snapshot.modules().iter().flat_map(definitions).filter(|&it| Pair::of(it).is_none());
    lone.filter_map(lacks_partner).for_each(|note| complain(&format!("skipped: {note}")));
    let pairs: Vec<Pair<'_>> = snapshot.modules().iter().flat_map(Pair::all_in).collect();
    if pairs.is_empty() {
        Err("there is nothing to prove: define `@src` and `@tgt`, or name a second file".to_owned())
    } else {
        Ok(pairs)
    }
}

fn namesakes<'s>(before: &'s Snapshot, after: &'s Snapshot, only: Option<&str>) -> Result<Vec<Pair<'s>>, String> {
    if let Some(name) = only {
        let found = |snapshot, which| {
            find_function(snapshot, name)
                .map(|(module, function)| Definition { module, function })
                .map_err(|why| format!("in the {which} file, {why}"))
        };
        return Ok(vec![Pair { source: found(before, "first")?, target: found(after, "second")? }]);
    }
    let (before, after) = (only_module(before)?, only_module(after)?);
    for (own, other, which) in [(before, after, "first"), (after, before, "second")] {
        let lone = definitions(own).filter(|&it| namesake(it, other).is_none());
        lone.for_each(|it| complain(&format!("skipped: only the {which} file defines `@{}`", name_of(it))));
    }
    for old in before.globals().filter(|global| global.variable().is_some_and(|variable| !variable.constant)) {
        let content = |module: &Module, global: &Global| {
            global.variable()?.initializer.map(|it| module.context().show_constant(it))
        };
        if after
            .global(after.name_from(before, old.name))
            .is_some_and(|new| content(after, &new) != content(before, &old))
        {
            complain(&format!(
                "not compared: `@{}` starts with another value in the second file",
                printable(&bare_name(before, old.name))
            ));
        }
    }
    let pairs: Vec<Pair<'_>> =
        definitions(before).filter_map(|source| Some(Pair { source, target: namesake(source, after)? })).collect();
    if pairs.is_empty() {
        Err("there is nothing to prove: the files define no function of the same name".to_owned())
    } else {
        Ok(pairs)
    }
}
