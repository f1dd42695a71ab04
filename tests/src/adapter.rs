//! A client of the debug adapter, with one program of its own.

use std::collections::VecDeque;
use std::io::Write;
use std::process::{Child, Command};
use std::sync::mpsc::Receiver;

use serde_json::{Value, json};

use crate::connection::{PATIENCE, connect, framed};
use crate::irlsp_path;

const PROGRAM: &str = "untitled:test.ll";

pub struct Adapter {
    process: Child,
    inbox: Receiver<Value>,
    events: VecDeque<Value>,
    text: String,
    /// What the program has written to standard output.
    pub output: String,
}

impl Adapter {
    /// `launch` has further arguments. The error is the adapter's message.
    pub fn launch(text: &str, mut launch: Value) -> Result<Self, String> {
        let (process, inbox) = connect(Command::new(irlsp_path()).arg("dap"));
        let mut adapter =
            Self { process, inbox, events: VecDeque::new(), text: text.to_owned(), output: String::new() };
        adapter.ask("initialize", json!({}))?;
        (launch["program"], launch["text"]) = (PROGRAM.into(), text.into());
        adapter.ask("launch", launch).map(|_| adapter)
    }

    fn receive(&mut self) -> Value {
        let message = self.inbox.recv_timeout(PATIENCE).unwrap();
        match message["event"].as_str() {
            Some("output") if message["body"]["category"] == "stdout" => {
                self.output += message["body"]["output"].as_str().unwrap()
            }
            Some("stopped" | "exited") => self.events.push_back(message["body"].clone()),
            _ => {}
        }
        message
    }

    pub fn ask(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        let request = json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments });
        self.process.stdin.as_ref().unwrap().write_all(framed(&request.to_string()).as_bytes()).unwrap();
        let mut response = std::iter::repeat_with(|| self.receive()).find(|it| it["type"] == "response").unwrap();
        response["message"].as_str().map(str::to_owned).map_or_else(|| Ok(response["body"].take()), Err)
    }

    /// Sets the only breakpoint on the first line with these words, and gives the answer.
    pub fn break_at(&mut self, words: &str, condition: &str) -> Value {
        let line = self.text.lines().position(|line| line.contains(words)).unwrap() + 1;
        let wanted =
            json!({ "source": { "path": PROGRAM }, "breakpoints": [{ "line": line, "condition": condition }] });
        self.ask("setBreakpoints", wanted).unwrap()["breakpoints"][0].take()
    }

    /// Sends a request, and gives the next stop as `reason: instruction`, or else `exited STATUS`.
    pub fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({ "threadId": 1 })).unwrap();
        while self.events.is_empty() {
            self.receive();
        }
        let event = self.events.pop_front().unwrap();
        let Some(reason) = event["reason"].as_str() else { return format!("exited {}", event["exitCode"]) };
        let line = self.ask("stackTrace", json!({ "levels": 1 })).unwrap()["stackFrames"][0]["line"].as_u64().unwrap();
        format!("{reason}: {}", self.text.lines().nth(line as usize - 1).unwrap().trim())
    }

    /// The value, or else the complaint.
    pub fn evaluate(&mut self, expression: &str) -> String {
        let answer = self.ask("evaluate", json!({ "expression": expression }));
        answer.map_or_else(|why| why, |body| body["result"].as_str().unwrap().to_owned())
    }

    /// The rows, as `name = value`, that are reached by opening a value and then the rows with these indices.
    pub fn open(&mut self, expression: &str, path: &[usize]) -> Vec<String> {
        let root = self.ask("evaluate", json!({ "expression": expression })).unwrap();
        let mut rows_of = |row: Value| self.ask("variables", row).unwrap()["variables"].as_array().unwrap().clone();
        let rows = path.iter().fold(rows_of(root), |mut rows, &index| rows_of(rows.swap_remove(index)));
        rows.iter()
            .map(|row| format!("{} = {}", row["name"].as_str().unwrap(), row["value"].as_str().unwrap()))
            .collect()
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
