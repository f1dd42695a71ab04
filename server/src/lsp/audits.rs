//! Proving what a pass has made of a function.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ir_syntax::{Snapshot, TextEdit};
use optimizer::prove::{Definition, Verdict};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::document::View;
use super::request::failed;
use crate::host::llvm::opt::imposed_layout;
use crate::host::prover;
use crate::ide::audit::{Audit, is_per_function};
use crate::ide::cursor::InFunction;
use crate::ide::proofs::{Pair, namesake, summary, word};
use crate::job::Job;

/// How long an edit waits for a counterexample.
pub(super) const BEFORE_APPLYING: Duration = Duration::from_secs(1);

/// The function at the cursor, in two other versions of the text.
fn pair_in<'s>(here: &InFunction<'_>, before: &'s Snapshot, after: &'s Snapshot) -> Option<Pair<'s>> {
    let own = Definition { module: here.module, function: here.function };
    let [source, target] = [before, after].map(|snapshot| namesake(own, snapshot.module_at(here.module.span().start)?));
    Some(Pair { source: source?, target: target? })
}

/// The text after some edits. For a file with no target `opt` was given a layout, and its offsets hold only in that.
fn as_judged(view: &View, here: &InFunction<'_>, job: &Job, edits: &[TextEdit]) -> Snapshot {
    let snapshot = if edits.is_empty() { view.snapshot.clone() } else { view.snapshot.edit(edits) };
    let first = snapshot.module_at(here.module.span().start).and_then(|module| module.entities().next());
    match (job, imposed_layout(here.module), first.map(|entity| entity.absolute(entity.span).start)) {
        (Job::Llvm(_), Some(layout), Some(start)) => {
            snapshot.edit(&[TextEdit::insert(start, format!("target datalayout = \"{layout}\"\n"))])
        }
        _ => snapshot,
    }
}

/// It is no long work, since it would then queue behind the document's pairs while an edit waits.
fn judge(view: &View, job: &Job, pair: Pair<'_>, patience: Duration, cancelled: &AtomicBool) -> Audit {
    let answer = prover::prove(pair, view.config.prove, patience, cancelled);
    if let (Job::Llvm(pipeline), Verdict::Refuted(_)) = (job, &answer.verdict) {
        let known = view.llvm().tool("opt", pair.source.module, cancelled).and_then(|opt| opt.function_passes());
        if !is_per_function(pipeline, &known.unwrap_or_default()) {
            return Audit::unknown("a pass on the whole module may rely on the rest of it");
        }
    }
    Audit { is_cut_short: answer.is_cut_short, ..Audit::new(job, pair, answer.verdict) }
}

/// `None` if the job changes nothing, or passes are not to be proved.
pub(super) fn of_job(
    view: &View,
    here: &InFunction<'_>,
    job: &Job,
    patience: Duration,
    cancelled: &AtomicBool,
) -> Result<Option<Arc<Audit>>> {
    if !view.config.prove.passes {
        return Ok(None);
    }
    let applied = view.runs.apply(&view.snapshot, here, job, &view.llvm(), cancelled).map_err(failed)?;
    let audit = || {
        let [before, after] = [&[][..], &applied.edits].map(|edits| as_judged(view, here, job, edits));
        match pair_in(here, &before, &after) {
            Some(pair) => judge(view, job, pair, patience, cancelled),
            None => Audit::unknown("the function is gone"),
        }
    };
    Ok((!applied.edits.is_empty()).then(|| view.runs.audit(here, job, patience, cancelled, audit)))
}

/// Likewise, for a result that is about to be applied. It refuses one that is withheld.
pub(super) fn approve(
    view: &View,
    here: &InFunction<'_>,
    job: &Job,
    patience: Duration,
    cancelled: &AtomicBool,
) -> Result<Option<Arc<Audit>>> {
    match of_job(view, here, job, patience, cancelled)? {
        Some(audit) if audit.is_withheld => Err(failed(audit.warning.clone().unwrap_or_default())),
        other => Ok(other),
    }
}

/// For one step of a pipeline, given the function's texts before and after it.
pub(super) fn of_step(
    view: &View,
    here: &InFunction<'_>,
    job: &Job,
    texts: [&[u8]; 2],
    cancelled: &AtomicBool,
) -> Audit {
    let [before, after] = texts.map(|text| view.snapshot.edit(&[TextEdit::replace(here.span(), text)]));
    match pair_in(here, &before, &after).filter(|pair| pair.obstacle().is_none()) {
        Some(pair) => judge(view, job, pair, Duration::MAX, cancelled),
        None => Audit::unknown("it needs what the pipeline adds outside the function"),
    }
}

pub(super) fn describe(audit: &Audit) -> Value {
    let Audit { verdict, warning, is_withheld, .. } = audit;
    json!({ "verdict": word(verdict), "summary": summary(verdict), "warning": warning, "withheld": is_withheld })
}
