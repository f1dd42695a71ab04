//! Check lines that FileCheck reads, and that cannot match.

use ir_syntax::{Code, Diagnostic, Snapshot, TextEdit, nearest};
use rustc_hash::FxHashSet;

use super::Test;
use super::words::Word;
use crate::symbols::bare_name;

impl Test {
    pub(super) fn unclosed_patterns(&self) -> Vec<Diagnostic> {
        let warn = |span| {
            let (opener, closer) = if self.text(span) == b"[[" { ("[[", "]]") } else { ("{{", "}}") };
            Diagnostic::warning(
                Code::CheckPattern,
                span,
                format!("this `{opener}` has no `{closer}`, so FileCheck refuses the test"),
            )
        };
        self.checks
            .iter()
            .filter_map(|line| line.unclosed.filter(|_| self.script.must_match(&line.prefix)))
            .map(warn)
            .collect()
    }

    /// Passes make functions with new names. So a label is only suspect if it is near a function that no line names.
    pub(super) fn misspelt_labels(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        const MAX_LABELS: usize = 20;
        let [module] = snapshot.modules() else { return Vec::new() };
        if self.script.may_add_functions() {
            return Vec::new();
        }
        let labels = self
            .checks
            .iter()
            .filter(|line| line.is_label && self.script.must_match(&line.prefix))
            .flat_map(|line| self.words(line));
        let (named, unknown): (Vec<_>, Vec<_>) =
            labels.partition(|word| module.global(module.context().name(word.text)).is_some());
        let named: FxHashSet<&[u8]> = named.iter().map(|word| word.text).collect();
        let is_function =
            |word: &&Word<'_>| word.sigil == Some(b'@') && self.text[word.span.end as usize..].starts_with(b"(");
        let warn = |word: &Word<'_>| {
            let written = String::from_utf8_lossy(word.text);
            let functions = module.functions().map(|function| bare_name(module, function.name()));
            let is_derived = |name: &String| written.strip_prefix(&name[..]).is_some_and(|rest| rest.starts_with('.'));
            let near =
                nearest(&written, functions.filter(|name| !named.contains(name.as_bytes()) && !is_derived(name)))?;
            let warning = Diagnostic::warning(
                Code::CheckPattern,
                word.span,
                format!("this test has no function `@{written}`; `@{near}` is near"),
            );
            Some(warning.with_fix(format!("Change to `@{near}`"), [TextEdit::replace(word.span, near)]))
        };
        let is_numbered = |word: &&Word<'_>| word.text.iter().all(u8::is_ascii_digit);
        unknown
            .iter()
            .filter(|word| is_function(word) && !is_numbered(word))
            .take(MAX_LABELS)
            .filter_map(warn)
            .collect()
    }
}
