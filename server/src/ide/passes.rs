//! Passes as an editor offers them: on the function or the loop at the cursor.

use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;

use ir_syntax::edit::Change;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Op};
use ir_syntax::{Committed, Diagnostic, Module, Snapshot, Span, TextEdit, print};
use optimizer::analysis::loops::Loops;
use optimizer::passes::{self, Pass, Remark, RemarkKind};
use optimizer::pipeline::{Level, Outcome, Pipeline, Settings, Verify};

use super::cursor::{InFunction, whole_lines};

/// In a longer function, trying every pass would delay the menu.
const TRIED_LINES: usize = 1000;
/// What makes loops of front-end output fit for the loop passes.
const PROMOTE: &str = "ssa";

/// What a pass would do at the cursor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Prospect {
    Changes,
    /// Only after these passes, which applying it runs first.
    ChangesAfter(Vec<&'static Pass>),
    Untried,
    /// With why not, if the pass says.
    Nothing(Option<String>),
}

/// A pass at the cursor, with the run that says what it would do.
pub(crate) struct Offer {
    pub(crate) pass: &'static Pass,
    pub(crate) prospect: Prospect,
    caveat: Option<&'static str>,
    /// The header of the one loop that a loop pass is given.
    focus: Option<Block>,
    outcome: Result<Outcome, String>,
}

impl Offer {
    pub(crate) fn untried(here: &InFunction<'_>, pass: &'static Pass, focus: Option<Block>) -> Self {
        let prospect = pass.obstacle(here.module).map_or(Prospect::Untried, |why| Prospect::Nothing(Some(why)));
        Self { pass, prospect, caveat: pass.caveat(here.module), focus, outcome: Ok(Outcome::default()) }
    }

    /// A pass that fails counts as untried, so that it is offered, and applying it shows the failure.
    pub(crate) fn attempt(
        here: &InFunction<'_>,
        pass: &'static Pass,
        focus: Option<Block>,
        cancelled: &AtomicBool,
    ) -> Self {
        let untried = Self::untried(here, pass, focus);
        if untried.prospect != Prospect::Untried {
            return untried;
        }
        match run(here, pass, focus, cancelled) {
            Ok((prospect, outcome)) => Self { prospect, outcome: Ok(outcome), ..untried },
            Err(failure) => Self { outcome: Err(failure), ..untried },
        }
    }

    pub(crate) fn may_change(&self) -> bool {
        !matches!(self.prospect, Prospect::Nothing(_))
    }

    /// Why it does nothing, if it says.
    pub(crate) fn refusal(&self) -> Option<&Remark> {
        let mut remarks = self.outcome.iter().flat_map(|outcome| &outcome.remarks);
        remarks.find(|remark| remark.kind == RemarkKind::Missed && !self.may_change())
    }

    /// Whether it says that it did something in this part of the document.
    pub(crate) fn acts_in(&self, span: Span) -> bool {
        let mut remarks = self.outcome.iter().flat_map(|outcome| &outcome.remarks);
        remarks.any(|remark| {
            remark.kind == RemarkKind::Done && remark.span.start <= span.end && span.start <= remark.span.end
        })
    }

    pub(crate) fn title(&self) -> String {
        let Pass { title, name, .. } = self.pass;
        let scope =
            if self.pass.is_loop_pass() && self.focus.is_none() && self.may_change() { ", in every loop" } else { "" };
        let title = match self.prospect {
            Prospect::ChangesAfter(ref first) => {
                let deed = |pass: &&Pass| if pass.name == PROMOTE { "promoting stack slots" } else { "splitting it" };
                let names: Vec<&str> = first.iter().map(|pass| pass.name).collect();
                format!(
                    "{title}{scope}, after {} ({}, {name})",
                    first.iter().map(deed).collect::<Vec<_>>().join(" and "),
                    names.join(", ")
                )
            }
            _ => format!("{title}{scope} ({name})"),
        };
        title + &self.caveat.map(|caveat| format!(": {caveat}")).unwrap_or_default()
    }

    /// Prints and verifies what the run did. The error is a sentence for the user.
    pub(crate) fn apply(&self, snapshot: &Snapshot, here: &InFunction<'_>) -> Result<Applied, String> {
        let outcome = self.outcome.as_ref()?;
        let result = commit(snapshot, here, &outcome.change, &format!("the pass `{}`", self.pass.name))?;
        let reason = if let Prospect::Nothing(reason) = &self.prospect { reason.clone() } else { None };
        Ok(Applied { reason, ..Applied::new(snapshot, here, &result.edits, outcome.remarks.clone()) })
    }
}

/// A verified result.
pub(crate) struct Applied {
    /// Empty if nothing was found.
    pub(crate) edits: Vec<TextEdit>,
    /// Why nothing was, if that is known.
    pub(crate) reason: Option<String>,
    /// The function, and every other line that the edits touch, in text order.
    pub(crate) before: Vec<u8>,
    pub(crate) after: Vec<u8>,
    pub(crate) remarks: Vec<Remark>,
    /// The program of LLVM's that made it, with its version.
    pub(crate) tool: Option<String>,
}

