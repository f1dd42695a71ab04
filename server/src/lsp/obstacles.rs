//! When a loop cannot be vectorized: going to what is in the way, and the promise that would remove it.

use std::sync::atomic::AtomicBool;

use ir_syntax::{Span, TextEdit, print};
use optimizer::passes::{self, Remark};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{MessageType, ShowDocumentParams, TextDocumentPositionParams};

use super::document::View;
use super::request::failed;
use super::server::Server;
use crate::ide::cursor::InFunction;
use crate::ide::passes::{self as ide_passes, Offer};

const EXPLAINED: &str = "vect";

pub(super) fn refusal(offer: &Offer) -> Option<&Remark> {
    offer.refusal().filter(|_| offer.pass.name == EXPLAINED)
}

/// Its title and its edits.
pub(super) fn promise(view: &View, here: &InFunction<'_>, refusal: &Remark) -> Option<(String, Vec<TextEdit>)> {
    let (title, change) = refusal.remedy.as_ref()?.promise(&here.function)?;
    let edits = ide_passes::commit(&view.snapshot, here, &change, "the promise").ok()?.edits;
    Some((format!("{title}, so that the loop can be vectorized"), print::refine(&view.snapshot, &edits)))
}

impl Server {
    /// Selects the one instruction, or from one access to the other, and says why.
    pub(super) async fn show_obstacle(&self, place: TextDocumentPositionParams) -> Result<()> {
        let find = move |view: &View, cancelled: &AtomicBool| {
            let here = InFunction::checked(&view.snapshot, view.text.offset(place.position)).map_err(failed)?;
            let offers = view.runs.offers(&here, passes::find(EXPLAINED).into_iter().collect(), cancelled);
            let found =
                offers.iter().find_map(|offer| refusal(offer)).ok_or_else(|| failed("nothing is in the way here"))?;
            let spans = [found.span, found.related.unwrap_or(found.span)];
            let whole = Span::new(spans[0].start.min(spans[1].start), spans[0].end.max(spans[1].end));
            let lines = match spans.map(|span| view.text.line(span.start) + 1) {
                [one, other] if one == other => format!("Line {one}"),
                [one, other] => format!("Lines {} and {}", one.min(other), one.max(other)),
            };
            Ok((view.text.range(whole), format!("{lines}: {}", found.message)))
        };
        let uri = place.text_document.uri;
        let (range, message) = self.with_view(&uri, find).await?;
        self.tell(MessageType::INFO, message);
        if self.support().show_document {
            let show =
                ShowDocumentParams { uri, external: Some(false), take_focus: Some(true), selection: Some(range) };
            self.ask(|client| async move { client.show_document(show).await }).await;
        }
        Ok(())
    }
}
