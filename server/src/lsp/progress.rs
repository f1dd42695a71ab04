//! Long work that the editor shows, and that the user can cancel.

use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{Sender, channel};

use serde_json::json;
use tokio::runtime::Handle;
use tower_lsp::Client;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    ProgressToken, Url, WorkDoneProgressCancelParams, WorkDoneProgressCreateParams, notification,
};

use super::document::View;
use super::server::Server;
use crate::host::threads::{LARGE_BYTES, lock};

/// Work that is under way. Dropping it, as cancelling its request does, stops the work and ends the display.
pub(super) struct Task<'s> {
    server: &'s Server,
    token: ProgressToken,
    pub(super) cancelled: Arc<AtomicBool>,
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
        lock(&self.server.tasks).remove(&self.token);
    }
}

/// How far a search through files has come. It says nothing until there is much to read.
pub(super) struct Meter {
    /// `None` if the client has no way to show it.
    audience: Option<(Client, ProgressToken, Handle)>,
    percentages: OnceCell<Sender<u32>>,
    bytes: Cell<u64>,
    last_sent: Cell<Option<u32>>,
}

impl Meter {
    pub(super) fn will_read(&self, path: &Path, done: usize, all: usize) {
        self.bytes.update(|bytes| bytes + path.metadata().map_or(0, |file| file.len()));
        let percentage = (100 * done / all) as u32;
        if self.bytes.get() > LARGE_BYTES.into() && self.last_sent.replace(Some(percentage)) != Some(percentage) {
            _ = self.percentages.get_or_init(|| self.begin()).send(percentage);
        }
    }

    fn begin(&self) -> Sender<u32> {
        let (sender, percentages) = channel();
        if let Some((client, token, runtime)) = self.audience.clone() {
            runtime.spawn_blocking(move || {
                if Handle::current().block_on(create(client.clone(), token.clone())).is_ok() {
                    show(&client, &token, "Reading IR files", percentages);
                }
            });
        }
        sender
    }
}

async fn create(client: Client, token: ProgressToken) -> Result<()> {
    client.send_request::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token }).await
}

/// Blocks until the percentages end.
fn show(client: &Client, token: &ProgressToken, title: &str, percentages: impl IntoIterator<Item = u32>) {
    let begin = json!({ "kind": "begin", "title": title, "cancellable": true, "percentage": 0 });
    let reports = percentages.into_iter().map(|percentage| json!({ "kind": "report", "percentage": percentage }));
    for value in [begin].into_iter().chain(reports).chain([json!({ "kind": "end" })]) {
        let params = serde_json::from_value(json!({ "token": token, "value": value })).expect("this is the protocol");
        Handle::current().block_on(client.send_notification::<notification::Progress>(params));
    }
}

impl Server {
    fn new_task(&self) -> Task<'_> {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let token = ProgressToken::String(format!("irlsp-{}", NEXT.fetch_add(1, Ordering::Relaxed)));
        let task = Task { server: self, token: token.clone(), cancelled: Arc::default() };
        lock(&self.tasks).insert(token, task.cancelled.clone());
        task
    }

    /// Like `with_view`, for work that sends its percentage.
    pub(super) async fn with_progress<T: Send + 'static>(
        &self,
        uri: &Url,
        title: String,
        work: impl FnOnce(&View, &AtomicBool, &Sender<u32>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (task, (sender, percentages)) = (self.new_task(), channel());
        let (client, token) = (self.client.clone(), task.token.clone());
        if self.support().progress && self.ask(|client| create(client, token.clone())).await.is_some() {
            tokio::task::spawn_blocking(move || show(&client, &token, &title, percentages));
        }
        self.with_view_until(uri, task.cancelled.clone(), move |view, cancelled| work(view, cancelled, &sender)).await
    }

    /// A task that is shown from its meter's first word, so that a quick search never is.
    pub(super) fn new_search(&self) -> (Task<'_>, Meter) {
        let task = self.new_task();
        let audience = self.support().progress.then(|| (self.client.clone(), task.token.clone(), Handle::current()));
        (task, Meter { audience, percentages: OnceCell::new(), bytes: Cell::new(0), last_sent: Cell::new(None) })
    }

    pub(super) async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        lock(&self.tasks).get(&params.token).inspect(|cancelled| cancelled.store(true, Ordering::Relaxed));
    }
}
