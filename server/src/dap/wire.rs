//! Requests, responses and events.

use std::cell::Cell;
use std::io;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::framing::{read_message, write_message};

#[derive(Deserialize)]
pub(super) struct Request {
    seq: i64,
    pub(super) command: String,
    #[serde(default)]
    pub(super) arguments: Value,
}

impl Request {
    pub(super) fn read<T: DeserializeOwned>(&self) -> Result<T, String> {
        T::deserialize(&self.arguments)
            .map_err(|error| format!("the arguments of `{}` are wrong: {error}", self.command))
    }
}

pub(super) struct Wire {
    requests: Receiver<Request>,
    sent: Cell<u64>,
}

impl Wire {
    pub(super) fn new() -> io::Result<Self> {
        let (sender, requests) = channel();
        std::thread::Builder::new().spawn(move || {
            while let Some(message) = read_message(&mut io::stdin().lock()) {
                // With no number, it cannot be answered.
                match message.and_then(|it| serde_json::from_value(it).map_err(|error| error.to_string())) {
                    Ok(request) => _ = sender.send(request),
                    Err(why) => {
                        _ = io::Write::write_all(&mut io::stderr(), format!("irlsp: no request: {why}\n").as_bytes())
                    }
                }
            }
        })?;
        Ok(Self { requests, sent: Cell::new(0) })
    }

    /// `None` once the editor has gone.
    pub(super) fn wait(&self) -> Option<Request> {
        self.requests.recv().ok()
    }

    pub(super) fn poll(&self) -> Result<Request, TryRecvError> {
        self.requests.try_recv()
    }

    fn send(&self, mut message: Value) -> io::Result<()> {
        self.sent.update(|sent| sent + 1);
        message["seq"] = self.sent.get().into();
        write_message(&mut io::stdout().lock(), message.to_string().as_bytes())
    }

    pub(super) fn answer(&self, request: &Request, outcome: Result<Value, String>) -> io::Result<()> {
        let mut message = json!({ "type": "response", "request_seq": request.seq, "command": request.command, "success": outcome.is_ok() });
        match outcome {
            Ok(body) => message["body"] = body,
            Err(why) => (message["message"], message["body"]) = (why.into(), json!({})),
        }
        self.send(message)
    }

    pub(super) fn event(&self, event: &str, body: Value) -> io::Result<()> {
        self.send(json!({ "type": "event", "event": event, "body": body }))
    }

    pub(super) fn print(&self, category: &str, output: &str) -> io::Result<()> {
        self.event("output", json!({ "category": category, "output": output }))
    }
}
