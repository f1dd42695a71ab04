//! Passes as an editor offers them: on the function or the loop at the cursor.

use std::sync::atomic::AtomicBool;

use ir_syntax::edit::Change;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Op};
use ir_syntax::{Snapshot, TextEdit, print};
use optimizer::analysis::loops::Loops;
use optimizer::passes::{self, Pass, Remark, RemarkKind};
use optimizer::pipeline::{Outcome, Pipeline, Settings};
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

/// A pass's verified result.
pub(crate) struct Applied {
    pub(crate) offer: Offer,
    /// Empty if it found nothing.
    pub(crate) edits: Vec<TextEdit>,
    /// The function afterwards.
    pub(crate) text: Vec<u8>,
    pub(crate) remarks: Vec<Remark>,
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
    let applicable: Vec<&'static Pass> = passes::all().filter(|pass| focus.is_some() || !pass.is_loop_pass()).collect();
    let prospect = |pass: &'static Pass| match pass.obstacle(here.module) {
        Some(obstacle) => Prospect::Nothing(Some(obstacle)),
        None if untried => Prospect::Untried,
        // A pass that fails is offered, so that applying it shows the failure.
        None => attempt(here, pass, focus, cancelled).map_or(Prospect::Untried, |(prospect, _)| prospect),
    };
    applicable
        .into_par_iter()
        .map(|pass| Offer { pass, prospect: prospect(pass), caveat: pass.caveat(here.module) })
        .collect()
}

fn attempt(
    here: &InFunction<'_>,
    pass: &'static Pass,
    focus: Option<Block>,
    cancelled: &AtomicBool,
) -> Result<(Prospect, Outcome), String> {
    let mut settings = Settings::default();
    (settings.function, settings.focus) = (Some(here.function.name()), focus);
    (settings.ignore_optnone, settings.cancelled) = (true, Some(cancelled));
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
    let (prospect, outcome) = attempt(here, pass, loop_at(here), cancelled)?;
    let edits = commit(snapshot, here, &outcome.change, &format!("the pass `{}`", pass.name))?;
    let edited = outcome.change.function(here.module, here.function.name());
    let text = edited.map(|function| print::function(here.module, function)).unwrap_or_default();
    Ok(Applied {
        offer: Offer { pass, prospect, caveat: pass.caveat(here.module) },
        edits,
        text,
        remarks: outcome.remarks,
    })
}

/// Small edits for a change, once its result has been parsed and verified. `what` made the change.
pub(crate) fn commit(
    snapshot: &Snapshot,
    here: &InFunction<'_>,
    change: &Change,
    what: &str,
) -> Result<Vec<TextEdit>, String> {
    let committed = snapshot.commit(here.module, change).map_err(|(errors, _)| {
        let first = errors.first().map_or("", |error| &error.message);
        format!(
            "{what} made invalid IR of `{}`, so nothing was changed. This is a fault in irlsp: {first}",
            here.name()
        )
    })?;
    Ok(print::refine(snapshot, &committed.edits))
}
