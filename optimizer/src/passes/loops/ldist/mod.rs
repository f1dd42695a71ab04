//! `ldist`, loop distribution: some of a loop's stores leave it, and are all made before it.
//!
//! Those that fill or copy memory become a library call (`library`). If what is left cannot be vectorized as a whole but
//! a part of it can, the two parts become two loops (`split`). Either is right if no access that stays had to come first.

mod library;
mod split;

use ir_syntax::edit::Editor;
use ir_syntax::ir::{Inst, Op};

use self::library::Transfer;
use self::split::Split;
use super::body::Body;
use super::place::{Counted, Place, rewrite_innermost};
use crate::analysis::alias::{Alias, is_simple_access};
use crate::analysis::dependence::{Access, Dependence};
use crate::analysis::evolution::Evolutions;
use crate::passes::{FunctionContext, Pass, Refusal, Scope};
use crate::semantics::effects::Effects;

pub(super) static PASS: Pass = Pass {
    name: "ldist",
    title: "Distribute loop",
    summary: "Makes a loop's fills and copies library calls, and gives what can be vectorized a loop of its own",
    llvm_name: Some("loop-distribute"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

const MAX_ACCESSES: usize = 32;

fn run(cx: &mut FunctionContext<'_>) {
    rewrite_innermost(cx, "no library call made", Transfer::find, Transfer::apply_all);
    rewrite_innermost(cx, "loop not distributed", Split::find, |cx, place, split| split.apply(cx, place));
}

/// A counted loop that does nothing but compute, load and store.
struct Statements<'a> {
    evolutions: Evolutions<'a>,
    counted: Counted,
    body: Body,
    accesses: Vec<Access>,
}

impl<'a> Statements<'a> {
    fn of(cx: &'a FunctionContext<'_>, place: Place<'a>) -> Option<Self> {
        let (editor, mut stores, mut count) = (&cx.editor, 0, 0);
        for inst in place.blocks().iter().flat_map(|&block| editor.insts(block)) {
            if is_simple_access(editor, inst) {
                (stores, count) = (stores + usize::from(matches!(editor.op(inst), Op::Store(_))), count + 1);
            } else if !matches!(editor.op(inst), Op::Br | Op::Switch | Op::Phi | Op::Debug(_))
                && !(cx.effects(inst) - Effects::MAY_TRAP).is_empty()
            {
                return None;
            }
        }
        if stores == 0 || count > MAX_ACCESSES {
            return None;
        }
        let (evolutions, counted) = Counted::of(cx, place).ok().filter(|(_, counted)| counted.is_exact())?;
        let body = Body::of(cx, place.loops, place.id).ok()?;
        let accesses = body.insts(editor).filter_map(|inst| Access::of(cx.program(), &evolutions, inst));
        let accesses: Vec<Access> = accesses.collect();
        (accesses.len() == count).then_some(Self { evolutions, counted, body, accesses })
    }

    /// A pair that forbids making all of the `early` accesses before any of the `late` ones.
    fn conflict(
        &self,
        alias: &mut Alias<'_>,
        editor: &Editor,
        early: &[usize],
        late: &[usize],
    ) -> Option<(Inst, Inst)> {
        let mut pairs = early.iter().flat_map(|&early| late.iter().map(move |&late| (early, late)));
        let (early, late) = pairs.find(|&(early, late)| {
            let (first, second) = (&self.accesses[early.min(late)], &self.accesses[early.max(late)]);
            let late_comes_first = if early < late { i128::MIN..=-1 } else { 0..=i128::MAX };
            Dependence::between(alias, editor, first, second).may_be_in(late_comes_first)
        })?;
        Some((self.accesses[early].inst, self.accesses[late].inst))
    }
}

fn must_wait((early, late): (Inst, Inst)) -> Refusal {
    Refusal::new(early, "another access in the loop may touch the same memory first").also(late)
}
