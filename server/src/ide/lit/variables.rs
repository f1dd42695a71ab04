//! Where a check line's `[[VAR]]` gets its value, and where that value is used. Each run of FileCheck reads other
//! lines, so one use may have several definitions.

use ir_syntax::{Code, Diagnostic, Occurrence, Span, TextEdit, nearest};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Test;
use super::checks::{CheckLine, PartKind, is_name_byte};
use super::rename::Followed;
use super::script::Checker;

/// A use, and the definition that one run of FileCheck gives it.
type Binding = (Span, Option<Span>);

impl Test {
    /// Where a `-D` of this run names a variable: on its own line, or else in a `DEFINE`.
    fn options_defining(&self, checker: &Checker, name: &str) -> Option<Span> {
        let in_line = |line: &Span| {
            let (text, assignment) = (self.text(*line), format!("{name}="));
            let is_option = |&at: &usize| {
                matches!(text[..at], [.., b'-', b'D'] | [.., b'-', b'D', b'"' | b'\''] | [.., b'#' | b','])
            };
            Some(
                Span::from(memmem::find_iter(text, &assignment).find(is_option).map(|at| at..at + name.len())?)
                    .offset_by(line.start),
            )
        };
        [&checker.span]
            .into_iter()
            .chain(self.script.definitions.iter().rev().filter(|line| line.start < checker.span.start))
            .find_map(in_line)
    }

    /// The lines in the order in which they are matched: a `NOT` waits for the match, or the group of `DAG`s, that
    /// ends its range.
    fn lines_of(&self, checker: &Checker) -> Vec<&CheckLine> {
        let own: Vec<&CheckLine> = self.checks.iter().filter(|line| checker.prefixes.contains(&line.prefix)).collect();
        let mut order = Vec::new();
        for group in
            own.chunk_by(|one, next| one.is_negative && !next.is_label || one.is_unordered && next.is_unordered)
        {
            let waiting = group.iter().take_while(|line| line.is_negative).count();
            order.extend(group[waiting..].iter().chain(&group[..waiting]));
        }
        order
    }

