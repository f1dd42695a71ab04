//! `irlsp update-checks`

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use super::test::{Loaded, Tools};
use super::{Failure, Outcome, complain, printable_lines};
use crate::host::files;
use crate::host::llvm::checkout;
use crate::host::llvm::update::Job;
use crate::ide::lit::update::{Refusal, Request, Updated};
use crate::symbols::{bare_name, find_function};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Tests to update in place, or `-` for standard input and output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only this function's checks
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Change nothing; list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    /// Also replace checks that were written by hand
    #[arg(long)]
    force: bool,
    /// For a test in a checkout of LLVM, run that checkout's update_test_checks.py
    #[arg(long)]
    trust_checkout: bool,
    #[command(flatten)]
    tools: Tools,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let mut outcome = Ok(());
    for paths in arguments.files.chunks(rayon::current_num_threads()) {
        let results: Vec<_> = paths.par_iter().map(|path| update(arguments, path)).collect();
        for (path, result) in paths.iter().zip(results) {
            match result.and_then(|(old, updated)| deliver(arguments, path, &old, &updated)) {
                Ok(true) => {}
                Ok(false) => outcome = outcome.and(Err(Failure::Input)),
                Err(message) => {
                    complain(&printable_lines(&message));
                    outcome = Err(Failure::Explained);
                }
            }
        }
    }
    outcome
}

/// The old text, and the new.
fn update(arguments: &Arguments, path: &Path) -> Result<(Vec<u8>, Updated), String> {
    let loaded = arguments.tools.load(path)?;
    let Loaded { snapshot, path: saved, .. } = &loaded;
    let left_alone = |why: String| format!("{} is left alone: {why}", files::label(path));
    let function = arguments.function.as_ref().map(|name| find_function(snapshot, name)).transpose();
    let function = function.map_err(left_alone)?.map(|(module, function)| bare_name(module, function.name()));
    let request = Request { function, is_forced: arguments.force };
    let found = saved.as_deref().and_then(checkout::script_for);
    let script = found.as_deref().filter(|_| arguments.trust_checkout);
    let job = Job { snapshot, path: saved.as_deref(), request: &request, script };
    match (loaded.llvm().update_checks(&job, &AtomicBool::new(false)), &found) {
        (Ok(updated), _) => Ok((snapshot.text(snapshot.span()).into_owned(), updated)),
        (Err(Refusal::HandWritten(why)), _) => Err(left_alone(why + "; --force replaces such checks")),
        (Err(Refusal::Other(why)), Some(found)) if script.is_none() => {
            Err(left_alone(format!("{why}; --trust-checkout runs {}", found.display())))
        }
        (Err(Refusal::Other(why)), _) => Err(left_alone(why)),
    }
}

/// Returns whether all is well with the file.
fn deliver(arguments: &Arguments, path: &Path, old: &[u8], updated: &Updated) -> Result<bool, String> {
    let (label, changes) = (files::label(path), updated.text != old);
    updated.notes.iter().for_each(|note| complain(&printable_lines(&format!("{label}: {note}"))));
    if arguments.check {
        files::write(None, changes.then(|| format!("{label}\n")).as_deref().map(str::as_bytes))?;
    } else if files::is_standard_stream(path) {
        files::write(None, [&updated.text[..]])?;
    } else if changes {
        // The tools may have taken minutes. A file that was named twice has the new text already.
        if !path.is_file() || ![old, &updated.text].contains(&&files::read(path)?[..]) {
            return Err(format!("{label} is left alone: it changed while its RUN lines ran"));
        }
        files::write(Some(path), [&updated.text[..]])?;
    }
    Ok(!(arguments.check && changes))
}
