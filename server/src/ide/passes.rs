//! Passes as an editor offers them: on the function or the loop at the cursor.

use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;

use ir_syntax::edit::Change;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Name, Op};
use ir_syntax::{Committed, Diagnostic, Module, Snapshot, Span, TextEdit, print};
use optimizer::analysis::loops::Loops;
use optimizer::passes::{self, Pass, Remark, RemarkKind};
use optimizer::pipeline::{Level, Outcome, Pipeline, Settings, Verify};
use rayon::prelude::*;

use super::cursor::InFunction;

/// In a longer function, trying every pass would delay the menu.
const TRIED_LINES: usize = 1000;
/// What makes loops of front-end output fit for the loop passes.
const PROMOTE: &str = "ssa";

/// What a pass would do at the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Prospect {
    Changes,
    /// Only once the stack slots have been promoted, which applying it does first.
    ChangesAfterPromotion,
    Untried,
    /// With why not, if the pass says.
    Nothing(Option<String>),
}

#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub(crate) pass: &'static Pass,
    pub(crate) prospect: Prospect,
    pub(crate) caveat: Option<&'static str>,
    /// Where in the document it would do something.
    pub(crate) places: Vec<Span>,
}

impl Offer {
    pub(crate) fn title(&self) -> String {
        let title = match self.prospect {
            Prospect::ChangesAfterPromotion => {
                format!("{}, after promoting stack slots ({PROMOTE}, {})", self.pass.title, self.pass.name)
            }
            _ => format!("{} ({})", self.pass.title, self.pass.name),
        };
        title + &self.caveat.map(|caveat| format!(": {caveat}")).unwrap_or_default()
    }
}

/// A verified result.
pub(crate) struct Applied {
    /// Empty if nothing was found.
    pub(crate) edits: Vec<TextEdit>,
    /// Why nothing was, if that is known.
    pub(crate) reason: Option<String>,
    /// The function afterwards.
    pub(crate) text: Vec<u8>,
    pub(crate) remarks: Vec<Remark>,
}

impl Applied {
    pub(crate) fn new(snapshot: &Snapshot, here: &InFunction<'_>, result: &Committed, remarks: Vec<Remark>) -> Self {
        let name = here.module.context().name_text(here.function.name());
        let module = result.snapshot.module_at(here.module.span().start);
        let after = module.and_then(|module| {
            module.function(match here.function.name() {
                Name::Text(_) => module.context().name(name),
                number => number,
            })
        });
        let text = after.map(|function| function.text(function.header().span).to_vec()).unwrap_or_default();
        Self { edits: print::refine(snapshot, &result.edits), reason: None, text, remarks }
    }
}

/// The header of the innermost loop around the cursor. With the function, it is all that the offers depend on.
pub(crate) fn loop_at(here: &InFunction<'_>) -> Option<Block> {
    let cfg = Cfg::new(&here.function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    loops.innermost(here.block()).map(|id| loops.header(id))
}

pub(crate) fn is_too_long_to_try(here: &InFunction<'_>) -> bool {
    memchr::memchr_iter(b'\n', here.function.text(here.function.header().span)).nth(TRIED_LINES).is_some()
}

/// Every pass that applies here, in the order of the pass table.
pub(crate) fn offers(here: &InFunction<'_>, focus: Option<Block>, cancelled: &AtomicBool) -> Vec<Offer> {
    let untried = is_too_long_to_try(here);
    let applies = |pass: &&Pass| !pass.is_module_pass() && (focus.is_some() || !pass.is_loop_pass());
    let applicable: Vec<&'static Pass> = passes::all().filter(applies).collect();
    let offer = |pass: &'static Pass| {
        let (prospect, outcome) = match pass.obstacle(here.module) {
            Some(obstacle) => (Prospect::Nothing(Some(obstacle)), Outcome::default()),
            None if untried => (Prospect::Untried, Outcome::default()),
            // A pass that fails is offered, so that applying it shows the failure.
            None => attempt(here, pass, focus, cancelled).unwrap_or((Prospect::Untried, Outcome::default())),
        };
        let done = outcome.remarks.iter().filter(|remark| remark.kind == RemarkKind::Done);
        Offer { pass, prospect, caveat: pass.caveat(here.module), places: done.map(|remark| remark.span).collect() }
    };
    applicable.into_par_iter().map(offer).collect()
}

fn settings<'a>(here: &InFunction<'_>, focus: Option<Block>, cancelled: &'a AtomicBool) -> Settings<'a> {
    let mut settings = Settings::default();
    (settings.function, settings.focus) = (Some(here.function.name()), focus);
    (settings.ignore_optnone, settings.keep_remarks, settings.cancelled) = (true, true, Some(cancelled));
    settings
}

fn attempt(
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
        outcome
            .remarks
            .iter()
            .find(|remark| remark.pass == pass && remark.kind == kind)
            .map(|remark| remark.message.clone())
    };

    let alone = run(&[pass])?;
    if !alone.change.is_empty() {
        return Ok((Prospect::Changes, alone));
    }
    let has_slots =
        here.function.insts(here.function.entry()).any(|inst| matches!(here.function.op(inst), Op::Alloca { .. }));
    let mut reason = said(&alone, RemarkKind::Missed);
    if let Some(promote) = passes::find(PROMOTE).filter(|_| pass.is_loop_pass() && has_slots) {
        let promoted = run(&[promote, pass])?;
        if said(&promoted, RemarkKind::Done).is_some() {
            return Ok((Prospect::ChangesAfterPromotion, promoted));
        }
        reason = said(&promoted, RemarkKind::Missed).or(reason);
    }
    Ok((Prospect::Nothing(reason), alone))
}

/// The error is a sentence for the user.
pub(crate) fn apply(
    snapshot: &Snapshot,
    here: &InFunction<'_>,
    pass: &'static Pass,
    cancelled: &AtomicBool,
) -> Result<Applied, String> {
    if pass.is_module_pass() {
        return Err(format!("`{}` works on a whole module, and is among the source actions", pass.name));
    }
    let (prospect, outcome) = attempt(here, pass, loop_at(here), cancelled)?;
    let result = commit(snapshot, here, &outcome.change, &format!("the pass `{}`", pass.name))?;
    let reason = if let Prospect::Nothing(reason) = prospect { reason } else { None };
    Ok(Applied { reason, ..Applied::new(snapshot, here, &result, outcome.remarks) })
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
    Ok(Applied::new(snapshot, here, &result, outcome.remarks))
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
