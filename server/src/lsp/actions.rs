//! Code actions, code lenses, and the commands that they run.

use std::sync::atomic::{AtomicBool, Ordering};

use ir_syntax::{Span, print};
use optimizer::passes;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, CodeActionOrCommand, CodeActionParams, CodeLens, Command,
    ExecuteCommandParams, MessageType, Position, Range, ShowDocumentParams, TextDocumentIdentifier,
    TextDocumentPositionParams, Url, WorkspaceEdit,
};

use super::capabilities::ClientSupport;
use super::convert;
use super::document::{View, lock};
use super::extensions::native_preview;
use super::server::{Server, failed};
use crate::ide::cursor::{InFunction, line_around};
use crate::ide::passes::{self as ide_passes, Offer, Prospect};
use crate::ide::rewrites::Rewrite;

pub(super) const APPLY: &str = "irlsp.server.apply";
pub(super) const SHOW_PREVIEW: &str = "irlsp.server.showPreview";
pub(super) const SHOW_EXTRACT: &str = "irlsp.server.showExtract";

/// An edit that has been offered and is not worked out yet.
#[derive(Clone, Serialize, Deserialize)]
struct Deferred {
    uri: Url,
    version: i32,
    offset: u32,
    work: Work,
}

#[derive(Clone, Serialize, Deserialize)]
enum Work {
    Pass(String),
    Rewrite(Rewrite),
    Upgrade,
}

impl Deferred {
    /// The inner error says that there is nothing to change, and why.
    fn edit(
        &self,
        view: &View,
        support: ClientSupport,
        cancelled: &AtomicBool,
    ) -> Result<std::result::Result<WorkspaceEdit, String>> {
        if view.version != self.version || self.offset > view.snapshot.len() {
            return Err(Error {
                message: "the text has changed since this action was offered".into(),
                ..Error::content_modified()
            });
        }
        let edits = match &self.work {
            Work::Upgrade => view.snapshot.modules().iter().flat_map(print::upgrade).collect(),
            Work::Rewrite(rewrite) => {
                let here = InFunction::at(&view.snapshot, self.offset).ok_or_else(Error::content_modified)?;
                rewrite.edits(&view.snapshot, &here).map_err(failed)?
            }
            Work::Pass(name) => {
                let (here, pass) = (
                    InFunction::checked(&view.snapshot, self.offset).map_err(failed)?,
                    passes::look_up(name).map_err(failed)?,
                );
                let applied = ide_passes::apply(&view.snapshot, &here, pass, cancelled).map_err(failed)?;
                if applied.edits.is_empty() {
                    let why = if let Prospect::Nothing(Some(why)) = applied.offer.prospect {
                        format!(": {why}")
                    } else {
                        String::new()
                    };
                    return Ok(Err(format!("`{name}` found nothing to change in `{}`{why}", here.name())));
                }
                applied.edits
            }
        };
        Ok(Ok(convert::workspace_edit(view, support, &edits)))
    }
}

/// What the passes would do at the cursor, worked out once for each version.
pub(super) fn offers(view: &View, here: &InFunction<'_>, cancelled: &AtomicBool) -> Result<Vec<Offer>> {
    let key = (here.span().start, ide_passes::loop_at(here));
    if let Some(known) = lock(&view.offers).get(&key) {
        return Ok(known.clone());
    }
    let offers = ide_passes::offers(here, key.1, cancelled);
    if cancelled.load(Ordering::Relaxed) {
        return Err(Error::request_cancelled());
    }
    lock(&view.offers).insert(key, offers.clone());
    Ok(offers)
}

fn command_at(view: &View, position: Position, title: &str, command: &str) -> Command {
    let place = TextDocumentPositionParams::new(TextDocumentIdentifier::new(view.uri.clone()), position);
    Command::new(title.to_owned(), command.to_owned(), Some(vec![json!(place)]))
}

fn action(title: impl Into<String>, kind: impl Into<String>) -> CodeAction {
    CodeAction { title: title.into(), kind: Some(CodeActionKind::from(kind.into())), ..CodeAction::default() }
}

