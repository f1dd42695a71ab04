//! The work behind code actions and lenses: edits that were put off, and documents to show.

use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Sender, channel};

use ir_syntax::{TextEdit, print};
use optimizer::pipeline::Pipeline;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, ExecuteCommandParams, MessageType, ShowDocumentParams, TextDocumentPositionParams, Url, WorkspaceEdit,
};

use super::capabilities::ClientSupport;
use super::convert;
use super::document::View;
use super::native::{Choice, native_preview};
use super::server::{Server, failed};
use crate::ide::cursor::InFunction;
use crate::ide::passes::{self as ide_passes, Applied};
use crate::ide::rewrites::Rewrite;
use crate::job::Job;

pub(super) const APPLY: &str = "irlsp.server.apply";
pub(super) const SHOW_PREVIEW: &str = "irlsp.server.showPreview";
pub(super) const SHOW_EXTRACT: &str = "irlsp.server.showExtract";

/// An edit that has been offered and is not worked out yet.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Deferred {
    pub(super) uri: Url,
    pub(super) version: i32,
    pub(super) offset: u32,
    pub(super) work: Work,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Work {
    /// A job's name.
    OnFunction(String),
    OnModule(String),
    Rewrite(Rewrite),
    Upgrade,
}

/// The error says that there is nothing to change, and why.
type Found = std::result::Result<WorkspaceEdit, String>;

pub(super) fn run_job(view: &View, here: &InFunction<'_>, job: &Job, cancelled: &AtomicBool) -> Result<Applied> {
    let through_llvm = |pipeline| {
        let opt = view.config.llvm.tool("opt", here.module, cancelled)?;
        let result = opt.apply(pipeline, &view.snapshot, here.module, Some(here.function), true)?;
        Ok(Applied::new(&view.snapshot, here, &result, Vec::new()))
    };
    let applied = match job {
        Job::Pass(pass) => ide_passes::apply(&view.snapshot, here, pass, cancelled),
        Job::Level(level) => ide_passes::optimize(&view.snapshot, here, *level, cancelled),
        Job::Llvm(pipeline) => through_llvm(pipeline),
    };
    applied.map_err(failed)
}

impl Deferred {
    pub(super) fn edit(
        &self,
        view: &View,
        support: ClientSupport,
        cancelled: &AtomicBool,
        progress: &Sender<u32>,
    ) -> Result<Found> {
        if view.version != self.version || self.offset > view.snapshot.len() {
            let message = "the text has changed since this action was offered".into();
            return Err(Error { message, ..Error::content_modified() });
        }
        let (edits, nothing): (Vec<TextEdit>, _) = match &self.work {
            Work::Upgrade => (view.snapshot.modules().iter().flat_map(print::upgrade).collect(), None),
            Work::Rewrite(rewrite) => {
                let here = InFunction::at(&view.snapshot, self.offset).ok_or_else(Error::content_modified)?;
                (rewrite.edits(&view.snapshot, &here).map_err(failed)?, None)
            }
            Work::OnFunction(name) => {
                let here = InFunction::checked(&view.snapshot, self.offset).map_err(failed)?;
                let applied = run_job(view, &here, &Job::named(name).map_err(failed)?, cancelled)?;
                let why = applied.reason.map(|why| format!(": {why}")).unwrap_or_default();
                (applied.edits, Some(format!("`{name}` found nothing to change in `{}`{why}", here.name())))
            }
            Work::OnModule(name) => {
                let module = view.snapshot.module_at(self.offset).ok_or_else(Error::content_modified)?;
                let pipeline = match Job::named(name).map_err(failed)? {
                    Job::Pass(pass) => Pipeline::of([pass]),
                    Job::Level(level) => Pipeline::for_level(level),
                    Job::Llvm(_) => return Err(Error::invalid_params("LLVM's passes are applied to one function")),
                };
                let edits =
                    ide_passes::on_module(&view.snapshot, module, &pipeline, cancelled, progress).map_err(failed)?;
                (edits, Some(format!("`{name}` found nothing to change in this module")))
            }
        };
        Ok(nothing.filter(|_| edits.is_empty()).map_or_else(|| Ok(convert::workspace_edit(view, support, &edits)), Err))
    }
}

fn argument<T: serde::de::DeserializeOwned>(value: Option<serde_json::Value>) -> Result<T> {
    serde_json::from_value(value.unwrap_or_default()).map_err(|error| Error::invalid_params(error.to_string()))
}

impl Server {
    /// `None` if there is nothing to change, which the user is told.
    async fn deferred_edit(&self, deferred: Deferred) -> Result<Option<WorkspaceEdit>> {
        let (uri, support) = (deferred.uri.clone(), self.support());
        let edit = match &deferred.work {
            Work::OnModule(name) => {
                self.with_progress(&uri, format!("Running {name} on the module"), move |view, cancelled, progress| {
                    deferred.edit(view, support, cancelled, progress)
                })
                .await?
            }
            _ => {
                self.with_view(&uri, move |view, cancelled| deferred.edit(view, support, cancelled, &channel().0))
                    .await?
            }
        };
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
        let write = move |view: &View, cancelled: &AtomicBool| {
            let here = InFunction::checked(&view.snapshot, view.text.offset(place.position)).map_err(failed)?;
            let text = match extension {
                "s" => (native_preview(view, &here, &Choice::default(), cancelled)?.text + "\n").into_bytes(),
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
