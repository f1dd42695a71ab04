//! The framing that the language server and the debug adapter share.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use serde_json::Value;

/// Only a server that hangs takes this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// The process, and the messages that it writes.
pub(crate) fn connect(command: &mut Command) -> (Child, Receiver<Value>) {
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), channel());
    thread::spawn(move || {
        let mut header = String::new();
        while output.read_line(&mut header).is_ok_and(|read| read > 0) {
            if let Some(length) =
                header.strip_suffix("\r\n\r\n").and_then(|header| header.strip_prefix("Content-Length: "))
            {
                _ = sender.send(serde_json::from_reader(output.by_ref().take(length.parse().unwrap())).unwrap());
                header.clear();
            }
        }
    });
    (server, inbox)
}

pub fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}