    fn bindings<'t>(&'t self, checker: &Checker, name_of: &dyn Fn(Span) -> &'t [u8]) -> Vec<Binding> {
        let given = checker.variables.iter().filter_map(|name| self.options_defining(checker, name));
        let mut scope: FxHashMap<&[u8], Span> = given.map(|span| (name_of(span), span)).collect();
        let mut bindings = Vec::new();
        for line in self.lines_of(checker) {
            if line.is_label && checker.has_scopes {
                scope.retain(|name, _| name.starts_with(b"$"));
            }
            for &(kind, span) in &line.parts {
                match kind {
                    PartKind::Definition => _ = scope.insert(name_of(span), span),
                    PartKind::Use => bindings.push((span, scope.get(name_of(span)).copied())),
                    PartKind::Regex => {}
                }
            }
        }
        bindings
    }

    fn all_bindings<'t>(&'t self, name_of: &dyn Fn(Span) -> &'t [u8]) -> Vec<Binding> {
        self.script.checkers.iter().flat_map(|checker| self.bindings(checker, name_of)).collect()
    }

    /// Each place of a variable, and whether it is a definition.
    fn variables(&self) -> impl Iterator<Item = Occurrence> {
        let given = self
            .script
            .checkers
            .iter()
            .flat_map(|checker| checker.variables.iter().filter_map(|name| self.options_defining(checker, name)));
        let parts =
            self.checks.iter().flat_map(|line| line.parts.iter().copied()).filter(|&(kind, _)| kind != PartKind::Regex);
        let all = given.map(|span| (PartKind::Definition, span)).chain(parts);
        all.map(|(kind, span)| Occurrence { span, is_definition: kind == PartKind::Definition })
    }

    /// The variable at the cursor, with every definition and use that it is bound to, in text order.
    pub(crate) fn variable_at(&self, offset: u32) -> Option<Vec<Occurrence>> {
        let marked = self.variables().find(|found| found.span.touches(offset))?.span;
        let mut neighbours = FxHashMap::<Span, Vec<Span>>::default();
        for (used, defined) in self.all_bindings(&|span| self.text(span)) {
            neighbours.entry(used).or_default().extend(defined);
            defined.inspect(|&defined| neighbours.entry(defined).or_default().push(used));
        }
        let (mut same, mut pending) = (FxHashSet::from_iter([marked]), vec![marked]);
        while let Some(span) = pending.pop() {
            pending.extend(neighbours.remove(&span).into_iter().flatten().filter(|&other| same.insert(other)));
        }
        let mut found: Vec<Occurrence> = self.variables().filter(|found| same.remove(&found.span)).collect();
        found.sort_by_key(|found| found.span);
        Some(found)
    }

    fn is_numeric(&self, variable: Span) -> bool {
        let before = &self.text[..variable.start as usize];
        let opener = memmem::rfind(before, b"[[").max(memmem::rfind(before, b"-D"));
        opener.is_some_and(|at| before.get(at + 2) == Some(&b'#'))
    }

    /// `None` if there is no variable at the cursor. The error is a sentence for the user.
    pub(crate) fn rename_variable(&self, offset: u32, new: &str) -> Option<Result<Followed, String>> {
        let found: Vec<Span> = self.variable_at(offset)?.into_iter().map(|one| one.span).collect();
        let bare = new.strip_prefix('$').unwrap_or(new);
        if bare.starts_with(|letter: char| letter.is_ascii_digit())
            || bare.is_empty()
            || !bare.bytes().all(is_name_byte)
        {
            return Some(Err("a variable's name has letters, digits and `_`, and starts with no digit".to_owned()));
        }
        let renamed = |span| if found.binary_search(&span).is_ok() { new.as_bytes() } else { self.text(span) };
        let mut namesakes = self.variables().filter(|other| self.text(other.span) == new.as_bytes());
        // FileCheck keeps a name to text or to numbers.
        if namesakes.any(|other| self.is_numeric(other.span) != self.is_numeric(found[0]))
            || self.all_bindings(&renamed) != self.all_bindings(&|span| self.text(span))
        {
            return Some(Err(format!("with the name `{new}`, some use would get another variable's value, or none")));
        }
        let edits = found.iter().map(|&span| TextEdit::replace(span, new)).collect();
        Some(Ok(self.followed(edits, self.unfollowed_mentions(self.text(found[0])))))
    }

    /// Where a variable's name stands in an option that irlsp does not take apart, or in a line that it cannot assign.
    fn unfollowed_mentions(&self, name: &[u8]) -> Vec<u32> {
        let known: FxHashSet<u32> = self.variables().map(|found| found.span.start).collect();
        let mut given = self.script.checkers.iter().flat_map(|checker| &checker.variables);
        let is_given = given.any(|other| other.as_bytes() == name);
        let options = self.script.lines().filter(|&line| is_given || memmem::find(self.text(line), b"[[").is_some());
        let mentions = |line: Span| {
            let text = self.text(line);
            let is_whole = move |&at: &usize| {
                let (before, after) = (&text[..at], text.get(at + name.len()));
                (before.ends_with(b"-D") || !before.last().copied().is_some_and(is_name_byte))
                    && !after.copied().is_some_and(is_name_byte)
            };
            memmem::find_iter(text, name).filter(is_whole).map(move |at| line.start + at as u32)
        };
        options.chain(self.possible_patterns()).flat_map(mentions).filter(|at| !known.contains(at)).collect()
    }

    pub(super) fn undefined_variables(&self) -> Vec<Diagnostic> {
        const SUGGESTIONS: usize = 20;
        let plain = self.script.checkers.iter().filter(|checker| checker.is_plain);
        let unbound_in = |checker: &Checker| {
            // A substitution may put a `-D` together, so that its name has no place in the text.
            let is_given = |used| checker.variables.iter().any(|name| name.as_bytes() == self.text(used));
            let mut bindings = self.bindings(checker, &|span| self.text(span));
            bindings.retain(|&(used, defined)| defined.is_none() && (checker.has_scopes || !is_given(used)));
            bindings
        };
        let mut unbound: Vec<Span> = plain.flat_map(unbound_in).map(|(used, _)| used).collect();
        unbound.sort_unstable();
        unbound.dedup();
        let name = |span| String::from_utf8_lossy(self.text(span));
        let warn = |(index, span): (usize, Span)| {
            let warning = Diagnostic::warning(
                Code::CheckPattern,
                span,
                format!("no line above defines `{}` for this one", name(span)),
            );
            let above = self
                .variables()
                .take_while(|_| index < SUGGESTIONS)
                .filter(|other| other.is_definition && other.span.start < span.start);
            let names: Vec<_> = above.map(|other| name(other.span)).filter(|other| *other != name(span)).collect();
            match nearest(&name(span), names.iter().rev()) {
                Some(near) => {
                    warning.with_fix(format!("Change to `{near}`"), [TextEdit::replace(span, near.as_bytes())])
                }
                None => warning,
            }
        };
        unbound.into_iter().enumerate().map(warn).collect()
    }
}
