//! `irlsp fmt`

use std::path::{Path, PathBuf};

use ir_syntax::print::{self, Gaps};
use ir_syntax::{Code, Diagnostic, Options, TextEdit};

use super::{Failure, Outcome, complain, say, show_diagnostics};
use crate::host::files;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files and folders to format in place, or `-` for standard input and output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    /// Also put numbered values, globals and types in order, from 0
    #[arg(long)]
    renumber: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let mut outcome = Ok(());
    for path in arguments.paths.iter().flat_map(|path| files::ll_files(path)) {
        match path.and_then(|path| format_file(arguments, &path)) {
            Ok(true) => {}
            Ok(false) => outcome = outcome.and(Err(Failure::Input)),
            Err(message) => {
                complain(&message);
                outcome = Err(Failure::Explained);
            }
        }
    }
    outcome
}

/// Returns whether all is well with the file.
fn format_file(arguments: &Arguments, path: &Path) -> Result<bool, String> {
    let original = super::read(path, Options::default())?;
    // The text of such a file is in no module, so it would pass for formatted.
    let is_unread = |found: &Diagnostic| found.code == Code::ByteOrderMark && found.fixes.is_empty();
    let mut problems: Vec<Diagnostic> =
        original.diagnostics().into_iter().filter(|found| found.code.is_syntax() || is_unread(found)).collect();
    let mut numbers: Vec<TextEdit> = Vec::new();
    for module in original.modules().iter().filter(|_| arguments.renumber) {
        numbers.extend(print::renumber_top_level(module, None));
        for function in module.functions() {
            match print::relabel(module, function, &Default::default(), Gaps::Close) {
                Ok(edits) => numbers.extend(edits),
                Err(problem) => problems.push(problem),
            }
        }
    }
    numbers.sort_by_key(|edit| edit.span);
    let renumbered = original.edit(&numbers);
    let spacing: Vec<TextEdit> =
        renumbered.modules().iter().flat_map(|module| print::format(module, module.span())).collect();
    let changes = !numbers.is_empty() || !spacing.is_empty();
    if !problems.is_empty() {
        show_diagnostics(path, &original, &problems);
        say(&format!("{}: what has these errors was left as it is", files::label(path)));
    }
    if arguments.check {
        files::write(None, changes.then(|| format!("{}\n", files::label(path))).as_deref().map(str::as_bytes))?;
    } else if changes || files::is_standard_stream(path) {
        files::write(Some(path), [&TextEdit::apply(&renumbered.text(renumbered.span()), 0, &spacing)[..]])?;
    }
    Ok(problems.is_empty() && !(arguments.check && changes))
}
