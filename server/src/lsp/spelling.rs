//! A client may compare URIs as text, so it gets each open document's back as it wrote it.

use rustc_hash::FxHashMap;
use serde_json::Value;
use tower_lsp::lsp_types::Url;

/// The client's spelling of each URI that parsing changes.
#[derive(Default)]
pub(super) struct Spellings(FxHashMap<String, String>);

impl Spellings {
    pub(super) fn learn(&mut self, written: &str) {
        match Url::parse(written).map(String::from) {
            Ok(normal) if normal != written => _ = self.0.insert(normal, written.to_owned()),
            _ => _ = self.0.remove(written),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn restore(&self, message: &mut Value) {
        let spell = |uri: &str| self.0.get(uri).map_or(uri, String::as_str).to_owned();
        let mut pending = vec![("", message)];
        while let Some((key, value)) = pending.pop() {
            match (key, value) {
                ("uri", Value::String(uri)) => *uri = spell(uri),
                ("changes", Value::Object(edits)) => {
                    *edits = std::mem::take(edits).into_iter().map(|(uri, edits)| (spell(&uri), edits)).collect();
                }
                (_, Value::Object(fields)) => pending.extend(fields.iter_mut().map(|(key, value)| (&key[..], value))),
                (_, Value::Array(elements)) => pending.extend(elements.iter_mut().map(|value| ("", value))),
                _ => {}
            }
        }
    }
}
