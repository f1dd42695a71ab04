//! The edits behind code actions, which are worked out only when one is chosen.

use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Sender, channel};

use ir_syntax::{TextEdit, print};
use optimizer::pipeline::Pipeline;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{CodeAction, MessageType, Url, WorkspaceEdit};

use super::commands::argument;
use super::convert;
use super::document::View;
use super::server::{Server, failed};
use crate::host::threads::as_long_work;
use crate::ide::cursor::InFunction;
use crate::ide::passes::{self as ide_passes, Applied};
use crate::ide::rewrites::Rewrite;
use crate::job::Job;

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
type Found = std::result::Result<Vec<TextEdit>, String>;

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
    let mut applied = applied.map_err(failed)?;
    if let Some(missing) = here.module.missing_layout(here.function).filter(|_| applied.edits.is_empty()) {
        applied.reason = Some(applied.reason.into_iter().chain([missing.message]).collect::<Vec<_>>().join("; "));
    }
    Ok(applied)
}

impl Deferred {
    pub(super) fn edits(&self, view: &View, cancelled: &AtomicBool, progress: &Sender<u32>) -> Result<Found> {
        if view.version != self.version || self.offset > view.snapshot.len() {
            let message = "the text has changed since this action was offered".into();
            return Err(Error { message, ..Error::content_modified() });
        }
        let (edits, nothing): (Vec<TextEdit>, _) = match &self.work {
            Work::Upgrade => (as_long_work(|| view.snapshot.modules().iter().flat_map(print::upgrade).collect()), None),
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
                    as_long_work(|| ide_passes::on_module(&view.snapshot, module, &pipeline, cancelled, progress))
                        .map_err(failed)?;
                (edits, Some(format!("`{name}` found nothing to change in this module")))
            }
        };
        Ok(nothing.filter(|_| edits.is_empty()).map_or(Ok(edits), Err))
    }
}

impl Server {
    /// What `finish` makes of the edits. `None` if there is nothing to change, which the user is told.
    pub(super) async fn work_out<T: Send + 'static>(
        &self,
        deferred: Deferred,
        finish: impl FnOnce(&View, &[TextEdit]) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        let (uri, work) = (deferred.uri.clone(), deferred.work.clone());
        let run = move |view: &View, cancelled: &AtomicBool, progress: &Sender<u32>| {
            Ok(deferred.edits(view, cancelled, progress)?.map(|edits| finish(view, &edits)))
        };
        let found = match work {
            Work::OnModule(name) => self.with_progress(&uri, format!("Running {name} on the module"), run).await?,
            _ => self.with_view(&uri, move |view, cancelled| run(view, cancelled, &channel().0)).await?,
        };
        Ok(found.map_err(|nothing| self.tell(MessageType::INFO, nothing)).ok())
    }

    pub(super) async fn deferred_edit(&self, deferred: Deferred) -> Result<Option<WorkspaceEdit>> {
        let support = self.support();
        self.work_out(deferred, move |view, edits| convert::workspace_edit(view, support, edits)).await
    }

    pub(super) async fn resolve_action(&self, mut action: CodeAction) -> Result<CodeAction> {
        if action.data.is_some() {
            action.edit = self.deferred_edit(argument(action.data.clone())?).await?;
        }
        Ok(action)
    }
}
