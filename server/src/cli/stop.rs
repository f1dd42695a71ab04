//! Where and why a run stopped, for a terminal.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use ir_syntax::Snapshot;
use optimizer::run::Place;

use super::printable;
use super::report::Excerpt;
use crate::ide::stop::Account;
use crate::lines::Lines;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    /// With the lines and the values
    Human,
    /// path:line:column: error[code]: message, and a line for each note
    Short,
}

pub(super) fn render(account: &Account, labels: &[String], snapshots: &[Snapshot], format: Format) -> String {
    let texts: Vec<_> = snapshots.iter().map(|it| it.text(it.span())).collect();
    let lines: Vec<Lines<'_>> = texts.iter().map(|text| Lines::new(text)).collect();
    let position = |place: Place| {
        let (line, column) = lines[place.module].position(place.span.start);
        format!("{}:{line}:{column}", labels[place.module])
    };
    let (Some(place), Format::Human) = (account.place, format) else {
        return account.short_lines(position).iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n");
    };
    let marks = account.notes.iter().map(|(place, text)| (*place, AnnotationKind::Context, Some(&text[..])));
    let snippets = [(place, AnnotationKind::Primary, None)].into_iter().chain(marks).map(|(place, kind, label)| {
        let Excerpt { line, text, marked } = Excerpt::new(&lines[place.module], place.span);
        let snippet = Snippet::source(text).line_start(line + 1).annotation(kind.span(marked).label(label));
        snippet.path(&labels[place.module])
    });
    let calls = account.calls.iter().map(|(place, text)| format!("{}: {text}", position(*place)));
    let title =
        account.code.into_iter().fold(Level::ERROR.primary_title(&account.message), |title, code| title.id(code));
    let remarks = account.values.iter().cloned().chain(calls).map(|text| Level::NOTE.message(printable(&text)));
    let help = account.code.map(|code| Level::HELP.message(format!("`irlsp explain {code}` says more")));
    Renderer::styled().render(&[title.elements(snippets).elements(remarks).elements(help)])
}
