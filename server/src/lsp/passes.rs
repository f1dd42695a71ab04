//! The requests about passes and pipelines that irlsp adds to the protocol.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use optimizer::passes::{self, Remark};
use optimizer::pipeline::{self, Level};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::TextDocumentPositionParams;

use super::document::View;
use super::request::failed;
use super::server::Server;
use super::{actions, audits, convert};
use crate::compare::{Aligned, aligned_versions};
use crate::ide::cursor::InFunction;
use crate::ide::passes::{Offer, Prospect, remark_kind};
use crate::job::Job;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RunPassParams {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    pass: String,
    #[serde(default)]
    for_diff: bool,
}

#[derive(Deserialize)]
pub(super) struct PipelineParams {
    #[serde(flatten)]
    place: TextDocumentPositionParams,
    level: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct StepParams {
    #[serde(flatten)]
    pipeline: PipelineParams,
    index: usize,
}

impl PipelineParams {
    fn level(&self) -> Result<Level> {
        match self.level.as_deref().unwrap_or("O2") {
            "Og" => Ok(Level::Og),
            "O1" => Ok(Level::O1),
            "O2" => Ok(Level::O2),
            other => Err(failed(format!("there is no level `{other}`: the levels are Og, O1 and O2"))),
        }
    }
}

fn steps(here: &InFunction<'_>, level: Level, cancelled: &AtomicBool) -> Result<Vec<pipeline::Step>> {
    pipeline::steps(here.module, here.function, level, cancelled).map_err(|error| failed(error.to_string()))
}

fn remarks(view: &View, remarks: &[Remark]) -> Value {
    let one = |remark: &Remark| json!({ "pass": remark.pass.name, "kind": remark_kind(remark), "message": remark.message, "range": view.text.range(remark.span) });
    remarks.iter().map(one).collect()
}

fn offer(offer: &Offer) -> Value {
    let (changes, reason) = match &offer.prospect {
        Prospect::Changes | Prospect::ChangesAfter(_) => (Some(true), None),
        Prospect::Untried => (None, None),
        Prospect::Nothing(reason) => (Some(false), reason.as_ref()),
    };
    let mut described = describe(&Job::Pass(offer.pass), changes, reason);
    described["title"] = offer.title().into();
    described
}

fn describe(job: &Job, changes: Option<bool>, reason: Option<&String>) -> Value {
    let (title, summary, llvm_name) = match job {
        Job::Pass(pass) => (format!("{} ({})", pass.title, pass.name), pass.summary, pass.llvm_name),
        Job::Level(level) => (format!("Optimize function ({level})"), "Run this level's whole pipeline", None),
        Job::Llvm(_) => (job.name(), "Run this pass of your LLVM's `opt`", None),
    };
    json!({ "name": job.name(), "title": title, "summary": summary, "llvmName": llvm_name, "changes": changes, "reason": reason })
}

impl Server {
    pub(super) async fn list_passes(&self, place: TextDocumentPositionParams) -> Result<Value> {
        self.on_function(place, |view, here, cancelled| {
            let wanted = passes::all().filter(|pass| !pass.is_module_pass());
            let offers = view.runs.offers(here, wanted.collect(), cancelled);
            let levels = actions::LEVELS.map(|level| describe(&Job::Level(level), None, None));
            let own: Value = offers.iter().map(|one| offer(one)).chain(levels).collect();
            // Without LLVM there are none, which is no error here.
            let opt = view.llvm().tool("opt", here.module, cancelled).ok();
            let theirs = opt.iter().flat_map(|opt| opt.function_passes().unwrap_or_default());
            let theirs: Value = theirs.map(|name| describe(&Job::Llvm(name), None, None)).collect();
            Ok(json!({ "passes": own, "llvmPasses": theirs, "tool": opt.map(|opt| opt.title()), "readOnly": view.shows_diffs() }))
        })
        .await
    }

    pub(super) async fn run_pass(&self, params: RunPassParams) -> Result<Value> {
        let (job, support) = (Job::named(&params.pass).map_err(failed)?, self.support());
        self.on_function(params.place, move |view, here, cancelled| {
            let applied = view.runs.apply(&view.snapshot, here, &job, &view.llvm(), cancelled).map_err(failed)?;
            let has_edit = !applied.edits.is_empty() && !view.is_read_only() && !params.for_diff;
            let audit = match has_edit && !view.shows_diffs() {
                true => audits::approve(view, here, &job, audits::BEFORE_APPLYING, cancelled)?,
                false => None,
            };
            Ok(json!({
                "pass": describe(&job, Some(!applied.edits.is_empty()), applied.reason.as_ref()),
                "version": view.version,
                "readOnly": view.shows_diffs(),
                "edit": has_edit.then(|| convert::workspace_edit(view, support, &applied.edits)),
                "before": convert::text(&applied.before),
                "after": convert::text(&applied.after),
                "tool": applied.tool,
                "remarks": remarks(view, &applied.remarks),
                "proves": view.config.prove.passes,
                "proof": audit.as_deref().map(audits::describe),
            }))
        })
        .await
    }

    pub(super) async fn prove_pass(&self, params: RunPassParams) -> Result<Value> {
        let job = Job::named(&params.pass).map_err(failed)?;
        self.on_function(params.place, move |view, here, cancelled| {
            let audit = audits::of_job(view, here, &job, Duration::MAX, cancelled)?;
            Ok(json!({ "version": view.version, "proof": audit.as_deref().map(audits::describe) }))
        })
        .await
    }

    pub(super) async fn prove_step(&self, StepParams { pipeline, index }: StepParams) -> Result<Value> {
        let level = pipeline.level()?;
        self.on_function(pipeline.place, move |view, here, cancelled| {
            if !view.config.prove.passes {
                return Ok(json!({ "proof": null }));
            }
            let (steps, first) = (steps(here, level, cancelled)?, view.snapshot.text(here.span()));
            let step = steps.get(index).ok_or_else(|| failed(format!("the pipeline has no step {index}")))?;
            let before = steps[..index].last().map_or(&first[..], |step| &step.text);
            let audit = audits::of_step(view, here, &Job::Pass(step.pass), [before, &step.text], cancelled);
            Ok(json!({ "proof": audits::describe(&audit) }))
        })
        .await
    }

    pub(super) async fn pipeline(&self, params: PipelineParams) -> Result<Value> {
        let level = params.level()?;
        self.on_function(params.place, move |view, here, cancelled| {
            let (steps, first) = (steps(here, level, cancelled)?, view.snapshot.text(here.span()));
            let versions: Vec<&[u8]> = [&first[..]].into_iter().chain(steps.iter().map(|step| &step.text[..])).collect();
            let aligned = aligned_versions(here.module, &versions).take_while(|_| !cancelled.load(Ordering::Relaxed));
            let step = |((step, before), aligned): ((&pipeline::Step, &&[u8]), Option<Aligned>)| {
                let text = convert::text(&step.text);
                // The order of blocks is what that pass is about.
                let aligned = aligned.filter(|_| step.pass.name != "layout");
                let aligned = aligned.unwrap_or_else(|| Aligned { before: convert::text(before), after: text.clone() });
                json!({ "instance": step.instance, "pass": step.pass.name, "title": step.pass.title, "text": text, "aligned": aligned, "remarks": remarks(view, &step.remarks) })
            };
            let (before, steps) = (convert::text(&first), steps.iter().zip(&versions).zip(aligned).map(step));
            Ok(json!({ "before": before, "steps": steps.collect::<Value>(), "proves": view.config.prove.passes }))
        })
        .await
    }
}
