//! The code lenses: above each function, and on each `RUN` line.

use ir_syntax::Span;
use ir_syntax::ir::Function;
use serde_json::json;
use tower_lsp::lsp_types::{CodeLens, Command, Range};

use super::capabilities::{ClientSupport, DEBUG, RUN, RUN_LINE, SHOW_OUTPUT, SHOW_PREVIEW};
use super::convert::command_at;
use super::document::View;
use crate::ide::lit::Test;
use crate::ide::running::{commented_arguments, needed_arguments};

/// Of the arguments in a title.
const SHOWN_LETTERS: usize = 30;

pub(super) fn code_lenses(view: &View, support: ClientSupport) -> Vec<CodeLens> {
    let mut lenses = Vec::new();
    let mut add = |span: Span, commands: Vec<Command>| {
        let position = view.text.position(span.start);
        let lens = |command| CodeLens { range: Range::new(position, position), command: Some(command), data: None };
        lenses.extend(commands.into_iter().map(lens));
    };
    let plain = |span: Span, title, command| command_at(view, view.text.position(span.start), title, command, []);
    for run in
        Test::new(&view.snapshot).filter(|_| !view.is_read_only()).map(|test| test.script.runs).unwrap_or_default()
    {
        add(run.span, vec![plain(run.span, "Run", RUN_LINE), plain(run.span, "Show output", SHOW_OUTPUT)]);
    }
    let functions = || {
        let entities = view.snapshot.modules().iter().flat_map(|module| module.entities().map(move |it| (module, it)));
        let named = entities
            .filter_map(|(module, it)| Some((module, it.value.function()?, it.key.map(|_| it.absolute(it.span))?)));
        named.filter(|&(.., span)| view.text.whole().covers(span))
    };
    for (.., span) in functions().filter(|_| view.config.preview_lens) {
        add(span, vec![plain(span, "Native code", SHOW_PREVIEW)]);
    }
    let can_run = view.config.run_lens && !view.is_read_only();
    for (_, function, span) in functions().filter(|(module, ..)| can_run && !module.is_fragment()) {
        add(span, run_commands(view, support, function, span));
    }
    lenses
}

/// In a test, "Run" means a `RUN` line, so a function has it only with an `; args:` comment.
fn run_commands(view: &View, support: ClientSupport, function: &Function, span: Span) -> Vec<Command> {
    let (position, lines) = (view.text.position(span.start), commented_arguments(&view.snapshot, span));
    let verbs = || [("Run", RUN)].into_iter().chain(support.debugs.then_some(("Debug", DEBUG)));
    if lines.is_empty() {
        let command = |(verb, command)| match needed_arguments(function) {
            needed if needed.is_empty() => command_at(view, position, verb, command, []),
            needed => command_at(view, position, verb, command, [("parameters", json!(needed))]),
        };
        return verbs().filter(|_| !view.snapshot.has_run_lines()).map(command).collect();
    }
    let for_line = |line: &String| {
        // VS Code draws `$(name)` in a title as an icon.
        let mut shown = line.chars().take(SHOWN_LETTERS).collect::<String>().replace("$(", "$ (");
        shown += if line.chars().nth(SHOWN_LETTERS).is_some() { "…" } else { "" };
        let command = |(verb, command)| {
            command_at(view, position, format!("{verb} {shown}").trim_end(), command, [("arguments", json!(line))])
        };
        verbs().map(command).collect::<Vec<_>>()
    };
    lines.iter().flat_map(for_line).collect()
}
