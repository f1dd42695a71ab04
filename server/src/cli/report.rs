//! Diagnostics as text.

use std::fmt::Write;
use std::sync::atomic::AtomicBool;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use ir_syntax::{Diagnostic, Severity, Snapshot, Span};

use super::formats::Finding;
use crate::check::is_expected;
use crate::ide::fixes::Mender;
use crate::lines::Lines;

/// For so many of a file's diagnostics, fixes are looked for and tried.
const SEARCHED_FIXES: usize = 50;

/// A person at a terminal is shown the best.
const SHOWN_FIXES: usize = 2;

/// How much of a line is shown on each side of a mark. A line may be megabytes long.
const CONTEXT_BYTES: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// With the source lines
    Human,
    /// path:line:column: error[code]: message
    Short,
    /// One JSON object for the whole run
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0
    Sarif,
}

/// One file's share of the output.
#[derive(Default)]
pub(super) struct Rendered {
    /// It has colours, which `anstream` takes out where they are not wanted.
    pub(super) text: String,
    /// For a format that is one document.
    pub(super) entries: Vec<serde_json::Value>,
}

pub(super) struct Report<'a> {
    path: &'a str,
    lines: Lines<'a>,
}

/// Part of one line, made fit for a terminal, with the marked bytes in it.
pub(super) struct Excerpt {
    pub(super) line: usize,
    pub(super) text: String,
    pub(super) marked: std::ops::Range<usize>,
}

impl Excerpt {
    pub(super) fn new(lines: &Lines<'_>, span: Span) -> Self {
        let line = lines.line(span.start);
        let whole = lines.range(line);
        let start = (span.start as usize).min(whole.end);
        let end = (span.end as usize).min(whole.end).min(start + CONTEXT_BYTES);
        let shown = whole.start.max(start.saturating_sub(CONTEXT_BYTES))..whole.end.min(end + CONTEXT_BYTES);
        let [before, marked, after] =
            [shown.start..start, start..end, end..shown.end].map(|part| String::from_utf8_lossy(&lines.text()[part]));
        Self { line, marked: before.len()..before.len() + marked.len(), text: [before, marked, after].concat() }
    }
}

impl Report<'_> {
    pub(super) fn render(format: Format, path: &str, snapshot: &Snapshot, diagnostics: &[Diagnostic]) -> Rendered {
        let mut out = Rendered::default();
        if diagnostics.is_empty() {
            return out;
        }
        let text = snapshot.text(snapshot.span());
        let report = Report { path, lines: Lines::new(&text) };
        let never = AtomicBool::new(false);
        let mender = matches!(format, Format::Human | Format::Json).then(|| Mender::new(snapshot, &never));
        for (index, diagnostic) in diagnostics.iter().enumerate() {
            let (mut diagnostic, is_expected) = (diagnostic.clone(), is_expected(snapshot, diagnostic));
            if let Some(mender) = mender.as_ref().filter(|_| index < SEARCHED_FIXES) {
                diagnostic.fixes = mender.fixes(&diagnostic).into_iter().map(|mend| mend.fix).collect();
            }
            if is_expected && format != Format::Json {
                diagnostic.message += " (expected by a RUN line)";
            }
            let finding = Finding { path, lines: &report.lines, diagnostic: &diagnostic, is_expected };
            match format {
                Format::Human => _ = writeln!(out.text, "{}\n", report.human(&diagnostic)),
                Format::Short => _ = writeln!(out.text, "{}", report.short(&diagnostic)),
                Format::Github => _ = writeln!(out.text, "{}", finding.github()),
                Format::Json => out.entries.push(finding.json()),
                Format::Sarif => out.entries.push(finding.sarif()),
            }
        }
        out
    }

    fn short(&self, Diagnostic { span, severity, code, message, .. }: &Diagnostic) -> String {
        let (line, column) = self.lines.position(span.start);
        super::printable(&format!("{}:{line}:{column}: {severity}[{code}]: {message}", self.path))
    }

    fn human(&self, diagnostic: &Diagnostic) -> String {
        let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let marks = diagnostic
            .related
            .iter()
            .map(|related| (related.span, AnnotationKind::Context, Some(&related.message[..])));
        let marks = [(diagnostic.span, AnnotationKind::Primary, None)].into_iter().chain(marks);
        let snippets = marks.map(|(span, kind, label)| {
            let Excerpt { line, text, marked } = Excerpt::new(&self.lines, span);
            let snippet = Snippet::source(text).line_start(line + 1).annotation(kind.span(marked).label(label));
            snippet.path(self.path)
        });
        let helps = diagnostic.fixes.iter().take(SHOWN_FIXES).map(|fix| Level::HELP.message(&fix.title));
        let group =
            level.primary_title(&diagnostic.message).id(diagnostic.code.as_str()).elements(snippets).elements(helps);
        Renderer::styled().render(&[group])
    }
}
