//! Writing a test's check lines, as one edit.

use std::path::PathBuf;

use ir_syntax::{TextEdit, print};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, Diagnostic, MessageType, Range, TextDocumentPositionParams, Url, WorkspaceEdit,
};

use super::capabilities::UPDATE_CHECKS;
use super::convert::{command_at, workspace_edit};
use super::document::View;
use super::request::failed;
use super::server::Server;
use crate::host::llvm::checkout;
use crate::host::llvm::update::Job;
use crate::host::threads::lock;
use crate::ide::finding::shortened;
use crate::ide::lit::Test;
use crate::ide::lit::update::{Refusal, Request, function_at};

const NAME_LETTERS: usize = 40;
/// A message has room for so many.
const SHOWN_NOTES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Scope {
    Function,
    File,
}

#[derive(Deserialize)]
pub(super) struct Params {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    /// With none, the function at the position, or outside any the file.
    scope: Option<Scope>,
}

/// No edit means that there is nothing to change.
type Found = std::result::Result<(Option<WorkspaceEdit>, Vec<String>), Refusal>;

/// They carry a command, since the edit needs LLVM and the user's trust. On a failed check they are quick fixes.
pub(super) fn actions(view: &View, range: Range, wants_fixes: bool) -> Vec<CodeAction> {
    let Some(test) = Test::new(&view.snapshot).filter(Test::runs_file_check) else { return Vec::new() };
    let [module] = view.snapshot.modules() else { return Vec::new() };
    let is_here = |failure: &&Diagnostic| {
        failure.source.as_deref() == Some("FileCheck")
            && (range.start.line..=range.end.line).contains(&failure.range.start.line)
    };
    let failures: Vec<_> = lock(&view.failures).values().flatten().filter(is_here).cloned().collect();
    let failures = (wants_fixes && !failures.is_empty()).then_some(failures);
    let action = |subject: &str, scope: Scope, kind: &str| {
        let title = format!("Update the checks of {subject}");
        CodeAction {
            command: Some(command_at(view, range.start, &title, UPDATE_CHECKS, [("scope", json!(scope))])),
            kind: Some(if failures.is_some() { "quickfix" } else { kind }.to_owned().into()),
            diagnostics: failures.clone(),
            title,
            ..CodeAction::default()
        }
    };
    let function = function_at(&test, module, view.text.offset(range.start));
    let function = function.map(|_| action("this function", Scope::Function, "refactor.rewrite.checks"));
    function.into_iter().chain([action("this file", Scope::File, "source.checks")]).collect()
}

fn request_for(view: &View, Params { place, scope }: &Params) -> Result<Request> {
    let test = Test::new(&view.snapshot).ok_or_else(|| failed("this file has no RUN line"))?;
    let offset = view.text.offset(place.position);
    let here = view.snapshot.module_at(offset).and_then(|module| function_at(&test, module, offset));
    match (scope, here) {
        _ if view.is_read_only() => Err(failed("an excerpt cannot be changed")),
        (Some(Scope::Function), None) => Err(failed("the cursor is in no function")),
        (Some(Scope::File), _) => Ok(Request::default()),
        (_, function) => Ok(Request { function, is_forced: false }),
    }
}

impl Server {
    pub(super) async fn update_checks(&self, params: Params) -> Result<Value> {
        let uri = &params.place.text_document.uri.clone();
        let (version, mut request) =
            self.with_view(uri, move |view, _| Ok((view.version, request_for(view, &params)?))).await?;
        let trusted = self.require_trust(uri).await?.and_then(|folder| folder.canonicalize().ok());
        // Trust in a folder says nothing about a script above it.
        let script = uri.to_file_path().ok().and_then(|path| checkout::script_for(&path));
        let script = script.filter(|script| trusted.is_some_and(|folder| script.starts_with(folder)));
        let mut found = self.find_checks(uri, version, request.clone(), script.clone()).await?;
        if let Err(Refusal::HandWritten(why)) = &found {
            let question = format!("Replace hand-written checks with generated ones? In this test, {why}.");
            if !self.agrees(question, "Replace").await {
                self.tell(MessageType::INFO, format!("The checks stay, since {why}"));
                return Ok(json!({ "changed": false }));
            }
            request.is_forced = true;
            found = self.find_checks(uri, version, request.clone(), script).await?;
        }
        let (edit, notes) = found.map_err(|(Refusal::HandWritten(why) | Refusal::Other(why))| failed(why))?;
        let changed = edit.is_some();
        if let Some(edit) = edit {
            let reply = self.ask(|client| async move { client.apply_edit(edit).await }).await;
            if !reply.is_some_and(|reply| reply.applied) {
                return Err(failed("the editor did not take the new checks"));
            }
        }
        let subject =
            request.function.map_or("this file".to_owned(), |it| format!("`@{}`", shortened(&it, NAME_LETTERS)));
        let mut message = match (changed, notes.is_empty()) {
            (true, _) => format!("Updated the checks of {subject}"),
            (false, true) => format!("The checks of {subject} are up to date"),
            (false, false) => format!("No check of {subject} has changed"),
        };
        notes.iter().take(SHOWN_NOTES).for_each(|note| message += &format!("; {note}"));
        if notes.len() > SHOWN_NOTES {
            message += &format!("; and {} more", notes.len() - SHOWN_NOTES);
        }
        self.tell(if notes.is_empty() { MessageType::INFO } else { MessageType::WARNING }, message);
        Ok(json!({ "changed": changed }))
    }

    async fn find_checks(&self, uri: &Url, version: i32, request: Request, script: Option<PathBuf>) -> Result<Found> {
        let support = self.support();
        self.with_progress(uri, "Updating the checks".to_owned(), move |view, cancelled, _| {
            // The user may have typed while a question was open.
            if view.version != version {
                return Err(Error::content_modified());
            }
            let (snapshot, path) = (&view.snapshot, view.uri.to_file_path().ok());
            let job = Job { snapshot, path: path.as_deref(), request: &request, script: script.as_deref() };
            Ok(view.llvm().update_checks(&job, cancelled).map(|updated| {
                let edits = print::refine(snapshot, &[TextEdit::replace(snapshot.span(), &updated.text[..])]);
                ((!edits.is_empty()).then(|| workspace_edit(view, support, &edits)), updated.notes)
            }))
        })
        .await
    }
}
