//! `irlsp test`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use ir_syntax::{Options, Snapshot};
use rayon::prelude::*;

use super::{Failure, Outcome, complain, config_for, llvm_versions, printable_lines};
use crate::config::{Config, Llvm};
use crate::host::files;
use crate::host::llvm::Toolchain;
use crate::host::llvm::lit::Subject;
use crate::ide::lit::Test;
use crate::ide::lit::plan::Plan;
use crate::lines::Lines;

/// For each thread, so many tests run between two reports.
const BATCH: usize = 8;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Tests, and folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List the tests that pass, too
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    tools: Tools,
}

/// Which LLVM runs a test.
#[derive(clap::Args)]
pub(super) struct Tools {
    /// The version of LLVM whose programs are run
    #[arg(long, value_name = "N", value_parser = llvm_versions())]
    llvm_version: Option<u8>,
    #[command(flatten)]
    llvm: Llvm,
}

pub(super) struct Loaded {
    pub(super) snapshot: Snapshot,
    /// Absolute, since the tools run elsewhere. Standard input has none.
    pub(super) path: Option<PathBuf>,
    config: Config,
}

impl Tools {
    pub(super) fn load(&self, path: &Path) -> Result<Loaded, String> {
        let config = config_for(path)?;
        Ok(Loaded {
            snapshot: super::read(path, Options::default())?,
            path: std::path::absolute(path).ok().filter(|_| !files::is_standard_stream(path)),
            config: Config {
                llvm_version: self.llvm_version.or(config.llvm_version),
                llvm: self.llvm.clone(),
                ..config
            },
        })
    }
}

impl Loaded {
    pub(super) fn llvm(&self) -> Toolchain<'_> {
        Toolchain::new(&self.config, self.path.as_deref())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Passed,
    ExpectedFailure,
    Unsupported,
    /// Some line is left to `lit`, and no other fails.
    Unresolved,
    UnexpectedPass,
    Failed,
}

impl Verdict {
    /// `lit`'s word for it, and what the summary says.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Passed => ("PASS", "passed"),
            Self::ExpectedFailure => ("XFAIL", "failed as expected"),
            Self::Unsupported => ("UNSUPPORTED", "unsupported"),
            Self::Unresolved => ("UNRESOLVED", "unresolved"),
            Self::UnexpectedPass => ("XPASS", "passed unexpectedly"),
            Self::Failed => ("FAIL", "failed"),
        }
    }
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let paths: Vec<_> = arguments.paths.iter().flat_map(|path| files::ll_files(path)).collect();
    let (mut counts, mut has_trouble) = (BTreeMap::<Verdict, usize>::new(), false);
    for batch in paths.chunks(BATCH * rayon::current_num_threads()) {
        let one = |path: &Result<PathBuf, String>| {
            let path = path.as_ref().map_err(String::clone)?;
            match judge(&arguments.tools.load(path)?, &files::label(path)) {
                // In a folder, such a file is some test's input.
                None if arguments.paths.contains(path) => Err(format!("{} has no RUN line", files::label(path))),
                found => Ok(found.map(|(verdict, details)| (files::label(path), verdict, details))),
            }
        };
        for result in batch.par_iter().map(one).collect::<Vec<_>>() {
            match result {
                Ok(None) => {}
                Ok(Some((label, verdict, details))) => {
                    *counts.entry(verdict).or_default() += 1;
                    if arguments.verbose || verdict >= Verdict::Unresolved {
                        let report = printable_lines(&format!("{}: {label}\n{details}", verdict.words().0));
                        files::write(None, [report.as_bytes()])?;
                    }
                }
                Err(message) => {
                    complain(&message);
                    has_trouble = true;
                }
            }
        }
    }
    let Some(&worst) = counts.keys().last() else {
        return Err(if has_trouble { Failure::Explained } else { "no file has a RUN line".to_owned().into() });
    };
    let summary: Vec<_> = counts.iter().map(|(verdict, count)| format!("{count} {}", verdict.words().1)).collect();
    files::write(None, [summary.join(", ").as_bytes(), b"\n"])?;
    match worst {
        Verdict::Failed | Verdict::UnexpectedPass => Err(Failure::Input),
        _ if has_trouble || worst == Verdict::Unresolved => Err(Failure::Explained),
        _ => Ok(()),
    }
}

/// With lines that say why. `None` for a file that is no test.
fn judge(loaded: &Loaded, label: &str) -> Option<(Verdict, String)> {
    let (test, module) = (Test::new(&loaded.snapshot)?, loaded.snapshot.modules().first()?);
    let (llvm, cancelled, text) = (loaded.llvm(), AtomicBool::new(false), loaded.snapshot.text(loaded.snapshot.span()));
    let features = llvm.features_for(&test, module, &cancelled);
    let standing = test.script.conditions.judge(&features);
    if let Some(condition) = standing.unsupported {
        return Some((Verdict::Unsupported, format!("{label}: note: because of `{condition}`\n")));
    }
    let (subject, lines) = (Subject { text: &text, path: loaded.path.as_deref(), module }, Lines::new(&text));
    let (mut verdict, mut details) = (Verdict::Passed, String::new());
    for (index, run) in test.script.runs.iter().enumerate() {
        let own = lines.position(run.span.start).0;
        let plan = Plan::new(&test.script, index, &features);
        let plan = plan.map_err(|why| format!("this line {why}, so irlsp leaves it to `lit`"));
        let mut tell = |line: String, kind: &str, message: &str| {
            details += &format!("{label}:{line}: {kind}: {}\n", message.trim_end().replace('\n', "\n  "));
        };
        match plan.and_then(|plan| llvm.run_line(&plan, &subject, &cancelled)) {
            Err(why) => {
                verdict = Verdict::Unresolved;
                tell(own.to_string(), "note", &why);
            }
            Ok(ending) => {
                let Some(failure) = &ending.failure else { continue };
                let complaints = ending.complaints();
                complaints.iter().for_each(|it| tell((it.line + 1).to_string(), "error", &it.message));
                if complaints.is_empty() {
                    tell(own.to_string(), "error", &failure.message);
                }
                // As for `lit`, the first line that fails ends the test.
                verdict = Verdict::Failed;
                break;
            }
        }
    }
    for condition in standing.undecided {
        details += &format!("{label}: note: only the test suite's configuration can decide `{condition}`\n");
    }
    let verdict = match (verdict, standing.is_expected_to_fail) {
        (Verdict::Failed, true) => Verdict::ExpectedFailure,
        (Verdict::Passed, true) => Verdict::UnexpectedPass,
        _ => verdict,
    };
    Some((verdict, details))
}
