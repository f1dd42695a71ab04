//! Which diagnostics count, and how much, for the command line and the editor alike.

use ir_syntax::{Code, Diagnostic, Severity, Snapshot, Span};

use crate::config::{Config, Level};
use crate::ide::cursor::line_around;
use crate::ide::lit::Test;

/// All that there is to say about a document, with `more` added and each warning's level applied.
pub(crate) fn diagnostics(snapshot: &Snapshot, config: &Config, more: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let in_test = Test::new(snapshot).map(|test| test.warnings(snapshot)).unwrap_or_default();
    let mut all = apply_levels(snapshot, config, [snapshot.diagnostics(), in_test, more].concat());
    all.sort_by_key(|diagnostic| diagnostic.span);
    all
}

fn apply_levels(snapshot: &Snapshot, config: &Config, mut all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    all.retain_mut(|diagnostic| {
        match (!diagnostic.is_error()).then(|| level(snapshot, config, diagnostic)) {
            Some(Some(Level::Allow)) => return false,
            Some(Some(Level::Warn)) => diagnostic.severity = Severity::Warning,
            Some(Some(Level::Deny)) => diagnostic.severity = Severity::Error,
            Some(None) | None => {}
        }
        true
    });
    all
}

/// Whether the file is a test that is meant to have this error.
pub(crate) fn is_expected(snapshot: &Snapshot, diagnostic: &Diagnostic) -> bool {
    diagnostic.is_error() && !diagnostic.code.is_lint() && snapshot.expects_failure(diagnostic.span.start)
}

/// A comment on the line goes over the settings, and those over the default. `None` leaves the severity as it is.
fn level(snapshot: &Snapshot, config: &Config, diagnostic: &Diagnostic) -> Option<Level> {
    let code = diagnostic.code;
    let is_generated = || {
        snapshot
            .module_at(diagnostic.span.start)
            .is_some_and(|module| module.is_fragment() || module.is_compiler_output())
    };
    let is_about_ir = code.is_lint()
        && !matches!(code, Code::MisspeltDirective | Code::UnknownPrefix | Code::CheckPattern | Code::Fragment);
    let is_off = || is_about_ir && snapshot.has_run_lines() || code.is_normal_for_compilers() && is_generated();
    let configured = config.levels.iter().rfind(|entry| entry.0 == code).map(|entry| entry.1);
    level_in_comment(snapshot, diagnostic.span, code).or(configured).or_else(|| is_off().then_some(Level::Allow))
}

/// `; irlsp: allow(void-main, call-mismatch)`
fn level_in_comment(snapshot: &Snapshot, span: Span, code: Code) -> Option<Level> {
    let rest = snapshot.text(Span::new(span.start, line_around(snapshot, span.start).end));
    let directive = String::from_utf8_lossy(&rest[memchr::memmem::find(&rest, b"irlsp:")? + "irlsp:".len()..]);
    directive.split(')').filter_map(|clause| clause.split_once('(')).find_map(|(level, codes)| {
        Level::from_word(level.trim_matches([' ', '\t', ',']))
            .filter(|_| codes.split(',').any(|written| written.trim() == code.as_str()))
    })
}
