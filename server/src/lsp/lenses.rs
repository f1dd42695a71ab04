//! The code lenses: above each function, and on each `RUN` line.

use ir_syntax::Span;
use tower_lsp::lsp_types::{CodeLens, Range};

use super::capabilities::{RUN_LINE, SHOW_OUTPUT, SHOW_PREVIEW};
use super::convert::command_at;
use super::document::View;
use crate::ide::lit::Test;

pub(super) fn code_lenses(view: &View) -> Vec<CodeLens> {
    let lens = |span: Span, title, command| {
        let position = view.text.position(span.start);
        let command = Some(command_at(view, position, title, command, []));
        CodeLens { range: Range::new(position, position), command, data: None }
    };
    let runs =
        Test::new(&view.snapshot).filter(|_| !view.is_read_only()).map(|test| test.script.runs).unwrap_or_default();
    let on_runs =
        runs.iter().flat_map(|run| [lens(run.span, "Run", RUN_LINE), lens(run.span, "Show output", SHOW_OUTPUT)]);
    let entities = view.snapshot.modules().iter().flat_map(|module| module.entities());
    let functions =
        entities.filter(|entity| entity.function().is_some() && entity.key.is_some() && view.config.preview_lens);
    let spans =
        functions.map(|function| function.absolute(function.span)).filter(|&span| view.text.whole().covers(span));
    on_runs.chain(spans.map(|span| lens(span, "Native code", SHOW_PREVIEW))).collect()
}
