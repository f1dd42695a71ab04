//! The server's state, and how work is scheduled on it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    ConfigurationItem, MessageType, ProgressToken, TextDocumentItem, TextDocumentPositionParams, Url,
};

use super::capabilities::ClientSupport;
use super::document::{Document, View};
use super::positions::Text;
use super::publishing::Publisher;
use super::request::{failed, in_background_until};
use super::settings::Settings;
use super::shelf::{Shelf, is_excerpt};
use super::summary::Summary;
use crate::config::Config;
use crate::host::threads::lock;
use crate::host::tidying;
use crate::host::workspace::Catalog;
use crate::ide::cursor::InFunction;

pub(super) struct Server {
    pub(super) client: Client,
    pub(super) support: OnceLock<ClientSupport>,
    pub(super) roots: Mutex<Vec<PathBuf>>,
    pub(super) catalog: Arc<Catalog<Summary>>,
    /// The flag that cancels each piece of work whose progress is shown.
    pub(super) tasks: Mutex<FxHashMap<ProgressToken, Arc<AtomicBool>>>,
    pub(super) shelf: Arc<Shelf>,
    /// The folders whose tests the user has agreed to run.
    pub(super) trusted: Mutex<FxHashSet<Option<PathBuf>>>,
    pub(super) settings: Settings,
    documents: Mutex<FxHashMap<Url, Arc<Document>>>,
    /// Holds the files that are shown to an editor with no plugin.
    scratch: Mutex<Option<tempfile::TempDir>>,
}

impl Server {
    pub(super) fn new(client: Client) -> Self {
        Self {
            client,
            support: OnceLock::new(),
            roots: Mutex::default(),
            catalog: Arc::default(),
            tasks: Mutex::default(),
            shelf: Arc::default(),
            trusted: Mutex::default(),
            documents: Mutex::default(),
            settings: Settings::default(),
            scratch: Mutex::default(),
        }
    }

    pub(super) fn support(&self) -> ClientSupport {
        self.support.get().copied().unwrap_or_default()
    }

    pub(super) fn document(&self, uri: &Url) -> Result<Arc<Document>> {
        lock(&self.documents).get(uri).cloned().ok_or_else(|| Error::invalid_params(format!("{uri} is not open")))
    }

    pub(super) fn documents(&self) -> Vec<Arc<Document>> {
        let mut all: Vec<_> = lock(&self.documents).values().cloned().collect();
        all.sort_by(|one, other| one.uri.cmp(&other.uri));
        all
    }

