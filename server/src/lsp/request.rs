//! What every request needs: its parameters, a thread to work on, and a way to refuse.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::TextDocumentIdentifier;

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
    let outcome = tokio::task::spawn_blocking(move || {
        let outcome = work(&cancelled)?;
        // What was cut short may be incomplete.
        if cancelled.load(Ordering::Relaxed) { Err(Error::request_cancelled()) } else { Ok(outcome) }
    });
    let outcome = outcome.await;
    outcome.map_err(|error| Error { message: format!("irlsp failed: {error}").into(), ..Error::internal_error() })?
}
