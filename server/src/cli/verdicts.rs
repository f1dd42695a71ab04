//! The prover's verdicts, for a terminal or a program.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use ir_syntax::Span;
use ir_syntax::ir::Value;
use optimizer::prove::{Counterexample, Definition, Trace, Verdict};
use serde_json::json;

use super::printable;
use super::report::Excerpt;
use crate::host::files;
use crate::ide::proofs::{Pair, reason, summary, word};
use crate::lines::Lines;

/// A terminal is shown the last so many values of each function.
const SHOWN_VALUES: usize = 40;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    /// A line for each function, and each counterexample in full
    Human,
    /// One JSON object for the whole run
    Json,
}

pub(super) struct File<'a> {
    label: &'a str,
    lines: Lines<'a>,
}

impl<'a> File<'a> {
    pub(super) fn new(label: &'a str, text: &'a [u8]) -> Self {
        Self { label, lines: Lines::new(text) }
    }

    fn position(&self, span: Span) -> serde_json::Value {
        let (line, column) = self.lines.position(span.start);
        json!({ "file": self.label, "line": line, "column": column })
    }
}

/// The names and values of the parameters, or of the instructions.
fn values(definition: Definition<'_>, trace: &Trace, wants_inputs: bool) -> Vec<(String, String)> {
    let wanted = trace.values.iter().filter(|(value, _)| matches!(value, Value::Param(_)) == wants_inputs);
    wanted.map(|(value, text)| (definition.function.show_value(*value), text.clone())).collect()
}

/// `file` holds the target.
pub(super) fn refutation(title: &str, file: &File<'_>, pair: Pair<'_>, counterexample: &Counterexample) -> String {
    let Excerpt { line, text, marked } = Excerpt::new(&file.lines, counterexample.place);
    let snippet =
        Snippet::source(text).line_start(line + 1).path(file.label).annotation(AnnotationKind::Primary.span(marked));
    let lines = |values: Vec<(String, String)>| {
        let hidden = values.len().saturating_sub(SHOWN_VALUES);
        let shown = values.into_iter().skip(hidden).map(|(name, value)| format!("{name} = {value}"));
        (hidden > 0).then(|| format!("({hidden} before these)")).into_iter().chain(shown).collect()
    };
    let lists: [(_, Vec<String>); 4] = [
        ("for the inputs", lines(values(pair.source, &counterexample.source, true))),
        ("where", counterexample.memory.clone()),
        ("the source computes", lines(values(pair.source, &counterexample.source, false))),
        ("the target computes", lines(values(pair.target, &counterexample.target, false))),
    ];
    let note = |(heading, lines): (&str, Vec<String>)| {
        Level::NOTE.message(lines.iter().fold(heading.to_owned(), |all, line| format!("{all}\n{}", printable(line))))
    };
    let title = Level::ERROR.primary_title(printable(&format!("{title}: {}", counterexample.message))).id("refuted");
    Renderer::styled()
        .render(&[title.element(snippet).elements(lists.into_iter().filter(|list| !list.1.is_empty()).map(note))])
}

fn as_json(files: &[File<'_>; 2], pair: Pair<'_>, verdict: &Verdict) -> serde_json::Value {
    let mut entry = json!({ "function": pair.name(), "verdict": word(verdict), "reason": reason(verdict), "position": files[0].position(pair.span()) });
    let listed = |values: Vec<(String, String)>| {
        values.into_iter().map(|(name, value)| json!({ "name": name, "value": value })).collect::<Vec<_>>()
    };
    match verdict {
        Verdict::Bounded(iterations) => entry["iterations"] = json!(iterations),
        Verdict::Refuted(found) => {
            entry["counterexample"] = json!({
                "position": files[1].position(found.place),
                "inputs": listed(values(pair.source, &found.source, true)),
                "memory": found.memory,
                "source": listed(values(pair.source, &found.source, false)),
                "target": listed(values(pair.target, &found.target, false)),
                "replayed": found.is_replayed,
            });
        }
        _ => {}
    }
    entry
}

/// To standard output. The files are those of the sources and of the targets.
pub(super) fn write(
    format: Format,
    files: &[File<'_>; 2],
    pairs: &[Pair<'_>],
    verdicts: &[Verdict],
) -> Result<(), String> {
    let all = pairs.iter().copied().zip(verdicts);
    let human = |(pair, verdict): (Pair<'_>, &Verdict)| match verdict {
        Verdict::Refuted(found) => refutation(&format!("@{}", pair.name()), &files[1], pair, found) + "\n\n",
        _ => printable(&format!("@{}: {}", pair.name(), summary(verdict))) + "\n",
    };
    let text = match format {
        Format::Human => all.map(human).collect(),
        Format::Json => format!(
            "{}\n",
            json!({ "results": all.map(|(pair, verdict)| as_json(files, pair, verdict)).collect::<Vec<_>>() })
        ),
    };
    files::printed(anstream::stdout().write_all(text.as_bytes()))
}
