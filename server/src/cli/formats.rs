//! Diagnostics for programs to read: JSON, GitHub's workflow commands, and SARIF 2.1.0.

use std::collections::BTreeSet;

use ir_syntax::{Code, Diagnostic, Severity, Span};
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use super::explain;
use crate::lines::Lines;

/// One diagnostic, with what it takes to place it.
pub(super) struct Finding<'a> {
    pub(super) path: &'a str,
    pub(super) lines: &'a Lines<'a>,
    pub(super) diagnostic: &'a Diagnostic,
    pub(super) is_expected: bool,
}

impl Finding<'_> {
    /// Lines and columns count from 1, and the end is the first character after the span.
    fn region(&self, span: Span) -> Value {
        let ((line, column), (end_line, end_column)) = (self.lines.position(span.start), self.lines.position(span.end));
        json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column })
    }

    pub(super) fn json(&self) -> Value {
        let Diagnostic { code, severity, span, message, related, fixes, .. } = self.diagnostic;
        let related =
            related.iter().map(|related| json!({ "range": self.region(related.span), "message": related.message }));
        let edit = |edit: &ir_syntax::TextEdit| json!({ "range": self.region(edit.span), "text": String::from_utf8_lossy(&edit.text) });
        let fixes = fixes
            .iter()
            .map(|fix| json!({ "title": fix.title, "edits": fix.edits.iter().map(edit).collect::<Value>() }));
        json!({
            "path": self.path, "range": self.region(*span), "severity": severity.as_str(), "code": code.as_str(), "message": message,
            "expected": self.is_expected, "related": related.collect::<Value>(), "fixes": fixes.collect::<Value>(),
        })
    }

    pub(super) fn github(&self) -> String {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let (region, file) = (
            self.region(self.diagnostic.span),
            data(self.path.trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C"),
        );
        let level = if self.is_expected { "notice" } else { self.diagnostic.severity.as_str() };
        // GitHub takes columns only within one line.
        let columns = if region["startLine"] == region["endLine"] {
            format!(",col={},endColumn={}", region["startColumn"], region["endColumn"])
        } else {
            String::new()
        };
        let (lines, title) =
            (format!("line={},endLine={}", region["startLine"], region["endLine"]), self.diagnostic.code);
        format!("::{level} file={file},{lines}{columns},title={title}::{}", data(&self.diagnostic.message))
    }

    pub(super) fn sarif(&self) -> Value {
        let uri = sarif_uri(self.path);
        let place = |span| json!({ "artifactLocation": { "uri": uri }, "region": self.region(span) });
        let related = self.diagnostic.related.iter().zip(0..).map(|(related, id)| json!({ "id": id, "physicalLocation": place(related.span), "message": sarif_message(&related.message) }));
        let level = if self.is_expected {
            "note"
        } else if self.diagnostic.severity == Severity::Error {
            "error"
        } else {
            "warning"
        };
        json!({
            "ruleId": self.diagnostic.code.as_str(), "level": level, "message": sarif_message(&self.diagnostic.message),
            "locations": [{ "physicalLocation": place(self.diagnostic.span) }], "relatedLocations": related.collect::<Value>(),
        })
    }
}

/// A relative path stays relative, so that a viewer can resolve it against its own copy of the project.
fn sarif_uri(path: &str) -> String {
    if let Ok(absolute) = Url::from_file_path(path) {
        return absolute.into();
    }
    let spell = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    path.trim_start_matches("./").replace(std::path::MAIN_SEPARATOR, "/").bytes().map(spell).collect()
}

/// Braces would make a placeholder. Brackets make a link only before a parenthesis, and elsewhere viewers show an escape.
fn sarif_message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text } })
}

/// `troubles` say what could not be checked.
pub(super) fn sarif_log(results: Vec<Value>, troubles: &BTreeSet<String>) -> Value {
    let notifications = troubles.iter().map(|trouble| json!({ "level": "error", "message": sarif_message(trouble) }));
    let invocation = json!({ "executionSuccessful": troubles.is_empty(), "toolExecutionNotifications": notifications.collect::<Value>() });
    let rules = Code::ALL
        .iter()
        .map(|&code| json!({ "id": code.as_str(), "shortDescription": { "text": explain::summary(code) } }));
    let driver = json!({ "name": "irlsp", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "invocations": [invocation], "columnKind": "unicodeCodePoints", "results": results }],
    })
}
