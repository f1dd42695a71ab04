//! `irlsp --check`

use std::collections::BTreeSet;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use ir_syntax::{Reading, Severity};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::formats::sarif_log;
use super::report::{Format, Rendered, Report};
use super::{Failure, Outcome, complain, config_for, say};
use crate::check::is_expected;
use crate::host::files;

/// Files are checked side by side until they add up to this many bytes, which bounds the memory in use.
const BATCH_BYTES: u64 = 8 << 20;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files, folders to search for .ll files, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write what is found
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Make syntax that this version of LLVM rejects an error
    #[arg(long, value_name = "N", value_parser = super::llvm_versions())]
    llvm_version: Option<u8>,
    /// Exit with 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Pass the errors of a test whose RUN line expects LLVM to fail
    #[arg(long)]
    allow_expected: bool,
    /// Leave out the paths that match, as a line of .gitignore would; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

#[derive(Default)]
struct Tally {
    files: usize,
    errors: usize,
    expected: usize,
    warnings: usize,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let is_excluded = files::matcher(&arguments.exclude)?;
    let mut paths = Vec::new();
    for root in &arguments.paths {
        let found = files::ll_files(root).into_iter();
        paths.extend(found.filter(|path| !path.as_deref().is_ok_and(|path| is_excluded(path, root))));
    }
    if paths.is_empty() {
        complain("--exclude leaves no file to check");
    }
    let (mut total, mut troubles, mut entries) = (Tally::default(), BTreeSet::new(), Vec::<Value>::new());
    let mut rest = &paths[..];
    while !rest.is_empty() {
        let size = |path: &Result<PathBuf, String>| {
            path.as_ref().ok().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len())
        };
        let sums = rest.iter().scan(0, |sum, path| Some(*sum + size(path)).inspect(|next| *sum = *next));
        let (done, batch);
        (done, (batch, rest)) =
            (paths.len() - rest.len(), rest.split_at(sums.take_while(|&sum| sum <= BATCH_BYTES).count().max(1)));
        show_progress(Some((done, paths.len())));
        let is_last = batch.len() == 1 && rest.is_empty();
        let results: Vec<_> = batch.par_iter().map(|path| check_file(arguments, &path.clone()?, is_last)).collect();
        show_progress(None);
        for result in results {
            match result {
                Ok((rendered, tally)) => {
                    print(&rendered.text)?;
                    entries.extend(rendered.entries);
                    total.add(&tally);
                }
                // A wrong setting is wrong for every file below it, and is said once.
                Err(message) if troubles.insert(message.clone()) => complain(&message),
                Err(_) => {}
            }
        }
    }
    match arguments.format {
        Format::Json => print(&format!("{:#}\n", json!({ "files": total.files, "diagnostics": entries })))?,
        Format::Sarif => print(&format!("{:#}\n", sarif_log(entries, &troubles)))?,
        Format::Human | Format::Github if total.files > 0 => say(&total.summary()),
        _ => {}
    }
    let fails = total.errors > 0
        || total.expected > 0 && !arguments.allow_expected
        || total.warnings > 0 && arguments.deny_warnings;
    match (troubles.is_empty(), fails) {
        (false, _) => Err(Failure::Explained),
        (true, true) => Err(Failure::Input),
        (true, false) => Ok(()),
    }
}

fn print(text: &str) -> Result<(), String> {
    files::printed(anstream::stdout().write_all(text.as_bytes()))
}

/// On a terminal, says how many files are done, or with `None` clears that.
fn show_progress(progress: Option<(usize, usize)>) {
    let mut terminal = std::io::stderr();
    if terminal.is_terminal() {
        let text = progress.map(|(done, all)| format!("checking file {} of {all}", done + 1)).unwrap_or_default();
        _ = write!(terminal, "\r{text:40}\r");
    }
}

fn check_file(arguments: &Arguments, path: &Path, is_last: bool) -> Result<(Rendered, Tally), String> {
    let mut config = config_for(path)?;
    config.llvm_version = arguments.llvm_version.or(config.llvm_version);
    let mut options = config.options(Reading::Strict);
    options.trusts_compilers = config.levels.iter().all(|(code, _)| !code.is_normal_for_compilers());
    let snapshot = super::read(path, options)?;
    let hints = if config.raises_hints() { crate::ide::faded::everywhere(&snapshot).collect() } else { Vec::new() };
    let mut diagnostics = crate::check::diagnostics(&snapshot, &config, hints);
    diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Hint);
    let expected = diagnostics.iter().filter(|diagnostic| is_expected(&snapshot, diagnostic)).count();
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let tally = Tally { files: 1, errors: errors - expected, expected, warnings: diagnostics.len() - errors };
    diagnostics.retain(|diagnostic| !(arguments.allow_expected && is_expected(&snapshot, diagnostic)));
    let rendered = Report::render(arguments.format, &files::label(path), &snapshot, &diagnostics);
    if is_last {
        // The process is about to end, which frees it much faster.
        std::mem::forget(snapshot);
    }
    Ok((rendered, tally))
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.files += other.files;
        self.errors += other.errors;
        self.expected += other.expected;
        self.warnings += other.warnings;
    }

    fn summary(&self) -> String {
        let count = |number: usize, noun: &str| match number {
            0 => format!("no {noun}s"),
            1 => format!("1 {noun}"),
            _ => format!("{number} {noun}s"),
        };
        let expected =
            if self.expected > 0 { format!(", {}", count(self.expected, "expected error")) } else { String::new() };
        format!(
            "checked {}: {}{expected}, {}",
            count(self.files, "file"),
            count(self.errors, "error"),
            count(self.warnings, "warning")
        )
    }
}
