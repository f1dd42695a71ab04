//! `irlsp --check`

use std::io::Write;
use std::path::PathBuf;

use ir_syntax::dialect::Versions;
use ir_syntax::{Severity, Snapshot};
use rayon::prelude::*;

use super::report::{Format, Report};
use super::{Failure, Outcome, complain, options_for, say};
use crate::host::files;

/// Files are checked side by side until they add up to this many bytes, which bounds the memory in use.
const BATCH_BYTES: u64 = 8 << 20;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files, folders to search for .ll files, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Make syntax that this version of LLVM rejects an error
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(i64::from(Versions::ALL.first)..=i64::from(Versions::ALL.last)))]
    llvm_version: Option<u8>,
}

#[derive(Default)]
struct Tally {
    files: usize,
    errors: usize,
    warnings: usize,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let paths: Vec<_> = arguments.paths.iter().flat_map(|path| files::ll_files(path)).collect();
    let (mut total, mut troubles) = (Tally::default(), std::collections::HashSet::new());
    let mut rest = &paths[..];
    while !rest.is_empty() {
        let size = |path: &Result<PathBuf, String>| {
            path.as_ref().ok().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len())
        };
        let sums = rest.iter().scan(0, |sum, path| Some(*sum + size(path)).inspect(|next| *sum = *next));
        let batch;
        (batch, rest) = rest.split_at(sums.take_while(|&sum| sum <= BATCH_BYTES).count().max(1));
        let is_last = batch.len() == 1 && rest.is_empty();
        for result in batch.par_iter().map(|path| check_file(arguments, path.clone()?, is_last)).collect::<Vec<_>>() {
            match result {
                Ok((report, tally)) => {
                    match anstream::stdout().write_all(report.as_bytes()) {
                        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                            return Err(format!("cannot write the output: {error}").into());
                        }
                        _ => {}
                    }
                    total = Tally {
                        files: total.files + 1,
                        errors: total.errors + tally.errors,
                        warnings: total.warnings + tally.warnings,
                    };
                }
                Err(message) => {
                    // A wrong setting is wrong for every file below it, and is said once.
                    if troubles.insert(message.clone()) {
                        complain(&message);
                    }
                }
            }
        }
    }
    if arguments.format == Format::Human && total.files > 0 {
        say(&total.summary());
    }
    match (!troubles.is_empty(), total.errors) {
        (true, _) => Err(Failure::Explained),
        (false, 0) => Ok(()),
        (false, _) => Err(Failure::Input),
    }
}

fn check_file(arguments: &Arguments, path: PathBuf, is_last: bool) -> Result<(String, Tally), String> {
    let mut options = options_for(&path)?;
    options.llvm_version = arguments.llvm_version.or(options.llvm_version);
    let snapshot = Snapshot::parse(files::read_ir(&path)?, options);
    let mut diagnostics = snapshot.diagnostics();
    diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Hint);
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let report = Report::render(arguments.format, &files::label(&path), &snapshot, &diagnostics);
    if is_last {
        // The process is about to end, which frees it much faster.
        std::mem::forget(snapshot);
    }
    Ok((report, Tally { files: 1, errors, warnings: diagnostics.len() - errors }))
}

impl Tally {
    fn summary(&self) -> String {
        let count = |number: usize, noun: &str| match number {
            0 => format!("no {noun}s"),
            1 => format!("1 {noun}"),
            _ => format!("{number} {noun}s"),
        };
        format!(
            "checked {}: {}, {}",
            count(self.files, "file"),
            count(self.errors, "error"),
            count(self.warnings, "warning")
        )
    }
}
