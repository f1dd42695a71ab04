//! The requests about a document and its code that irlsp adds to the protocol. `docs/language-server.md` describes them.

use std::sync::atomic::AtomicBool;

use ir_syntax::print;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::TextDocumentPositionParams;

use super::document::View;
use super::request::DocumentParams;
use super::server::Server;
use super::{convert, native};
use crate::config::{Config, Hints};
use crate::host::threads::lock;
use crate::ide::cursor::InFunction;
use crate::ide::graph::Graph;
use crate::native::Choice;

#[derive(Deserialize)]
pub(super) struct PreviewParams {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    #[serde(flatten)]
    choice: Choice,
}

fn counted(count: Option<u64>, mut part: Value) -> Value {
    count.inspect(|&count| part["count"] = count.into());
    part
}

impl Server {
    pub(super) async fn document_kind(&self, params: DocumentParams) -> Result<Value> {
        let kind = |view: &View| match &view.snapshot {
            _ if view.is_read_only() => "excerpt",
            snapshot if snapshot.dumps().len() > 1 => "log",
            snapshot if snapshot.has_run_lines() => "test",
            snapshot if snapshot.modules()[0].is_fragment() => "fragment",
            _ => "module",
        };
        let has_pairs = |view: &View| view.config.prove.lens && !view.claims().is_empty();
        self.with_view(&params.text_document.uri, move |view, _| {
            Ok(json!({ "kind": kind(view), "hasPairs": has_pairs(view) }))
        })
        .await
    }

    /// The settings that a plugin has switches for, as they are once `irlsp.toml` and the editor's have met.
    pub(super) async fn settings_in_effect(&self, params: DocumentParams) -> Result<Value> {
        let Config { hints, tests, backend, target, .. } = self.config_for(&params.text_document.uri);
        let Hints { emit_order, types, pointees, parameters, predecessors } = hints;
        let hints = json!({ "emitOrder": emit_order, "types": types, "pointees": pointees, "parameters": parameters, "predecessors": predecessors });
        Ok(
            json!({ "hints": hints, "tests": { "emitOrder": tests.emit_order }, "preview": { "backend": backend, "target": target } }),
        )
    }

    /// Like `on_function`, for work that may learn `llc`'s order of the function, which the hints must then show too.
    async fn on_native_code(
        &self,
        place: TextDocumentPositionParams,
        work: impl FnOnce(&View, &InFunction<'_>, &AtomicBool) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let (learns, learnt) = std::sync::mpsc::channel();
        let result = self.on_function(place, move |view, here, cancelled| {
            let is_known = || lock(&view.llc_orders).get(&here.function).is_some();
            let (was_known, result) = (is_known(), work(view, here, cancelled));
            _ = learns.send(is_known() != was_known);
            result
        });
        let result = result.await;
        if learnt.try_recv() == Ok(true) {
            self.refresh_hints();
        }
        result
    }

    pub(super) async fn native_preview(&self, params: PreviewParams) -> Result<Value> {
        self.on_native_code(params.place, move |view, here, cancelled| {
            let preview = native::preview(view, here, &params.choice, cancelled)?;
            let lines: Vec<Option<u32>> =
                preview.sources.iter().map(|source| source.map(|offset| view.text.line(offset))).collect();
            Ok(json!({ "backend": preview.backend(), "text": preview.text, "sourceLines": lines, "mnemonics": preview.mnemonics() }))
        })
        .await
    }

    pub(super) async fn control_flow_graph(&self, place: TextDocumentPositionParams) -> Result<Value> {
        self.on_native_code(place, |view, here, cancelled| {
            let mut graph = Graph::new(here.module, here.function, native::llc_order(view, here, cancelled).as_ref());
            if let Some(seen) = view.observed().as_ref().and_then(|observed| observed.of(here.module, &here.function)) {
                graph.add_counts(&here.function, &seen.counts);
            }
            let blocks = graph.nodes.iter().map(|node| {
                let range = view.text.range(node.span);
                counted(node.count, json!({ "name": node.name, "range": range, "place": node.place, "cold": node.is_cold, "loopDepth": node.loop_depth, "lines": node.lines }))
            });
            let edges = graph.edges.iter().map(|edge| {
                counted(edge.count, json!({ "from": edge.from, "to": edge.to, "label": edge.label, "fallsThrough": edge.falls_through, "back": edge.is_back }))
            });
            Ok(json!({ "blocks": blocks.collect::<Value>(), "edges": edges.collect::<Value>(), "order": graph.maker, "dot": graph.dot() }))
        })
        .await
    }

    pub(super) async fn extract(&self, place: TextDocumentPositionParams) -> Result<Value> {
        self.on_function(place, |_, here, _| {
            Ok(json!({ "text": convert::text(&print::extract_exported(here.module, here.function)) }))
        })
        .await
    }
}