fn quick_fixes(view: &View, support: ClientSupport, range: Span) -> Vec<CodeAction> {
    let lines = line_around(&view.snapshot, range.start).to(line_around(&view.snapshot, range.end));
    let near = crate::check::apply_levels(&view.snapshot, &view.config, view.snapshot.diagnostics())
        .into_iter()
        .filter(|diagnostic| diagnostic.span.start <= lines.end && lines.start <= diagnostic.span.end);
    let fixes_of = |diagnostic: ir_syntax::Diagnostic| {
        let fixes = crate::ide::fixes::fixes(&view.snapshot, &diagnostic);
        let is_only = fixes.len() == 1;
        fixes.into_iter().map(move |fix| CodeAction {
            diagnostics: Some(vec![convert::diagnostic(view, support, &diagnostic)]),
            edit: Some(convert::workspace_edit(view, support, &fix.edits)),
            is_preferred: Some(is_only),
            ..action(fix.title, "quickfix")
        })
    };
    near.flat_map(fixes_of).collect()
}

/// Each with the work that would give its edit, if it has one.
fn function_actions(
    view: &View,
    support: ClientSupport,
    here: &InFunction<'_>,
    with_passes: bool,
    cancelled: &AtomicBool,
) -> Result<Vec<(CodeAction, Option<Work>)>> {
    let is_checked = here.module.first_error_in(here.function).is_none();
    let (mut entries, mut disabled) = (Vec::new(), Vec::new());
    for offer in if is_checked && with_passes { offers(view, here, cancelled)? } else { Vec::new() } {
        let action = action(offer.title(), format!("refactor.rewrite.pass.{}", offer.pass.name));
        match offer.prospect {
            Prospect::Nothing(Some(reason)) if support.disabled_actions => {
                disabled.push((CodeAction { disabled: Some(CodeActionDisabled { reason }), ..action }, None))
            }
            Prospect::Nothing(_) => {}
            _ => entries.push((action, Some(Work::Pass(offer.pass.name.to_owned())))),
        }
    }
    for rewrite in Rewrite::available(here) {
        let entry = (action(rewrite.title(), "refactor.rewrite"), Some(Work::Rewrite(rewrite)));
        entries.insert(if rewrite == Rewrite::InvertBranch { 0 } else { entries.len() }, entry);
    }
    let position = view.text.position(here.function.base() + here.offset);
    for (title, command) in [("Show native code", SHOW_PREVIEW), ("Copy function to a module of its own", SHOW_EXTRACT)]
        .into_iter()
        .filter(|_| is_checked)
    {
        entries.push((
            CodeAction {
                command: Some(command_at(view, position, title, command)),
                ..action(title, "refactor.preview")
            },
            None,
        ));
    }
    entries.extend(disabled);
    Ok(entries)
}

pub(super) fn code_actions(
    view: &View,
    support: ClientSupport,
    params: &CodeActionParams,
    cancelled: &AtomicBool,
) -> Result<Vec<CodeActionOrCommand>> {
    // A kind is wanted if it lies under, or above, one that was asked for.
    let is_wanted = |kind: &str| {
        let overlaps = |asked: &CodeActionKind| {
            kind.split('.').zip(asked.as_str().split_terminator('.')).all(|(ours, theirs)| ours == theirs)
        };
        params.context.only.as_ref().is_none_or(|only| only.iter().any(overlaps))
    };
    let range = view.text.span(params.range);
    let mut actions = if is_wanted("quickfix") { quick_fixes(view, support, range) } else { Vec::new() };
    let here = InFunction::at(&view.snapshot, range.start);
    let mut entries = match &here {
        Some(here) => function_actions(view, support, here, is_wanted("refactor.rewrite.pass"), cancelled)?,
        None => Vec::new(),
    };
    if view.snapshot.modules().iter().any(|module| module.has_typed_pointers()) {
        entries.push((
            action("Upgrade old syntax: write every typed pointer as `ptr`", "source.upgrade"),
            Some(Work::Upgrade),
        ));
    }
    let is_cheap = support.action_literals && here.as_ref().is_some_and(|here| !ide_passes::is_too_long_to_try(here));
    for (mut action, work) in entries {
        if let Some(work) = work {
            let is_cheap = is_cheap && !matches!(work, Work::Upgrade);
            let deferred = Deferred { uri: view.uri.clone(), version: view.version, offset: range.start, work };
            if support.resolves_edits && support.action_literals {
                action.data = Some(json!(deferred));
            } else if let Some(Ok(Ok(edit))) = is_cheap.then(|| deferred.edit(view, support, cancelled)) {
                action.edit = Some(edit);
            } else {
                action.command =
                    Some(Command::new(action.title.clone(), APPLY.to_owned(), Some(vec![json!(deferred)])));
            }
        }
        actions.push(action);
    }
    actions.retain(|action| {
        action.kind.as_ref().is_some_and(|kind| {
            let is_under =
                |asked: &CodeActionKind| is_wanted(kind.as_str()) && kind.as_str().starts_with(asked.as_str());
            params.context.only.as_ref().is_none_or(|only| only.iter().any(is_under))
        })
    });
    let for_client = |action: CodeAction| {
        if support.action_literals { Some(action.into()) } else { action.command.map(CodeActionOrCommand::Command) }
    };
    Ok(actions.into_iter().filter_map(for_client).collect())
}

