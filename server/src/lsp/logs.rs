//! The requests about a pass log.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{MessageType, ShowDocumentParams, TextDocumentIdentifier, TextDocumentPositionParams};

use super::request::{DocumentParams, failed};
use super::server::Server;
use crate::ide::log::{self, Direction};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StepParams {
    text_document: TextDocumentIdentifier,
    index: usize,
}

#[derive(Deserialize)]
pub(super) struct TraceParams {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    direction: Direction,
}

impl Server {
    pub(super) async fn pass_log(&self, params: DocumentParams) -> Result<Value> {
        self.with_view(&params.text_document.uri, |view, _| {
            let all = view.snapshot.dumps().iter().zip(view.steps()).enumerate();
            let steps =
                all.filter(|(_, (dump, _))| dump.kind != ir_syntax::DumpKind::Skipped).map(|(index, (dump, step))| {
                    json!({
                        "index": index, "title": log::title(dump), "pass": dump.pass, "subject": dump.subject,
                        "changed": step.changed, "functions": step.functions, "range": view.text.range(dump.heading),
                    })
                });
            Ok(json!({ "steps": steps.collect::<Value>() }))
        })
        .await
    }

    pub(super) async fn pass_log_step(&self, StepParams { text_document, index }: StepParams) -> Result<Value> {
        self.with_view(&text_document.uri, move |view, _| {
            let step =
                view.steps().get(index).ok_or_else(|| Error::invalid_params(format!("there is no step {index}")))?;
            let (before, after) = step.texts(&view.snapshot);
            Ok(json!({ "before": before, "after": after, "aligned": step.aligned(&view.snapshot) }))
        })
        .await
    }

    pub(super) async fn trace_line(&self, TraceParams { place, direction }: TraceParams) -> Result<Value> {
        let uri = place.text_document.uri;
        let (trace, range, title) = self
            .with_view(&uri, move |view, _| {
                let trace = log::trace(&view.snapshot, view.text.offset(place.position), direction);
                let trace = trace.ok_or_else(|| failed("the cursor is on no line of code in a pass log"))?;
                let range = view.text.range(trace.place);
                let title = trace.dump.map(|index| log::title(&view.snapshot.dumps()[index]));
                Ok((trace, range, title))
            })
            .await?;
        if self.support().show_document {
            let show =
                ShowDocumentParams { uri, external: Some(false), take_focus: Some(true), selection: Some(range) };
            self.ask(|client| async move { client.show_document(show).await }).await;
        }
        self.tell(MessageType::INFO, format!("{} (line {})", trace.message, range.start.line + 1));
        Ok(json!({ "index": trace.dump, "title": title, "range": range, "message": trace.message }))
    }
}