impl Applied {
    pub(crate) fn new(snapshot: &Snapshot, here: &InFunction<'_>, edits: &[TextEdit], remarks: Vec<Remark>) -> Self {
        let edits = print::refine(snapshot, edits);
        let outside = edits.iter().filter(|edit| !here.span().covers(edit.span));
        let mut regions: Vec<Span> =
            outside.map(|edit| whole_lines(snapshot, edit.span)).chain([here.span()]).collect();
        regions.sort_unstable();
        regions.dedup_by(|next, kept| {
            let meets = next.start <= kept.end;
            *kept = if meets { kept.to(*next) } else { *kept };
            meets
        });
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for region in regions {
            let text = snapshot.text(region);
            let inside = &edits[edits.partition_point(|edit| edit.span.start < region.start)..];
            let changed =
                TextEdit::apply(&text, region.start, inside.iter().take_while(|edit| region.covers(edit.span)));
            for (side, text) in [(&mut before, &text[..]), (&mut after, &changed[..])] {
                side.extend((!side.is_empty()).then_some(b'\n'));
                side.extend(text);
            }
        }
        Self { edits, reason: None, before, after, remarks, tool: None }
    }
}

/// `done` or `missed`
pub(crate) fn remark_kind(remark: &Remark) -> &'static str {
    if remark.kind == RemarkKind::Done { "done" } else { "missed" }
}

/// The header of the innermost loop around the cursor.
pub(crate) fn loop_at(here: &InFunction<'_>) -> Option<Block> {
    let cfg = Cfg::new(&here.function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    loops.innermost(here.block()).map(|id| loops.header(id))
}

pub(crate) fn is_too_long_to_try(here: &InFunction<'_>) -> bool {
    memchr::memchr_iter(b'\n', here.function.text(here.function.header().span)).nth(TRIED_LINES).is_some()
}

fn settings<'a>(here: &InFunction<'_>, focus: Option<Block>, cancelled: &'a AtomicBool) -> Settings<'a> {
    let mut settings = Settings::default();
    (settings.function, settings.focus) = (Some(here.function.name()), focus);
    (settings.ignore_optnone, settings.keep_remarks, settings.cancelled) = (true, true, Some(cancelled));
    settings
}

fn run(
    here: &InFunction<'_>,
    pass: &'static Pass,
    focus: Option<Block>,
    cancelled: &AtomicBool,
) -> Result<(Prospect, Outcome), String> {
    let settings = settings(here, focus, cancelled);
    let run = |passes: &[&'static Pass]| {
        Pipeline::of(passes.iter().copied()).run(here.module, &settings).map_err(|error| error.to_string())
    };
    let said = |outcome: &Outcome, kind| {
        outcome.remarks.iter().find(|remark| remark.pass == pass && remark.kind == kind).cloned()
    };
    let mut outcome = run(&[pass])?;
    if !outcome.change.is_empty() {
        return Ok((Prospect::Changes, outcome));
    }
    let has_slots =
        here.function.insts(here.function.entry()).any(|inst| matches!(here.function.op(inst), Op::Alloca { .. }));
    let (mut refusal, mut first) = (said(&outcome, RemarkKind::Missed), Vec::new());
    let mut promote = passes::find(PROMOTE).filter(|_| pass.is_loop_pass() && has_slots);
    while let Some(next) =
        promote.take().or_else(|| refusal.as_ref()?.remedy.as_ref()?.pass()).filter(|next| !first.contains(next))
    {
        first.push(next);
        let prepared = run(&[&first[..], &[pass]].concat())?;
        if said(&prepared, RemarkKind::Done).is_some() {
            return Ok((Prospect::ChangesAfter(first), prepared));
        }
        refusal = said(&prepared, RemarkKind::Missed).filter(|_| next.name == PROMOTE).or(refusal);
    }
    if !first.is_empty() {
        outcome.remarks = refusal.iter().cloned().collect();
    }
    Ok((Prospect::Nothing(refusal.map(|refusal| refusal.message)), outcome))
}

/// Takes the function through a level's pipeline.
pub(crate) fn optimize(
    snapshot: &Snapshot,
    here: &InFunction<'_>,
    level: Level,
    cancelled: &AtomicBool,
) -> Result<Applied, String> {
    let outcome =
        Pipeline::for_level(level).commit(snapshot, here.module, &settings(here, None, cancelled), Verify::AtEnd);
    let (result, outcome) = outcome.map_err(|error| error.to_string())?;
    Ok(Applied::new(snapshot, here, &result.edits, outcome.remarks))
}

/// The edits for a pipeline on all of a module, which must have no error.
pub(crate) fn on_module(
    snapshot: &Snapshot,
    module: &Module,
    pipeline: &Pipeline,
    cancelled: &AtomicBool,
    progress: &Sender<u32>,
) -> Result<Vec<TextEdit>, String> {
    if let Some(error) = module.diagnostics().into_iter().find(Diagnostic::is_error) {
        return Err(format!("the module has an error: {}", error.message));
    }
    let mut settings = Settings::default();
    (settings.ignore_optnone, settings.cancelled, settings.progress) = (true, Some(cancelled), Some(progress));
    let (result, _) = pipeline.commit(snapshot, module, &settings, Verify::AtEnd).map_err(|error| error.to_string())?;
    Ok(print::refine(snapshot, &result.edits))
}

/// A change, printed, parsed and verified. `what` made it.
pub(crate) fn commit(
    snapshot: &Snapshot,
    here: &InFunction<'_>,
    change: &Change,
    what: &str,
) -> Result<Committed, String> {
    snapshot.commit(here.module, change).map_err(|(errors, _)| {
        let first = errors.first().map_or("", |error| &error.message);
        format!(
            "{what} made invalid IR of `{}`, so nothing was changed. This is a fault in irlsp: {first}",
            here.name()
        )
    })
}
