//! The code lenses: above each function, on each `RUN` line, and a pair's verdict.

use ir_syntax::Span;
use ir_syntax::ir::Function;
use serde_json::json;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{CodeLens, Command, Range};

use super::capabilities::{ClientSupport, DEBUG, PROVE, RUN, RUN_LINE, SHOW_OUTPUT, SHOW_PREVIEW, STEP_THROUGH};
use super::claims::Claim;
use super::convert::command_at;
use super::document::View;
use super::proving::obstacle_to_stepping;
use super::request::argument;
use super::server::Server;
use crate::ide::finding::shortened;
use crate::ide::lit::Test;
use crate::ide::proofs::{missing_target, summary};
use crate::ide::running::{commented_arguments, needed_arguments};
use crate::symbols::bare_name;

/// Of the arguments in a title.
const SHOWN_LETTERS: usize = 30;
const VERDICT_LETTERS: usize = 80;

/// VS Code draws `$(name)` in a title as an icon.
fn as_title(text: &str, letters: usize) -> String {
    shortened(text, letters).replace("$(", "$ (").replace(['\n', '\r'], " ")
}

pub(super) fn code_lenses(view: &View, support: ClientSupport) -> Vec<CodeLens> {
    let mut lenses = Vec::new();
    let mut add = |span: Span, commands: Vec<Command>| {
        let position = view.text.position(span.start);
        let lens = |command| CodeLens { range: Range::new(position, position), command: Some(command), data: None };
        lenses.extend(commands.into_iter().map(lens));
    };
    let plain = |span: Span, title: &str, command| command_at(view, view.text.position(span.start), title, command, []);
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
    if !view.config.prove.lens || !view.pairs.may_have_sources(&view.snapshot) {
        return lenses;
    }
    for (module, function, span) in functions() {
        if let Some(target) = missing_target(module, function) {
            add(span, vec![plain(span, &format!("no @{target} to compare with"), PROVE)]);
        }
    }
    lenses.extend(view.claims().iter().flat_map(|claim| pair_lenses(view, support, claim)));
    lenses
}

fn pair_lenses(view: &View, support: ClientSupport, claim: &Claim) -> Vec<CodeLens> {
    let lens = |span: Span, title: &str, command, side: Option<&str>| {
        let position = view.text.position(span.start);
        let command = match side {
            Some(side) => command_at(view, position, title, command, [("side", json!(side))]),
            None => command_at(view, position, title, command, []),
        };
        CodeLens { range: Range::new(position, position), command: Some(command), data: None }
    };
    // An excerpt has only one of the two.
    let above = if view.text.whole().covers(claim.source) { claim.source } else { claim.target };
    let Some(finding) = claim.finding() else {
        let waiting = lens(above, "proving…", PROVE, None);
        // A client that cannot be told to ask again gets the verdict by resolving the lens.
        let unresolved = CodeLens { command: None, data: Some(json!(waiting.command)), range: waiting.range };
        return vec![if support.refresh_lenses { waiting } else { unresolved }];
    };
    let mut lenses = vec![lens(above, &as_title(&summary(&finding.verdict), VERDICT_LETTERS), PROVE, None)];
    let can_step = support.steps_through
        && finding.counterexample().is_some_and(|found| found.target.harness.is_some())
        && obstacle_to_stepping(view).is_none();
    if let Some(pair) = claim.pair(&view.snapshot).filter(|_| can_step) {
        for (span, side, it) in [(claim.source, "source", pair.source), (claim.target, "target", pair.target)] {
            let name = as_title(&bare_name(it.module, it.function.name()), SHOWN_LETTERS);
            lenses.push(lens(span, &format!("Step through @{name}"), STEP_THROUGH, Some(side)));
        }
    }
    lenses
}

impl Server {
    /// Waits for the verdict of a pair.
    pub(super) async fn resolve_lens(&self, mut lens: CodeLens) -> Result<CodeLens> {
        if lens.command.is_none() {
            let mut command: Command = argument(lens.data.clone())?;
            let result = self.prove(argument(command.arguments.iter().flatten().next().cloned())?).await?;
            command.title = as_title(result["summary"].as_str().unwrap_or_default(), VERDICT_LETTERS);
            lens.command = Some(command);
        }
        Ok(lens)
    }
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
        let shown = as_title(line, SHOWN_LETTERS);
        let command = |(verb, command)| {
            command_at(view, position, format!("{verb} {shown}").trim_end(), command, [("arguments", json!(line))])
        };
        verbs().map(command).collect::<Vec<_>>()
    };
    lines.iter().flat_map(for_line).collect()
}
