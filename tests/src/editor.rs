//! A client of the language server, with one document of its own.

use std::io::Write;
use std::path::Path;
use std::process::{Child, ChildStdin, Command};
use std::sync::mpsc::Receiver;

use serde_json::{Value, json};

use crate::connection::{PATIENCE, connect, framed};
use crate::irlsp_path;

pub struct Editor {
    server: Child,
    input: Option<ChildStdin>,
    inbox: Receiver<Value>,
    /// Messages that came while another was awaited.
    backlog: Vec<Value>,
    last_id: u64,
    pub uri: String,
    pub version: i64,
    /// With `\n` line ends. Its positions are in UTF-16.
    pub text: String,
    pub capabilities: Value,
}

/// What a client such as VS Code says that it can do.
pub fn modern() -> Value {
    let actions = json!({
        "dataSupport": true, "disabledSupport": true, "isPreferredSupport": true,
        "resolveSupport": { "properties": ["edit"] },
        "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } },
    });
    let kinds = json!({ "valueSet": (1..=25).collect::<Value>() });
    json!({ "capabilities": {
        "textDocument": {
            "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1] } },
            "codeAction": actions,
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds },
            "hover": { "contentFormat": ["markdown"] },
            "rename": { "prepareSupport": true },
        },
        "workspace": { "workspaceEdit": { "documentChanges": true } },
        "window": { "showDocument": { "support": true } },
    }})
}

pub fn file_uri(path: &Path) -> String {
    format!("file://{}", path.display().to_string().replace(' ', "%20"))
}

impl Editor {
    pub fn start(initialize: Value) -> Self {
        Self::start_with(initialize, |_| {})
    }

    /// `prepare` may change how the server is started.
    pub fn start_with(initialize: Value, prepare: impl FnOnce(&mut Command)) -> Self {
        let mut command = Command::new(irlsp_path());
        prepare(&mut command);
        let (mut server, inbox) = connect(&mut command);
        let (input, uri) = (server.stdin.take(), "untitled:test.ll".to_owned());
        let mut editor = Self {
            server,
            input,
            inbox,
            backlog: Vec::new(),
            last_id: 0,
            uri,
            version: 0,
            text: String::new(),
            capabilities: Value::Null,
        };
        editor.capabilities = editor.request("initialize", initialize).unwrap()["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// A modern client with this text open.
    pub fn with(text: &str) -> Self {
        let mut editor = Self::start(modern());
        editor.open(text);
        editor
    }

    /// A modern client with these settings, and this file open.
    pub fn with_file(path: &Path, settings: Value) -> Self {
        let mut initialize = modern();
        initialize["initializationOptions"] = settings;
        let mut editor = Self::start(initialize);
        editor.uri = file_uri(path);
        editor.open(&std::fs::read_to_string(path).unwrap());
        editor
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_ref().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_bytes(framed(body).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The first message for which `wanted` holds. The server's own requests are granted meanwhile.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.backlog.iter().position(&wanted) {
                return self.backlog.remove(index);
            }
            let message =
                self.inbox.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("{error}, after {:#?}", self.backlog));
            // A test answers these itself, so that it can act before the work starts.
            let is_left =
                |method: &Value| method == "window/workDoneProgress/create" || method == "window/showMessageRequest";
            let method = message.get("method").filter(|method| !is_left(method));
            if let (Some(id), Some(_)) = (message.get("id"), method) {
                self.send_body(
                    &json!({ "jsonrpc": "2.0", "id": id, "result": { "success": true, "applied": true } }).to_string(),
                );
            }
            self.backlog.push(message);
        }
    }

