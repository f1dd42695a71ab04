//! A test for LLVM's `lit`: its `RUN` lines, and the check lines that FileCheck reads.

mod checks;
pub(crate) mod output;
pub(crate) mod plan;
mod rename;
mod script;
mod variables;
mod warnings;
mod words;

use ir_syntax::{Snapshot, Span};

pub(crate) use self::checks::PartKind;
use self::checks::{CheckLine, Directive};
pub(crate) use self::script::RunLine;

pub(crate) struct Test {
    text: Vec<u8>,
    pub(crate) runs: Vec<RunLine>,
    /// The prefixes of each run of FileCheck.
    prefix_sets: Vec<Vec<String>>,
    pub(crate) checks: Vec<CheckLine>,
    /// Comments that start like a check line, and that FileCheck passes over.
    strays: Vec<Directive>,
}

impl Test {
    /// `None` for a document with no `RUN` line.
    pub(crate) fn new(snapshot: &Snapshot) -> Option<Self> {
        let text = snapshot.has_run_lines().then(|| snapshot.text(snapshot.span()).into_owned())?;
        let runs = script::run_lines(&text);
        let prefix_sets: Vec<Vec<String>> = runs.iter().flat_map(RunLine::prefix_sets).collect();
        let (checks, strays) = checks::read(&text, &prefix_sets.iter().flatten().map(String::as_str).collect());
        Some(Self { text, runs, prefix_sets, checks, strays })
    }

    fn text(&self, span: Span) -> &[u8] {
        &self.text[span.range()]
    }

    /// Each run of check lines that stand together and have one prefix.
    pub(crate) fn folds(&self) -> impl Iterator<Item = Span> {
        let stand_together = |one: &CheckLine, next: &CheckLine| {
            let between = self.text(Span::new(one.pattern.end, next.directive.start));
            one.prefix == next.prefix && between.iter().filter(|&&byte| byte == b'\n').count() == 1
        };
        self.checks.chunk_by(stand_together).map(|run| run[0].directive.to(run[run.len() - 1].pattern))
    }
}
