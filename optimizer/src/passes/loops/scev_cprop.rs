//! `scev-cprop`: computes before a loop the value that a counter will have after it.
//!
//! That is `start + count × step`, where `count` is how often the loop's only exit test passes. A loop whose results
//! were all counters is then empty, and `ivcanon` removes it.

use ir_syntax::ir::{Inst, Type};

use super::idioms::Idiom;
use super::is_idle;
use super::place::{Counted, Place, rewrite_innermost};
use crate::analysis::alias::Alias;
use crate::analysis::evolution::{Affine, Count};
use crate::passes::{FunctionContext, Pass, Refusal, Scope};
use crate::transform::builder::Builder;
use crate::transform::expand::Expansion;
use crate::transform::{loop_forms, name_after};

pub(super) static PASS: Pass = Pass {
    name: "scev-cprop",
    title: "Compute final values of counters",
    summary: "Replaces the uses of a counter after its loop by a formula for its final value",
    llvm_name: Some("indvars"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

enum Passes {
    Counted(Box<Count>),
    Idiom(Idiom),
}

struct Plan {
    passes: Passes,
    /// The counters that are used after the loop.
    results: Vec<(Inst, Affine)>,
}

fn run(cx: &mut FunctionContext<'_>) {
    rewrite_innermost(cx, "final values not computed", Plan::new, |cx, place, plan| plan.apply(cx, place));
}

impl Plan {
    fn new(cx: &FunctionContext<'_>, _: &mut Alias<'_>, place: Place<'_>) -> Result<Self, Refusal> {
        let (editor, header) = (&cx.editor, place.header());
        let is_used_after = |&inst: &Inst| editor.uses(inst).any(|at| !place.contains(editor.block_of(at.inst)));
        let leaving: Vec<Inst> =
            place.blocks().iter().flat_map(|&block| editor.insts(block)).filter(is_used_after).collect();
        let (evolutions, _) = leaving.first().map(|_| place.analyze(cx)).ok_or(Refusal::unremarkable(header))?;
        let counter =
            |&inst: &Inst| Some((inst, evolutions.always_affine(inst.into()).filter(|it| it.step != 0.into())?));
        let results: Vec<(Inst, Affine)> = leaving.iter().filter_map(counter).collect();
        if results.is_empty() {
            return Err(Refusal::unremarkable(header));
        }
        let goes_away = results.len() == leaving.len() && is_idle(cx, place.blocks());
        if let Some(idiom) = Idiom::of(cx, &evolutions, place).filter(|idiom| goes_away && idiom.is_available(cx)) {
            return Ok(Self { passes: Passes::Idiom(idiom), results });
        }
        let (_, counted) = Counted::of(cx, place)?;
        if !counted.is_exact() {
            return Err(Refusal::new(header, "its counter may step over its bound"));
        }
        if counted.constant_trips(editor).is_none() && !is_idle(cx, place.blocks()) {
            return Err(Refusal::new(header, "the loop has to run anyway"));
        }
        Ok(Self { passes: Passes::Counted(counted.count.into()), results })
    }

    fn apply(&self, cx: &mut FunctionContext<'_>, place: Place<'_>) {
        let (block, expansion) =
            (loop_forms::preheader(&mut cx.editor, place.loops, place.id), Expansion::new(place.loops, place.id));
        let like =
            place.exits(&cx.editor).find_map(|(from, _)| cx.editor.terminator(from)).expect("the exit is a branch");
        let passes = match &self.passes {
            Passes::Counted(count) => expansion.passes(&mut Builder { editor: &mut cx.editor, block, like }, count),
            Passes::Idiom(idiom) => idiom.passes(cx, place, like),
        };
        let wide = Type::int(cx.module.types().data_layout().index_bits(0));
        for &(inst, ref affine) in &self.results {
            cx.done(inst, "computed the value that this has after the loop");
            let mut builder = Builder { editor: &mut cx.editor, block, like };
            let (ty, name) = (builder.editor.ty(inst), name_after(builder.editor, inst, "final"));
            let passes = if ty.is_ptr() { builder.resize(passes, wide, false) } else { passes };
            let last = expansion.at(&mut builder, affine, passes, ty, name);
            cx.editor.replace_uses_where(inst, last, |editor, at| !place.contains(editor.block_of(at.inst)));
        }
    }
}