    /// The parameters of the server's next message of this method.
    pub fn expect(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)["params"].take()
    }

    /// The next message that the server has the editor show.
    pub fn told(&mut self) -> String {
        self.expect("window/showMessage")["message"].as_str().unwrap().to_owned()
    }

    /// Sends a request without waiting, and gives its id.
    pub fn send_request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_body(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }).to_string(),
        );
        self.last_id
    }

    /// The result or the error.
    pub fn reply(&mut self, id: u64) -> Result<Value, Value> {
        let mut reply = self.wait_for(|message| message["id"] == id && message.get("method").is_none());
        reply.get_mut("result").map(Value::take).ok_or_else(|| reply["error"].take())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.send_request(method, params);
        self.reply(id)
    }

    /// A request about the document.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Result<Value, Value> {
        params["textDocument"] = json!({ "uri": self.uri });
        self.request(method, params)
    }

    /// A request with the cursor at the `|` in `marked`, which is a piece of the text.
    #[track_caller]
    pub fn ask_at(&mut self, method: &str, marked: &str, mut params: Value) -> Result<Value, Value> {
        params["position"] = self.position(marked);
        self.ask(method, params)
    }

    pub fn open(&mut self, text: &str) {
        self.text = text.to_owned();
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri, "languageId": "llvm", "version": self.version, "text": text } }),
        );
    }

    #[track_caller]
    pub fn position(&self, marked: &str) -> Value {
        let start =
            self.text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("no `{marked}` in:\n{}", self.text));
        let before = &self.text[..start + marked.find('|').unwrap_or(0)];
        json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
    }

    pub fn everything(&self) -> Value {
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": self.text.lines().count() + 1, "character": 0 } })
    }

    fn offsets(&self, range: &Value) -> std::ops::Range<usize> {
        let offset = |position: &Value| {
            let start: usize =
                self.text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
            let units: Vec<u16> =
                self.text[start..].encode_utf16().take(position["character"].as_u64().unwrap() as usize).collect();
            start + String::from_utf16(&units).unwrap().len()
        };
        offset(&range["start"])..offset(&range["end"])
    }

    pub fn text_at(&self, range: &Value) -> &str {
        &self.text[self.offsets(range)]
    }

    /// Applies a list of text edits, or a workspace edit, as one new version.
    pub fn apply(&mut self, edit: &Value) {
        let edits = [edit, &edit["documentChanges"][0]["edits"], &edit["changes"][&self.uri]]
            .into_iter()
            .find_map(Value::as_array)
            .unwrap();
        let mut changes = Vec::new();
        for edit in edits.iter().rev() {
            self.text.replace_range(self.offsets(&edit["range"]), edit["newText"].as_str().unwrap());
            changes.push(json!({ "range": edit["range"], "text": edit["newText"] }));
        }
        self.version += 1;
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri, "version": self.version }, "contentChanges": changes }),
        );
    }

    #[track_caller]
    pub fn replace(&mut self, old: &str, new: &str) {
        self.apply(&json!([{ "range": { "start": self.position(old), "end": self.position(&format!("{old}|")) }, "newText": new }]));
    }

    /// The next diagnostics that come for the current version.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        let (version, uri) = (self.version, self.uri.clone());
        let published = self.wait_for(|message| {
            let params = &message["params"];
            message["method"] == "textDocument/publishDiagnostics"
                && params["version"] == version
                && params["uri"] == uri
        });
        published["params"]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn errors(&mut self) -> Vec<Value> {
        self.diagnostics().into_iter().filter(|found| found["severity"] == 1).collect()
    }

    /// Runs one of the server's commands with the cursor at the `|` in `marked`.
    #[track_caller]
    pub fn command_at(&mut self, command: &str, marked: &str, mut argument: Value) -> Result<Value, Value> {
        (argument["textDocument"], argument["position"]) = (json!({ "uri": self.uri }), self.position(marked));
        self.request(
            "workspace/executeCommand",
            json!({ "command": format!("irlsp.server.{command}"), "arguments": [argument] }),
        )
    }

    #[track_caller]
    pub fn hover(&mut self, marked: &str) -> String {
        let hover = self.ask_at("textDocument/hover", marked, json!({})).unwrap();
        hover["contents"]["value"].as_str().unwrap_or_else(|| panic!("no hover at {marked}")).to_owned()
    }

    /// The labels of all inlay hints.
    pub fn hint_labels(&mut self) -> Vec<String> {
        let hints = self.ask("textDocument/inlayHint", json!({ "range": self.everything() })).unwrap();
        hints.as_array().unwrap().iter().map(|hint| hint["label"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn rename(&mut self, marked: &str, name: &str) {
        let edit = self.ask_at("textDocument/rename", marked, json!({ "newName": name })).unwrap();
        self.apply(&edit);
    }

    /// The first and last line of each fold, counted from 0.
    pub fn folds(&mut self) -> Vec<(u64, u64)> {
        let folds = self.ask("textDocument/foldingRange", json!({})).unwrap();
        let lines = |fold: &Value| (fold["startLine"].as_u64().unwrap(), fold["endLine"].as_u64().unwrap());
        folds.as_array().unwrap().iter().map(lines).collect()
    }

    #[track_caller]
    pub fn actions(&mut self, marked: &str) -> Vec<Value> {
        let range = json!({ "start": self.position(marked), "end": self.position(marked) });
        self.ask("textDocument/codeAction", json!({ "range": range, "context": { "diagnostics": [] } }))
            .unwrap()
            .as_array()
            .unwrap()
            .clone()
    }

    /// The action whose title has these words.
    #[track_caller]
    pub fn action(&mut self, marked: &str, words: &str) -> Value {
        let actions = self.actions(marked);
        actions
            .iter()
            .find(|action| action["title"].as_str().unwrap().contains(words))
            .unwrap_or_else(|| panic!("no `{words}` in {actions:#?}"))
            .clone()
    }

    #[track_caller]
    pub fn run_action(&mut self, marked: &str, words: &str) {
        let action = self.action(marked, words);
        let resolved = self.request("codeAction/resolve", action).unwrap();
        self.apply(&resolved["edit"]);
    }

    /// Sends an edit as a new version, without applying it to `text`.
    pub fn send_change(&mut self, [line, column, end_line, end_column]: [usize; 4], text: &str) {
        self.version += 1;
        let range = json!({ "start": { "line": line, "character": column }, "end": { "line": end_line, "character": end_column } });
        let document = json!({ "uri": self.uri, "version": self.version });
        let changes = json!([{ "range": range, "text": text }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    /// A figure that Linux gives for the server, such as `VmRSS`.
    pub fn memory_mib(&self, key: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id())).expect("this needs Linux");
        let line = status.lines().find(|line| line.starts_with(key)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for the server to end by itself.
    pub fn exit_status(&mut self) -> Option<i32> {
        while self
            .inbox
            .recv_timeout(PATIENCE)
            .inspect_err(|error| assert_ne!(*error, std::sync::mpsc::RecvTimeoutError::Timeout))
            .is_ok()
        {}
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // With its input closed, the server removes its temporary files and ends.
        self.input = None;
        if std::thread::panicking() {
            _ = self.server.kill();
        }
        _ = self.server.wait();
    }
}
