//! A test for LLVM's `lit`: its script, and the check lines that FileCheck reads.

mod checks;
pub(crate) mod conditions;
pub(crate) mod output;
mod patterns;
pub(crate) mod plan;
mod rename;
mod script;
mod shell;
pub(crate) mod substitutions;
pub(crate) mod update;
mod variables;
mod warnings;
mod words;

use ir_syntax::{Diagnostic, Snapshot, Span};

pub(crate) use self::checks::PartKind;
use self::checks::{CheckLine, Directive};
use self::script::Script;

pub(crate) struct Test {
    text: Vec<u8>,
    pub(crate) script: Script,
    pub(crate) checks: Vec<CheckLine>,
    /// Comments that start like a check line, and that FileCheck passes over.
    strays: Vec<Directive>,
}

impl Test {
    /// `None` for a document with no `RUN` line.
    pub(crate) fn new(snapshot: &Snapshot) -> Option<Self> {
        let text = snapshot.has_run_lines().then(|| snapshot.text(snapshot.span()).into_owned())?;
        let script = Script::new(&text);
        let (checks, strays) = checks::read(&text, &script.checkers);
        Some(Self { text, script, checks, strays })
    }

    fn text(&self, span: Span) -> &[u8] {
        &self.text[span.range()]
    }

    pub(crate) fn runs_file_check(&self) -> bool {
        !self.script.checkers.is_empty()
    }

    pub(crate) fn warnings(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        [self.passed_over(), self.undefined_variables(), self.unclosed_patterns(), self.misspelt_labels(snapshot)]
            .concat()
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
