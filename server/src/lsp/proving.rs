//! The requests about a pair of `@src` and `@tgt`.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{MessageType, Position, TextDocumentPositionParams};

use super::claims::Claim;
use super::convert;
use super::document::View;
use super::request::failed;
use super::server::Server;
use crate::ide::compare;
use crate::ide::cursor::InFunction;
use crate::ide::proofs::{Pair, missing_target, summary, word};
use crate::symbols::bare_name;

/// The pair of the function at the cursor, or else the only one.
fn claim_at(view: &View, position: Position) -> Result<&Claim> {
    let (claims, here) = (view.claims(), InFunction::at(&view.snapshot, view.text.offset(position)));
    let own = here.and_then(|here| claims.iter().find(|claim| [claim.source, claim.target].contains(&here.span())));
    match (own, here.and_then(|here| Some((here.name(), missing_target(here.module, &here.function)?))), claims) {
        (Some(claim), ..) | (_, None, [claim]) => Ok(claim),
        (_, Some((source, target)), _) => {
            Err(failed(format!("`{source}` has no `@{target}`: \"{}\" makes one", compare::TITLE)))
        }
        (.., []) if view.snapshot.dumps().len() > 1 => Err(failed("the functions of a pass log are not proved")),
        (.., []) => Err(failed(format!(
            "there is nothing to prove: define `@src` and `@tgt`, or use \"{}\" on a function",
            compare::TITLE
        ))),
        _ => Err(failed("the cursor is in no `@src` and no `@tgt`")),
    }
}

/// Why the debugger cannot run this text.
pub(super) fn obstacle_to_stepping(view: &View) -> Option<&'static str> {
    match view.snapshot.modules() {
        _ if view.is_read_only() => Some("an excerpt cannot be debugged"),
        [only] => only.is_fragment().then_some("this is a fragment, and only a whole module can be debugged"),
        _ => Some("only a file of one module can be debugged"),
    }
}

/// The result of `irlsp/prove`, and whether its verdict is a new one.
fn prove(view: &View, position: Position, cancelled: &AtomicBool) -> Result<(Value, bool)> {
    let claim = claim_at(view, position)?;
    let is_new = claim.finding().is_none();
    let finding = view.settle(claim, Duration::MAX, cancelled).ok_or_else(Error::request_cancelled)?;
    let pair = claim.pair(&view.snapshot).ok_or_else(Error::internal_error)?;
    let Pair { source, target } = pair;
    let [source, target] = [source, target].map(|it| bare_name(it.module, it.function.name()));
    let counterexample = finding.counterexample().map(|found| {
        let harnesses = found.source.harness.as_ref().zip(found.target.harness.as_ref());
        let too_large = harnesses.is_none().then_some("this counterexample's memory is too large for the debugger");
        let obstacle = obstacle_to_stepping(view).or(too_large);
        json!({
            "location": convert::location(view, finding.place(pair)),
            "harnesses": harnesses.filter(|_| obstacle.is_none()).map(|(old, new)| json!({ "source": old, "target": new })),
            "obstacle": obstacle,
        })
    });
    let (verdict, summary) = (word(&finding.verdict), summary(&finding.verdict));
    let message =
        convert::refutation(pair, finding).unwrap_or_else(|| format!("`@{source}` to `@{target}`: {summary}"));
    let is_in_source =
        InFunction::at(&view.snapshot, view.text.offset(position)).is_some_and(|here| here.span() == claim.source);
    let result = json!({
        "source": source, "target": target, "side": if is_in_source { "source" } else { "target" },
        "verdict": verdict, "summary": summary, "message": message,
        "counterexample": counterexample,
    });
    Ok((result, is_new))
}

impl Server {
    pub(super) async fn prove(&self, place: TextDocumentPositionParams) -> Result<Value> {
        let uri = place.text_document.uri;
        let work = move |view: &View, cancelled: &_| Ok((prove(view, place.position, cancelled)?, view.revision));
        let ((result, is_new), revision) = self.with_view(&uri, work).await?;
        if is_new {
            self.publisher().announce(&self.document(&uri)?, revision, !result["counterexample"].is_null()).await;
        }
        Ok(result)
    }

    pub(super) async fn prove_and_tell(&self, place: TextDocumentPositionParams) -> Result<Value> {
        let result = self.prove(place).await?;
        let kind = if result["counterexample"].is_null() { MessageType::INFO } else { MessageType::WARNING };
        self.tell(kind, result["message"].as_str().unwrap_or_default().to_owned());
        Ok(result)
    }

    pub(super) async fn compare(&self, place: TextDocumentPositionParams) -> Result<Value> {
        let support = self.support();
        self.on_function(place, move |view, here, _| {
            if view.is_read_only() {
                return Err(failed("an excerpt cannot be changed: copy the function to a module of its own first"));
            }
            let copies = compare::copies(&view.snapshot, here).map_err(failed)?;
            let line = view.text.line(copies.edit.span.start) + copies.lines_to_target;
            let edit = convert::workspace_edit(view, support, &[copies.edit]);
            Ok(json!({ "edit": edit, "target": copies.target, "targetLine": line }))
        })
        .await
    }
}
