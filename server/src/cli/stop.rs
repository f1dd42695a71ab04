//! Where and why a run stopped, as text.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use ir_syntax::Snapshot;
use optimizer::run::{Place, Report};

use super::report::Excerpt;
use crate::ide::source;
use crate::lines::Lines;

/// Of a deep stack, so many calls at each end are shown.
const SHOWN_CALLS: usize = 10;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    /// With the lines and the values
    Human,
    /// path:line:column: error[code]: message, and a line for each note
    Short,
}

pub(super) struct Stop<'a> {
    labels: &'a [String],
    snapshots: &'a [Snapshot],
    texts: Vec<std::borrow::Cow<'a, [u8]>>,
    code: Option<&'static str>,
    report: &'a Report,
}

impl<'a> Stop<'a> {
    pub(super) fn new(
        labels: &'a [String],
        snapshots: &'a [Snapshot],
        code: Option<&'static str>,
        report: &'a Report,
    ) -> Self {
        Self { labels, snapshots, texts: snapshots.iter().map(|it| it.text(it.span())).collect(), code, report }
    }

    pub(super) fn render(&self, format: Format) -> String {
        let lines: Vec<Lines<'_>> = self.texts.iter().map(|text| Lines::new(text)).collect();
        let Report { message, place, notes, values, .. } = self.report;
        let Some(place) = *place else { return format!("irlsp: {}", printable(message)) };
        let position = |place: Place| {
            let (line, column) = lines[place.module].position(place.span.start);
            format!("{}:{line}:{column}", self.labels[place.module])
        };
        let title = format!("{message}{}", self.source_line(place));
        let notes: Vec<_> =
            notes.iter().map(|(place, text)| (*place, format!("{text}{}", self.source_line(*place)))).collect();
        if let Format::Short = format {
            let code = self.code.map(|code| format!("[{code}]")).unwrap_or_default();
            let rest =
                notes.into_iter().chain(self.calls()).map(|(place, text)| format!("{}: note: {text}", position(place)));
            let all = [format!("{}: error{code}: {title}", position(place))].into_iter().chain(rest);
            return all.map(|line| printable(&line)).collect::<Vec<_>>().join("\n");
        }
        let marks = notes.iter().map(|(place, text)| (*place, AnnotationKind::Context, Some(&text[..])));
        let snippets = [(place, AnnotationKind::Primary, None)].into_iter().chain(marks).map(|(place, kind, label)| {
            let Excerpt { line, text, marked } = Excerpt::new(&lines[place.module], place.span);
            let snippet = Snippet::source(text).line_start(line + 1).annotation(kind.span(marked).label(label));
            snippet.path(&self.labels[place.module])
        });
        let values = values.iter().map(|(name, value)| format!("`{name}` is {value}"));
        let calls = self.calls().into_iter().map(|(place, text)| format!("{}: {text}", position(place)));
        let title = self.code.into_iter().fold(Level::ERROR.primary_title(title), |title, code| title.id(code));
        let remarks = values.chain(calls).map(|text| Level::NOTE.message(printable(&text)));
        let help = self.code.map(|code| Level::HELP.message(format!("`irlsp explain {code}` says more")));
        Renderer::styled().render(&[title.elements(snippets).elements(remarks).elements(help)])
    }

    fn calls(&self) -> Vec<(Place, String)> {
        let describe = |(place, callee): &(Place, String)| {
            (*place, format!("`{callee}` is called here{}", self.source_line(*place)))
        };
        let all = &self.report.calls;
        let Some(hidden @ [(first, _), _, ..]) = all.get(SHOWN_CALLS..all.len().saturating_sub(SHOWN_CALLS)) else {
            return all.iter().map(describe).collect();
        };
        let gap = (*first, format!("this and {} more calls are left out", hidden.len() - 1));
        all[..SHOWN_CALLS]
            .iter()
            .map(describe)
            .chain([gap])
            .chain(all[all.len() - SHOWN_CALLS..].iter().map(describe))
            .collect()
    }

    /// Nothing, or something like ` (list.c:12)`.
    fn source_line(&self, place: Place) -> String {
        let frames =
            place.location.map(|location| source::frames(&self.snapshots[place.module].modules()[0], location));
        let frame = frames.into_iter().flatten().next().filter(|frame| frame.line > 0);
        frame.and_then(|frame| Some(format!(" ({}:{})", frame.file?.name, frame.line))).unwrap_or_default()
    }
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}
