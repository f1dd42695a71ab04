//! What every request needs: its parameters, a thread to work on, and a way to refuse.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Semaphore;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use super::backlog::BACKLOG;

/// The protocol's code for a request that was valid and could not be met.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

/// A refusal that the editor shows to the user.
pub(super) fn failed(message: impl Into<String>) -> Error {
    Error { code: REQUEST_FAILED, message: message.into().into(), data: None }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DocumentParams {
    pub(super) text_document: TextDocumentIdentifier,
}

pub(super) fn argument<T: serde::de::DeserializeOwned>(value: Option<Value>) -> Result<T> {
    serde_json::from_value(value.unwrap_or_default()).map_err(|error| Error::invalid_params(error.to_string()))
}

/// So many pieces of work run at once. That bounds the threads, and the results that are on their way out.
static TURNS: Semaphore = Semaphore::const_new(64);

/// Cancelling a request drops its handler, but not the thread that works for it. That polls this flag.
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Runs work on a blocking thread, with a flag that is set once nobody waits for it.
pub(super) async fn in_background<T: Send + 'static>(
    work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static,
) -> Result<T> {
    in_background_until(Arc::default(), work).await
}

/// Likewise, with a flag that others can set to cancel it.
pub(super) async fn in_background_until<T: Send + 'static>(
    cancelled: Arc<AtomicBool>,
    work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static,
) -> Result<T> {
    let _guard = CancelOnDrop(cancelled.clone());
    // It is held until the thread has ended and the result has been taken.
    let turn = Arc::new(TURNS.acquire().await);
    BACKLOG.wait_for_room().await;
    let threads_turn = turn.clone();
    let outcome = tokio::task::spawn_blocking(move || {
        let _turn = threads_turn;
        let outcome = work(&cancelled)?;
        // What was cut short may be incomplete.
        if cancelled.load(Ordering::Relaxed) { Err(Error::request_cancelled()) } else { Ok(outcome) }
    });
    let outcome = outcome.await;
    outcome.map_err(|error| Error { message: format!("irlsp failed: {error}").into(), ..Error::internal_error() })?
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::lsp::backlog::MOST_BYTES;

    #[test]
    fn no_work_starts_until_the_client_reads_again() {
        BACKLOG.add(MOST_BYTES + 1);
        let mut work = Box::pin(in_background(|_| Ok(7)));
        // Outside a runtime, starting it would panic.
        assert!((&mut work).now_or_never().is_none());
        BACKLOG.remove(1);
        assert_eq!(tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(work), Ok(7));
    }
}