    /// Runs work on the document as it is now. If an edit overtakes it, its positions would be stale, and it fails.
    pub(super) async fn with_view<T: Send + 'static>(
        &self,
        uri: &Url,
        work: impl FnOnce(&View, &AtomicBool) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with_view_until(uri, Arc::default(), work).await
    }

    /// Runs work on the error-free function at a position, and adds the function's name and range to its result.
    pub(super) async fn on_function(
        &self,
        place: TextDocumentPositionParams,
        work: impl FnOnce(&View, &InFunction<'_>, &AtomicBool) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let work = move |view: &View, cancelled: &_| {
            let offset = view.text.offset(place.position);
            // A view may keep a function's last result while that function has an error, but no other's.
            let data = || InFunction::at(&view.snapshot, offset).map(|here| json!({ "function": here.bare_name() }));
            let here =
                InFunction::checked(&view.snapshot, offset).map_err(|why| Error { data: data(), ..failed(why) })?;
            let mut result = work(view, &here, cancelled)?;
            (result["function"], result["range"]) = (json!(here.bare_name()), json!(view.text.range(here.span())));
            Ok(result)
        };
        self.with_view(&place.text_document.uri, work).await
    }

    /// As [`Self::with_view`], with a flag that others can set to cancel it.
    pub(super) async fn with_view_until<T: Send + 'static>(
        &self,
        uri: &Url,
        cancelled: Arc<AtomicBool>,
        work: impl FnOnce(&View, &AtomicBool) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let document = self.document(uri)?;
        let version = document.version();
        document.cancel_on_change(&cancelled);
        in_background_until(cancelled, move |cancelled| {
            let run = |view: Arc<View>| match cancelled.load(Ordering::Relaxed) {
                true => Err(Error::request_cancelled()),
                false => work(&view, cancelled),
            };
            let outcome = Some(document.view()).filter(|view| view.version == version).map(run);
            match outcome.filter(|_| document.version() == version) {
                Some(_) if cancelled.load(Ordering::Relaxed) => Err(Error::request_cancelled()),
                Some(outcome) => outcome,
                None => Err(Error {
                    message: "the text changed while irlsp worked on it".into(),
                    ..Error::content_modified()
                }),
            }
        })
        .await
    }

    pub(super) fn open(&self, item: TextDocumentItem) {
        let (text, config) = (Text::new(&item.text, self.support().encoding), self.config_for(&item.uri));
        let document = Arc::new(Document::new(item.uri.clone(), item.version, text, config, self.shelf.clone()));
        lock(&self.documents).insert(item.uri, document.clone()).inspect(|replaced| replaced.close());
        self.publish(document);
    }

    pub(super) async fn close(&self, uri: Url) {
        let Some(document) = lock(&self.documents).remove(&uri) else { return };
        document.close();
        let file = is_excerpt(&uri).then(|| self.shelf.release());
        let publishing = document.publishing.lock().await;
        // It may have been opened again in the meantime.
        if self.document(&uri).is_err() {
            self.client.publish_diagnostics(uri, Vec::new(), None).await;
        }
        drop(publishing);
        tidying::discard((document, file));
    }

    pub(super) fn publisher(&self) -> Publisher {
        Publisher { client: self.client.clone(), support: self.support() }
    }

    pub(super) fn publish(&self, document: Arc<Document>) {
        self.publisher().publish(document);
    }

    /// The settings for a document. What is wrong with them is shown.
    pub(super) fn config_for(&self, uri: &Url) -> Config {
        let (config, problems) = self.settings.for_document(uri);
        problems.into_iter().for_each(|problem| self.tell(MessageType::WARNING, problem));
        config
    }

    pub(super) async fn pull_editor_settings(&self) {
        if self.support().configuration {
            let item = ConfigurationItem { scope_uri: None, section: Some("irlsp".to_owned()) };
            let take_in = self.settings.expect_from_editor();
            let answers = self.ask(|client| async move { client.configuration(vec![item]).await }).await;
            answers.into_iter().flatten().for_each(take_in);
        }
    }

    /// Reads the settings again, and refreshes whatever they change.
    pub(super) fn reconfigure(&self) {
        let mut changed = self.documents();
        changed.retain(|document| document.configure(self.config_for(&document.uri)));
        if changed.is_empty() {
            return;
        }
        changed.into_iter().for_each(|document| self.publish(document));
        self.refresh_hints();
        self.publisher().refresh_lenses();
    }

    pub(super) fn refresh_hints(&self) {
        self.publisher().refresh_hints();
    }

    pub(super) fn tell(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, message).await });
    }

    /// Asks the client something from a task of its own: tower-lsp panics if a reply finds its asker cancelled.
    pub(super) async fn ask<T, F>(&self, question: impl FnOnce(Client) -> F) -> Option<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        tokio::spawn(question(self.client.clone())).await.ok()?.ok()
    }

    /// A private folder that lasts as long as the server.
    pub(super) fn scratch_folder(&self) -> std::io::Result<PathBuf> {
        let mut scratch = lock(&self.scratch);
        let folder = scratch.take().map_or_else(|| tempfile::Builder::new().prefix("irlsp-").tempdir(), Ok)?;
        Ok(scratch.insert(folder).path().to_owned())
    }

    pub(super) fn clean_up(&self) {
        lock(&self.scratch).take();
    }
}