pub(super) fn code_lenses(view: &View) -> Vec<CodeLens> {
    let functions =
        view.snapshot.modules().iter().flat_map(|module| module.functions()).filter(|_| view.config.preview_lens);
    let lens = |position| CodeLens {
        range: Range::new(position, position),
        command: Some(command_at(view, position, "Native code", SHOW_PREVIEW)),
        data: None,
    };
    functions.map(|function| lens(view.text.position(function.absolute(function.header().span).start))).collect()
}

fn argument<T: serde::de::DeserializeOwned>(value: Option<serde_json::Value>) -> Result<T> {
    serde_json::from_value(value.unwrap_or_default()).map_err(|error| Error::invalid_params(error.to_string()))
}

impl Server {
    /// `None` if there is nothing to change, which the user is told.
    async fn deferred_edit(&self, deferred: Deferred) -> Result<Option<WorkspaceEdit>> {
        let (uri, support) = (deferred.uri.clone(), self.support());
        let edit = self.with_view(&uri, move |view, cancelled| deferred.edit(view, support, cancelled)).await?;
        Ok(edit.map_err(|nothing| self.tell(MessageType::INFO, nothing)).ok())
    }

    pub(super) async fn resolve_action(&self, mut action: CodeAction) -> Result<CodeAction> {
        if action.data.is_some() {
            action.edit = self.deferred_edit(argument(action.data.clone())?).await?;
        }
        Ok(action)
    }

    pub(super) async fn run_command(&self, params: ExecuteCommandParams) -> Result<()> {
        let first = params.arguments.into_iter().next();
        let extension = match &params.command[..] {
            SHOW_PREVIEW => "s",
            SHOW_EXTRACT => "ll",
            APPLY => {
                if let Some(edit) = self.deferred_edit(argument(first)?).await? {
                    self.ask(|client| async move { client.apply_edit(edit).await }).await;
                }
                return Ok(());
            }
            other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
        };
        let place: TextDocumentPositionParams = argument(first)?;
        let folder =
            self.scratch_folder().map_err(|error| failed(format!("cannot make a temporary folder: {error}")))?;
        let write = move |view: &View, _: &AtomicBool| {
            let here = InFunction::checked(&view.snapshot, view.text.offset(place.position)).map_err(failed)?;
            let text = match extension {
                "s" => (native_preview(view, &here, view.config.syntax)?.text + "\n").into_bytes(),
                _ => print::extract(here.module, here.function),
            };
            let stem: String = here
                .bare_name()
                .chars()
                .filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_')
                .take(60)
                .collect();
            let path = folder.join(format!("{}.{extension}", if stem.is_empty() { "function" } else { &stem }));
            crate::host::files::write(Some(&path), [&text[..]]).map_err(failed)?;
            Ok(path)
        };
        let path = self.with_view(&place.text_document.uri, write).await?;
        let uri = Url::from_file_path(&path).map_err(|()| Error::internal_error())?;
        let show = ShowDocumentParams { uri, external: Some(false), take_focus: Some(true), selection: None };
        if !self.support().show_document
            || self.ask(|client| async move { client.show_document(show).await }).await != Some(true)
        {
            self.tell(MessageType::INFO, format!("irlsp wrote {}", path.display()));
        }
        Ok(())
    }
}
