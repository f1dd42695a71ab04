//! The requests that irlsp adds to the protocol. `docs/protocol.md` describes them.

use ir_syntax::print;
use optimizer::passes::{self, Remark, RemarkKind};
use optimizer::pipeline::{self, Level};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::TextDocumentPositionParams;

use super::document::View;
use super::server::{Server, failed};
use super::{actions, convert};
use crate::ide::cursor::InFunction;
use crate::ide::graph::Graph;
use crate::ide::passes::{self as ide_passes, Offer, Prospect};
use crate::ide::preview::{Preview, preview};
use crate::native::{Backend, Syntax};

#[derive(Deserialize)]
pub(super) struct PreviewParams {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    backend: Option<Backend>,
    target: Option<String>,
    syntax: Option<Syntax>,
}

#[derive(Deserialize)]
pub(super) struct RunPassParams {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    pass: String,
}

#[derive(Deserialize)]
pub(super) struct PipelineParams {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    level: Option<String>,
}

pub(super) fn native_preview(view: &View, here: &InFunction<'_>, syntax: Syntax) -> Result<Preview> {
    preview(here, syntax)
        .map_err(|error| failed(format!("line {}: {}", view.text.line(error.span.start) + 1, error.message)))
}

fn remarks(view: &View, remarks: &[Remark]) -> Value {
    let kind = |remark: &Remark| if remark.kind == RemarkKind::Done { "done" } else { "missed" };
    let one = |remark: &Remark| json!({ "pass": remark.pass.name, "kind": kind(remark), "message": remark.message, "range": view.text.range(remark.span) });
    remarks.iter().map(one).collect()
}

fn offer(offer: &Offer) -> Value {
    let (changes, reason) = match &offer.prospect {
        Prospect::Changes | Prospect::ChangesAfterPromotion => (Some(true), None),
        Prospect::Untried => (None, None),
        Prospect::Nothing(reason) => (Some(false), reason.as_ref()),
    };
    let pass = offer.pass;
    json!({ "name": pass.name, "title": offer.title(), "summary": pass.summary, "llvmName": pass.llvm_name, "changes": changes, "reason": reason })
}

impl Server {
    /// Runs work on the error-free function at a position, and adds the function's name and range to its result.
    async fn on_function(
        &self,
        place: TextDocumentPositionParams,
        work: impl FnOnce(&View, &InFunction<'_>, &std::sync::atomic::AtomicBool) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let work = move |view: &View, cancelled: &_| {
            let here = InFunction::checked(&view.snapshot, view.text.offset(place.position)).map_err(failed)?;
            let mut result = work(view, &here, cancelled)?;
            (result["function"], result["range"]) = (json!(here.bare_name()), json!(view.text.range(here.span())));
            Ok(result)
        };
        self.with_view(&place.text_document.uri, work).await
    }

    pub(super) async fn native_preview(&self, params: PreviewParams) -> Result<Value> {
        if let Some(target) = params.target.filter(|target| !optimizer::x86::supports_target(target)) {
            return Err(failed(format!(
                "the built-in back end does not support the target `{target}`: it makes code for x86-64 Linux"
            )));
        }
        self.on_function(params.place, move |view, here, _| {
            let preview = native_preview(view, here, params.syntax.unwrap_or(view.config.syntax))?;
            let lines: Vec<Option<u32>> =
                preview.sources.iter().map(|source| source.map(|offset| view.text.line(offset))).collect();
            Ok(json!({ "backend": params.backend.unwrap_or_default(), "text": preview.text, "sourceLines": lines }))
        })
        .await
    }

    pub(super) async fn list_passes(&self, place: TextDocumentPositionParams) -> Result<Value> {
        self.on_function(place, |view, here, cancelled| {
            let offers = actions::offers(view, here, cancelled)?;
            let outside_loop = |pass| Offer {
                pass,
                caveat: None,
                prospect: Prospect::Nothing(Some("the cursor is not in a loop".to_owned())),
            };
            let all = passes::all().map(|pass| {
                offers.iter().find(|offer| offer.pass == pass).cloned().unwrap_or_else(|| outside_loop(pass))
            });
            Ok(json!({ "passes": all.map(|one| offer(&one)).collect::<Value>() }))
        })
        .await
    }

    pub(super) async fn run_pass(&self, params: RunPassParams) -> Result<Value> {
        let (pass, support) = (passes::look_up(&params.pass).map_err(failed)?, self.support());
        self.on_function(params.place, move |view, here, cancelled| {
            let applied = ide_passes::apply(&view.snapshot, here, pass, cancelled).map_err(failed)?;
            Ok(json!({
                "pass": offer(&applied.offer),
                "version": view.version,
                "edit": (!applied.edits.is_empty()).then(|| convert::workspace_edit(view, support, &applied.edits)),
                "before": convert::text(&view.snapshot.text(here.span())),
                "after": convert::text(&applied.text),
                "remarks": remarks(view, &applied.remarks),
            }))
        })
        .await
    }

    pub(super) async fn pipeline(&self, params: PipelineParams) -> Result<Value> {
        let level = match params.level.as_deref().unwrap_or("O2") {
            "Og" => Level::Og,
            "O1" => Level::O1,
            "O2" => Level::O2,
            other => return Err(failed(format!("there is no level `{other}`: the levels are Og, O1 and O2"))),
        };
        self.on_function(params.place, move |view, here, cancelled| {
            let steps = pipeline::steps(here.module, here.function, level, cancelled).map_err(|error| failed(error.to_string()))?;
            let step = |step: &pipeline::Step| {
                let text = convert::text(&step.text);
                json!({ "instance": step.instance, "pass": step.pass.name, "title": step.pass.title, "text": text, "remarks": remarks(view, &step.remarks) })
            };
            Ok(json!({ "before": convert::text(&view.snapshot.text(here.span())), "steps": steps.iter().map(step).collect::<Value>() }))
        })
        .await
    }

    pub(super) async fn control_flow_graph(&self, place: TextDocumentPositionParams) -> Result<Value> {
        self.on_function(place, |view, here, _| {
            let graph = Graph::new(here.module, here.function);
            let blocks = graph.nodes.iter().map(|node| {
                let range = view.text.range(node.span);
                json!({ "name": node.name, "range": range, "place": node.place, "cold": node.is_cold, "loopDepth": node.loop_depth, "lines": node.lines })
            });
            let edges = graph.edges.iter().map(|edge| {
                json!({ "from": edge.from, "to": edge.to, "label": edge.label, "fallsThrough": edge.falls_through, "back": edge.is_back })
            });
            Ok(json!({ "blocks": blocks.collect::<Value>(), "edges": edges.collect::<Value>(), "dot": graph.dot() }))
        })
        .await
    }

    pub(super) async fn extract(&self, place: TextDocumentPositionParams) -> Result<Value> {
        self.on_function(place, |_, here, _| {
            Ok(json!({ "text": convert::text(&print::extract(here.module, here.function)) }))
        })
        .await
    }
}
