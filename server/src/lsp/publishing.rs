//! What follows each change of a document: its diagnostics, and then the proofs of its pairs.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use tower_lsp::Client;
use tower_lsp::lsp_types::MessageType;

use super::capabilities::ClientSupport;
use super::convert;
use super::document::{Document, View};
use super::request::{in_background, in_background_until};
use crate::host::tidying;

/// What an edit frees often belongs to a thread that is idle, and that would never take it back.
const REVISIONS_BETWEEN_TIDYING: u64 = 256;
/// Of several pairs, each first gets this long, so that a hard one holds up no easy one.
const FIRST_TRY: Duration = Duration::from_millis(200);
/// The editor hears of quick verdicts no more often.
const BETWEEN_NEWS: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(super) struct Publisher {
    pub(super) client: Client,
    pub(super) support: ClientSupport,
}

/// `announce` is told that there are new verdicts, and whether one is a refutation.
fn prove_pairs(view: &View, cancelled: &AtomicBool, announce: impl Fn(bool)) {
    let open: Vec<_> = view.claims().iter().filter(|claim| claim.finding().is_none()).collect();
    for patience in (open.len() > 1).then_some(FIRST_TRY).into_iter().chain([Duration::MAX]) {
        let (mut news, mut since) = (None, Instant::now());
        for claim in open.iter().filter(|claim| claim.finding().is_none()) {
            if view.settle(claim, patience, cancelled).is_some() {
                news = news.max(Some(claim.is_refuted()));
            }
            if patience == Duration::MAX || since.elapsed() >= BETWEEN_NEWS {
                news.take().into_iter().for_each(&announce);
                since = Instant::now();
            }
        }
        news.into_iter().for_each(&announce);
    }
}

impl Publisher {
    /// Does nothing that a later change has taken over.
    pub(super) fn publish(self, document: Arc<Document>) {
        let revision = document.revision();
        tokio::spawn(async move {
            let is_current = self.send_diagnostics(&document, revision).await;
            if revision % REVISIONS_BETWEEN_TIDYING == REVISIONS_BETWEEN_TIDYING - 1 {
                tidying::tidy_soon();
            }
            if is_current {
                self.prove(document, revision).await;
            }
        });
    }

    /// Returns whether they were sent.
    async fn send_diagnostics(&self, document: &Arc<Document>, revision: u64) -> bool {
        let _in_order = document.publishing.lock().await;
        let (checked, support) = (document.clone(), self.support);
        let found = in_background(move |_| {
            let view = checked.view_of(revision);
            Ok(view.map(|view| (view.version, convert::diagnostics(&view, support, &checked.viewed()))))
        });
        match found.await {
            Ok(Some((version, diagnostics))) if document.revision() == revision => {
                self.client.publish_diagnostics(document.uri.clone(), diagnostics, Some(version)).await;
                return true;
            }
            Ok(_) => {}
            Err(error) => self.client.log_message(MessageType::ERROR, error.message).await,
        }
        false
    }

    async fn prove(&self, document: Arc<Document>, revision: u64) {
        let (sender, mut news) = tokio::sync::mpsc::unbounded_channel();
        let (proved, cancelled) = (document.clone(), Arc::default());
        document.cancel_on_revision(&cancelled);
        let work = in_background_until(cancelled, move |cancelled| {
            if let Some(view) = proved.view_of(revision).filter(|view| view.config.prove.lens && view.pairs.begin()) {
                prove_pairs(&view, cancelled, |is_refuted| _ = sender.send(is_refuted));
            }
            Ok(())
        });
        let work = tokio::spawn(work);
        while let Some(is_refuted) = news.recv().await {
            self.announce(&document, revision, is_refuted).await;
        }
        _ = work.await;
    }

    /// Has the editor show new verdicts.
    pub(super) async fn announce(&self, document: &Arc<Document>, revision: u64, is_refuted: bool) {
        self.refresh_lenses();
        if is_refuted && self.send_diagnostics(document, revision).await {
            self.refresh_hints();
        }
    }

    pub(super) fn refresh_lenses(&self) {
        if self.support.refresh_lenses {
            let client = self.client.clone();
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
    }

    pub(super) fn refresh_hints(&self) {
        if self.support.refresh_hints {
            let client = self.client.clone();
            tokio::spawn(async move { client.inlay_hint_refresh().await });
        }
    }
}
