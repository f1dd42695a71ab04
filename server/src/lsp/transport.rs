//! Drives tower-lsp's service over standard input and output.
//!
//! This stands in for tower-lsp's own loop, which ends the process on a bad frame or a panic, lets only four
//! handlers run, may start them out of order, and outlives `exit`.

use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::mpsc;
use std::thread;

use futures_util::{FutureExt, SinkExt, StreamExt};
use serde_json::Value;
use tower::{Service, ServiceExt};
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Request, Response};

use super::framing::{read_message, write_message};
use super::handlers;
use crate::host::threads::STACK_BYTES;

/// The queue of the thread that writes. `None` ends it.
#[derive(Clone)]
struct Outbox(mpsc::Sender<Option<Vec<u8>>>);

impl Outbox {
    fn send(&self, message: &impl serde::Serialize) {
        // If the writer has ended, the client is gone.
        _ = self.0.send(Some(serde_json::to_vec(message).expect("a message is JSON")));
    }

    fn refuse(&self, id: Id, code: ErrorCode, message: String) {
        self.send(&Response::from_error(id, Error { code, message: message.into(), data: None }));
    }
}

/// Returns whether the client asked for a shutdown before it ended the session.
pub(crate) fn serve() -> io::Result<bool> {
    let (sender, queue) = mpsc::channel();
    let writer = thread::spawn(move || {
        let mut output = io::BufWriter::new(io::stdout().lock());
        queue.into_iter().map_while(|body: Option<Vec<u8>>| body).try_for_each(|body| write_message(&mut output, &body))
    });
    let (arrivals, inbox) = tokio::sync::mpsc::unbounded_channel();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read_message(&mut input)).try_for_each(|message| arrivals.send(message))
    });

    let outbox = Outbox(sender);
    let runtime = tokio::runtime::Builder::new_current_thread().thread_stack_size(STACK_BYTES).build()?;
    let was_shut_down = runtime.block_on(dispatch(inbox, &outbox));
    runtime.shutdown_background();
    _ = outbox.0.send(None);
    _ = writer.join();
    Ok(was_shut_down)
}

async fn dispatch(mut inbox: tokio::sync::mpsc::UnboundedReceiver<Result<Value, String>>, outbox: &Outbox) -> bool {
    let (mut service, socket) = handlers::service();
    let (to_client, mut replies) = socket.split();
    let forwarding = outbox.clone();
    tokio::spawn(to_client.for_each(move |request| {
        forwarding.send(&request);
        std::future::ready(())
    }));

    let mut was_shut_down = false;
    while let Some(arrival) = inbox.recv().await {
        let mut message = match arrival {
            Ok(message) => message,
            Err(why) => {
                outbox.refuse(Id::Null, ErrorCode::ParseError, why);
                continue;
            }
        };
        if message.get("method").is_none() && message.get("id").is_some() {
            if let Ok(reply) = serde_json::from_value::<Response>(message) {
                _ = AssertUnwindSafe(replies.send(reply)).catch_unwind().await;
            }
            continue;
        }
        if let Some(fields) = message.as_object_mut() {
            let takes_none = fields.get("method").is_some_and(|method| method == "shutdown" || method == "exit");
            fields.retain(|key, value| key != "params" || !(value.is_null() || takes_none));
        }
        let id = message.get("id").and_then(|id| serde_json::from_value(id.clone()).ok());
        let request: Request = match serde_json::from_value(message) {
            Ok(request) => request,
            Err(error) => {
                outbox.refuse(id.unwrap_or(Id::Null), ErrorCode::InvalidRequest, error.to_string());
                continue;
            }
        };
        was_shut_down |= request.method() == "shutdown";
        if request.method() == "exit" || service.ready().await.is_err() {
            break;
        }
        let outbox = outbox.clone();
        let mut handling =
            Box::pin(AssertUnwindSafe(service.call(request)).catch_unwind().map(move |outcome| match (outcome, id) {
                (Ok(Ok(Some(response))), _) => outbox.send(&response),
                (Err(_), Some(id)) => outbox.refuse(
                    id,
                    ErrorCode::InternalError,
                    "irlsp failed on this request; its log says how".to_owned(),
                ),
                _ => {}
            }));
        // A handler runs up to its first wait before the next message is looked at, so edits apply in order.
        if futures_util::poll!(&mut handling).is_pending() {
            tokio::spawn(handling);
        }
    }
    service.inner().clean_up();
    was_shut_down
}
