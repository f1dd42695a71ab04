//! Drives tower-lsp's service over standard input and output.
//!
//! This stands in for tower-lsp's own loop, which ends the process on a bad frame or a panic, lets only four
//! handlers run, may start them out of order, and outlives `exit`.

use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use futures_util::{FutureExt, SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tower::{Service, ServiceExt};
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Request, Response};
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, MessageType};

use super::backlog::BACKLOG;
use super::handlers;
use super::spelling::Spellings;
use crate::framing::{read_message, write_message};
use crate::host::threads::{STACK_BYTES, give_back_own_memory, lock};
use crate::host::tidying;

/// At the end, cancelled work has this long to stop the programs that it started.
const TIME_TO_STOP: Duration = Duration::from_secs(1);
/// And then the client has this long to take the last messages.
const TIME_TO_READ: Duration = Duration::from_secs(5);
/// A thread with no work ends after this long, since it keeps the memory that it last used.
const TIME_TO_IDLE: Duration = Duration::from_secs(2);
/// So many messages are read before they are looked at.
const READ_AHEAD: usize = 8;

#[derive(Clone)]
struct Outbox {
    /// The queue of the thread that writes. `None` ends it.
    queue: mpsc::Sender<Option<Vec<u8>>>,
    spellings: Arc<Mutex<Spellings>>,
}

impl Outbox {
    fn send(&self, message: &impl serde::Serialize) {
        let spellings = lock(&self.spellings);
        let body = if spellings.is_empty() {
            serde_json::to_vec(message)
        } else {
            let mut message = json!(message);
            spellings.restore(&mut message);
            serde_json::to_vec(&message)
        };
        let body = body.expect("a message is JSON");
        BACKLOG.add(body.len());
        // The writer ends only with the session.
        _ = self.queue.send(Some(body));
    }

    fn refuse(&self, id: Id, code: ErrorCode, message: String) {
        self.send(&Response::from_error(id, Error { code, message: message.into(), data: None }));
    }
}

/// Returns whether the client asked for a shutdown before it ended the session.
pub(crate) fn serve() -> io::Result<bool> {
    let (sender, queue) = mpsc::channel();
    let (still_writing, written) = mpsc::channel::<()>();
    thread::spawn(move || {
        let _until_the_end = still_writing;
        let mut output = io::BufWriter::new(io::stdout().lock());
        let mut is_open = true;
        // Once the client is gone, the rest is dropped, so that nothing waits for it to be read.
        for body in queue.into_iter().map_while(|body: Option<Vec<u8>>| body) {
            is_open = is_open && write_message(&mut output, &body).is_ok();
            BACKLOG.remove(body.len());
        }
    });
    let (arrivals, inbox) = tokio::sync::mpsc::channel(READ_AHEAD);
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read_message(&mut input)).try_for_each(|message| arrivals.blocking_send(message))
    });

    let outbox = Outbox { queue: sender, spellings: Arc::default() };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .thread_stack_size(STACK_BYTES)
        // Work takes turns by itself. A limit here could go to threads that show progress, and wait for that work.
        .max_blocking_threads(u16::MAX.into())
        .thread_keep_alive(TIME_TO_IDLE)
        .on_thread_stop(tidying::tidy_soon)
        .build()?;
    let dispatcher = runtime.handle().clone();
    tidying::start(move || drop(dispatcher.spawn(async { give_back_own_memory() })))?;
    let was_shut_down = runtime.block_on(dispatch(inbox, &outbox));
    runtime.shutdown_timeout(TIME_TO_STOP);
    _ = outbox.queue.send(None);
    _ = written.recv_timeout(TIME_TO_READ);
    Ok(was_shut_down)
}

/// tower-lsp would drop a change that it cannot read without a word. Some clients mean "the end" by a huge number.
fn check_change(message: &mut Value) -> serde_json::Result<()> {
    for change in message.pointer_mut("/params/contentChanges").and_then(Value::as_array_mut).into_iter().flatten() {
        for path in ["/range/start/line", "/range/start/character", "/range/end/line", "/range/end/character"] {
            if let Some(number) = change.pointer_mut(path).filter(|number| number.as_f64() > Some(u32::MAX.into())) {
                *number = u32::MAX.into();
            }
        }
    }
    DidChangeTextDocumentParams::deserialize(&message["params"]).map(drop)
}

async fn dispatch(mut inbox: tokio::sync::mpsc::Receiver<Result<Value, String>>, outbox: &Outbox) -> bool {
    let (mut service, socket) = handlers::service();
    let (to_client, mut replies) = socket.split();
    let forwarding = outbox.clone();
    tokio::spawn(to_client.for_each(move |request| {
        forwarding.send(&request);
        std::future::ready(())
    }));

    let mut was_shut_down = false;
    while let Some(arrival) = inbox.recv().await {
        BACKLOG.admit_message().await;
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
        if message["method"] == "textDocument/didOpen"
            && let Some(uri) = message["params"]["textDocument"]["uri"].as_str()
        {
            lock(&outbox.spellings).learn(uri);
        }
        if message["method"] == "textDocument/didChange"
            && let Err(error) = check_change(&mut message)
        {
            // The two texts differ from here on, and an edit to ours would damage the user's.
            let document = json!({ "uri": message["params"]["textDocument"]["uri"] });
            let words =
                format!("irlsp cannot read a change to {} ({error}); close it and open it again", document["uri"]);
            let notification = |method, params| json!({ "jsonrpc": "2.0", "method": method, "params": params });
            outbox.send(&notification("window/showMessage", json!({ "type": MessageType::ERROR, "message": words })));
            message = notification("textDocument/didClose", json!({ "textDocument": document }));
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
                // tower-lsp takes every unknown method that starts with `$/` for a notification.
                (Ok(Ok(None)), Some(id)) => outbox.send(&Response::from_error(id, Error::method_not_found())),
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
