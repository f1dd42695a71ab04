//! Long work that the editor shows, and that the user can cancel.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{Sender, channel};

use serde_json::{Value, json};
use tower_lsp::Client;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    ProgressToken, Url, WorkDoneProgressCancelParams, WorkDoneProgressCreateParams, notification,
};

use super::document::View;
use super::server::Server;
use crate::host::threads::lock;

/// Work that is under way. Dropping it, as cancelling its request does, stops the work and ends the display.
struct Task<'s> {
    server: &'s Server,
    token: ProgressToken,
    cancelled: Arc<AtomicBool>,
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
        lock(&self.server.tasks).remove(&self.token);
    }
}

async fn show(client: &Client, token: &ProgressToken, value: Value) {
    let params = serde_json::from_value(json!({ "token": token, "value": value })).expect("this follows the protocol");
    client.send_notification::<notification::Progress>(params).await;
}

impl Server {
    /// Like `with_view`, for work that sends its percentage.
    pub(super) async fn with_progress<T: Send + 'static>(
        &self,
        uri: &Url,
        title: String,
        work: impl FnOnce(&View, &AtomicBool, &Sender<u32>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let token = ProgressToken::String(format!("irlsp-{}", NEXT.fetch_add(1, Ordering::Relaxed)));
        let task = Task { server: self, token: token.clone(), cancelled: Arc::default() };
        lock(&self.tasks).insert(token.clone(), task.cancelled.clone());
        let (sender, percentages) = channel();
        let create = WorkDoneProgressCreateParams { token: token.clone() };
        if self.support().progress
            && self
                .ask(|client| async move { client.send_request::<WorkDoneProgressCreate>(create).await })
                .await
                .is_some()
        {
            let (client, runtime) = (self.client.clone(), tokio::runtime::Handle::current());
            tokio::task::spawn_blocking(move || {
                let begin = json!({ "kind": "begin", "title": title, "cancellable": true, "percentage": 0 });
                let reports = percentages
                    .into_iter()
                    .map(|percentage: u32| json!({ "kind": "report", "percentage": percentage }));
                for value in [begin].into_iter().chain(reports).chain([json!({ "kind": "end" })]) {
                    runtime.block_on(show(&client, &token, value));
                }
            });
        }
        self.with_view_until(uri, task.cancelled.clone(), move |view, cancelled| work(view, cancelled, &sender)).await
    }

    pub(super) async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        lock(&self.tasks).get(&params.token).inspect(|cancelled| cancelled.store(true, Ordering::Relaxed));
    }
}
