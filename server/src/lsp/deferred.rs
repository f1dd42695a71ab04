//! The edits behind code actions, which are worked out only when one is chosen.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use ir_syntax::{Span, TextEdit, print};
use optimizer::pipeline::Pipeline;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{CodeAction, MessageType, Url, WorkspaceEdit};

use super::document::View;
use super::request::{argument, failed, in_background_until};
use super::server::Server;
use super::{audits, convert};
use crate::host::threads::as_long_work;
use crate::ide::compare;
use crate::ide::cursor::InFunction;
use crate::ide::passes as ide_passes;
use crate::ide::proofs::summary;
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
    Compare,
    Upgrade,
    /// The counts of the last run.
    Weights,

    /// For a client that takes no edit in an action, or no version in an edit: where each starts and ends, and its text.
    Edits(Vec<(u32, u32, String)>),
}

/// Passes that share one entry of a menu, each with its title.
#[derive(Serialize, Deserialize)]
pub(super) struct PassGroup {
    pub(super) passes: Vec<(String, Deferred)>,
    pub(super) as_diff: bool,
}

/// How long a menu waits for the prover, for each pass.
const BEFORE_OFFERING: Duration = Duration::from_millis(100);

/// What edits are wanted for, which decides how long a pass's wait for the prover.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Show,
    /// Inside an action in a menu. It fails unless the prover is done in that time.
    Offer,
    Apply,
}

/// The error says that there is nothing to change, and why.
type Found = std::result::Result<Vec<TextEdit>, String>;

impl Deferred {
    pub(super) fn edits(
        &self,
        view: &View,
        purpose: Purpose,
        cancelled: &AtomicBool,
        progress: &Sender<u32>,
    ) -> Result<Found> {
        if view.version != self.version || self.offset > view.snapshot.len() {
            let message = "the text has changed since this action was offered".into();
            return Err(Error { message, ..Error::content_modified() });
        }
        let (edits, nothing): (Vec<TextEdit>, _) = match &self.work {
            Work::Edits(edits) => {
                let edit = |(start, end, text): &(u32, u32, String)| {
                    TextEdit::replace(Span::at(*start).to(Span::at(*end)), &text[..])
                };
                (edits.iter().map(edit).collect(), None)
            }
            Work::Upgrade => (as_long_work(|| view.snapshot.modules().iter().flat_map(print::upgrade).collect()), None),
            Work::Weights => {
                let (observed, module) =
                    view.observed().zip(view.snapshot.module_at(self.offset)).ok_or_else(Error::content_modified)?;
                let edits = as_long_work(|| observed.as_weights(&view.snapshot, module)).map_err(failed)?.edits;
                (edits, Some("the weights are these counts already".to_owned()))
            }
            Work::Rewrite(rewrite) => {
                let here = InFunction::at(&view.snapshot, self.offset).ok_or_else(Error::content_modified)?;
                let edits = rewrite.edits(&view.snapshot, &here).map_err(failed)?;
                (edits, Some(format!("\"{}\" found nothing to change in `{}`", rewrite.title(), here.name())))
            }
            Work::Compare => {
                let here = InFunction::checked(&view.snapshot, self.offset).map_err(failed)?;
                (vec![compare::copies(&view.snapshot, &here).map_err(failed)?.edit], None)
            }
            Work::OnFunction(name) => {
                let here = InFunction::checked(&view.snapshot, self.offset).map_err(failed)?;
                let job = Job::named(name).map_err(failed)?;
                let applied = view.runs.apply(&view.snapshot, &here, &job, &view.llvm(), cancelled).map_err(failed)?;
                let approve = |patience| audits::approve(view, &here, &job, patience, cancelled);
                match purpose {
                    Purpose::Apply => drop(approve(audits::BEFORE_APPLYING)?),
                    Purpose::Offer if approve(BEFORE_OFFERING)?.is_some_and(|audit| audit.is_cut_short) => {
                        return Err(failed("the prover needs more time"));
                    }
                    Purpose::Offer | Purpose::Show => {}
                }
                let why = applied.reason.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
                (applied.edits.clone(), Some(format!("`{name}` found nothing to change in `{}`{why}", here.name())))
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
        purpose: Purpose,
        finish: impl FnOnce(&View, &[TextEdit]) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        let (uri, work) = (deferred.uri.clone(), deferred.work.clone());
        let run = move |view: &View, cancelled: &AtomicBool, progress: &Sender<u32>| {
            Ok(deferred.edits(view, purpose, cancelled, progress)?.map(|edits| finish(view, &edits)))
        };
        let found = match work {
            Work::OnModule(name) => self.with_progress(&uri, format!("Running {name} on the module"), run).await?,
            _ => self.with_view(&uri, move |view, cancelled| run(view, cancelled, &channel().0)).await?,
        };
        Ok(found.map_err(|nothing| self.tell(MessageType::INFO, nothing)).ok())
    }

    /// Says the verdict on a pass whose diff is on show, once it comes. No request waits for it.
    pub(super) fn tell_verdict(&self, Deferred { uri, version, offset, work }: Deferred) -> Result<()> {
        let (Work::OnFunction(name), document) = (work, self.document(&uri)?) else { return Ok(()) };
        let (client, cancelled) = (self.client.clone(), Arc::default());
        document.cancel_on_revision(&cancelled);
        let verdict = in_background_until(cancelled, move |cancelled| {
            let view =
                Some(document.view()).filter(|view| view.version == version).ok_or_else(Error::content_modified)?;
            let (here, job) =
                (InFunction::checked(&view.snapshot, offset).map_err(failed)?, Job::named(&name).map_err(failed)?);
            Ok(audits::of_job(&view, &here, &job, Duration::MAX, cancelled)?.map(|audit| match &audit.warning {
                Some(warning) => (MessageType::WARNING, warning.clone()),
                None => (MessageType::INFO, format!("`{name}` on `{}`: {}", here.name(), summary(&audit.verdict))),
            }))
        });
        tokio::spawn(async move {
            if let Ok(Some((kind, message))) = verdict.await {
                client.show_message(kind, message).await;
            }
        });
        Ok(())
    }

    pub(super) async fn deferred_edit(&self, deferred: Deferred) -> Result<Option<WorkspaceEdit>> {
        let support = self.support();
        self.work_out(deferred, Purpose::Apply, move |view, edits| convert::workspace_edit(view, support, edits)).await
    }

    pub(super) async fn resolve_action(&self, mut action: CodeAction) -> Result<CodeAction> {
        if action.data.is_some() {
            // Editors only log an error here, and the action would seem to do nothing.
            let show = |error: &Error| self.tell(MessageType::WARNING, format!("{}: {}", action.title, error.message));
            action.edit = self.deferred_edit(argument(action.data.clone())?).await.inspect_err(show)?;
        }
        Ok(action)
    }
}
