//! `unroll`: a small counted loop gets a loop in front of it that has several copies of its body and one test.
//!
//! The old loop does the iterations that are left, and always the last, so what is used after it comes from there.

use ir_syntax::ir::{Block, Inst, Symbol, Type, Value};

use super::place::{Counted, Place, rewrite_innermost};
use super::{copy_obstacle, size};
use crate::analysis::alias::Alias;
use crate::analysis::loop_hints::NO_RUNTIME_UNROLLING;
use crate::passes::{FunctionContext, Pass, Refusal, Scope};
use crate::transform::builder::Builder;
use crate::transform::clone::RegionCopy;
use crate::transform::expand::Expansion;
use crate::transform::rounds::Rounds;
use crate::transform::{add_phi, loop_forms};

pub(super) static PASS: Pass = Pass {
    name: "unroll",
    title: "Unroll loop",
    summary: "Repeats the body of a small loop, so that several iterations share one test",
    llvm_name: Some("loop-unroll"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

const MOST_COPIES: usize = 4;
/// The most instructions in all the copies of one loop, and in those that its metadata asks for.
const MAX_SIZE: usize = 64;
const MAX_ASKED_SIZE: usize = 2048;
const DISABLE: &str = "llvm.loop.unroll.disable";

struct Plan {
    counted: Counted,
    copies: u32,
}

fn run(cx: &mut FunctionContext<'_>) {
    rewrite_innermost(cx, "loop not unrolled", Plan::new, |cx, place, plan| {
        cx.done(
            place.header(),
            format_args!("unrolled this loop {} times; it stays for the iterations that are left", plan.copies),
        );
        plan.apply(cx, place);
    });
}

impl Plan {
    fn new(cx: &FunctionContext<'_>, _: &mut Alias<'_>, place: Place<'_>) -> Result<Self, Refusal> {
        let (editor, header, hints) = (&cx.editor, place.header(), place.hints(cx));
        let refuse = |reason: &str| Err(Refusal::new(header, reason));
        let asked = hints.number("llvm.loop.unroll.count").map(|count| count.min(MAX_ASKED_SIZE as u64) as usize);
        let is_forced = asked.is_some() || hints.has("llvm.loop.unroll.enable");
        if hints.has(DISABLE) || hints.has(NO_RUNTIME_UNROLLING) || asked.is_some_and(|count| count < 2) {
            return refuse("its metadata forbids that");
        }
        let budget = if is_forced { MAX_ASKED_SIZE } else { MAX_SIZE };
        let copies = asked.unwrap_or(MOST_COPIES).min(budget / size(editor, place.blocks(), budget).max(1));
        let calls = |&inst: &Inst| editor.op(inst).call().is_some() && editor.called_intrinsic(inst).is_none();
        if let Some(reason) =
            cx.size_obstacle().filter(|_| !is_forced).or_else(|| copy_obstacle(cx, place.loops, place.id, budget / 2))
        {
            return refuse(&reason);
        }
        if let Some(call) =
            place.blocks().iter().flat_map(|&block| editor.insts(block)).find(calls).filter(|_| !is_forced)
        {
            return Err(Refusal::new(call, "beside this call, one test costs nothing"));
        }
        let (evolutions, counted) = Counted::of(cx, place)?;
        let goes_back_otherwise = |&latch: &Block| latch != counted.exit.block && editor.successors(latch).count() > 1;
        let latches = place.loops.latches(place.id);
        if !counted.count.assumed.is_empty() || latches.len() > 1 || latches.iter().any(goes_back_otherwise) {
            return refuse("its counter may wrap, or several blocks go back to its head");
        }
        let copies = 1 << copies.ilog2();
        if counted.most_trips(&evolutions).is_some_and(|trips| trips <= 2 * i128::from(copies)) && !is_forced {
            return refuse("it repeats too seldom");
        }
        Ok(Self { counted, copies })
    }

    fn apply(&self, cx: &mut FunctionContext<'_>, place: Place<'_>) {
        let [new_id, old_id] = [(); 2].map(|()| place.hints(cx).new_id("llvm.loop.unroll.", &[DISABLE]));
        let (editor, exit, blocks) = (&mut cx.editor, self.counted.exit, place.blocks());
        let (preheader, like) = (loop_forms::preheader(editor, place.loops, place.id), exit.stay.compare);
        let latch = place.loops.latches(place.id)[0];
        // The bound may be poison in a loop that never comes to its test.
        let expansion = Expansion::new(place.loops, place.id).freezing(true);
        let wide = Type::int(exit.stay.counter.bits.max(32));
        let trips = expansion.trips(&mut Builder { editor, block: preheader, like }, &self.counted.count, false, wide);
        let mut rounds = Rounds::open(editor, blocks, preheader, like, trips);
        let stage = rounds.begin(editor, self.copies, "unrolled");
        let heads: Vec<Inst> = rounds.phis.iter().map(|&phi| add_phi(editor, stage.body, phi, "unrolled")).collect();
        let (mut state, mut made): (Vec<Value>, Vec<Block>) =
            (heads.iter().map(|&phi| phi.into()).collect(), Vec::new());
        let mut end = stage.body;
        for number in 1..=self.copies {
            let copy =
                RegionCopy::new(editor, cx.module, blocks, made.last().copied().unwrap_or(end), &number.to_string());
            let old_nexts: Vec<Value> = rounds.phis.iter().filter_map(|&phi| editor.phi_value(phi, latch)).collect();
            let of_copy = |&old: &Value| {
                rounds.phis.iter().position(|&phi| old == phi.into()).map_or(copy.value(old), |place| state[place])
            };
            let next: Vec<Value> = old_nexts.iter().map(of_copy).collect();
            editor.jump_instead(copy.block(exit.block), copy.block(exit.inside));
            rounds.phis.iter().zip(&state).for_each(|(&phi, &value)| editor.replace(copy.inst(phi), value));
            editor.append_jump(end, copy.block(place.header()), Some(like));
            (end, state) = (copy.block(latch), next);
            editor.erase(editor.terminator(end).expect("a latch ends in a branch"));
            made.extend(blocks.iter().map(|&block| copy.block(block)));
        }
        for ((&head, &start), &next) in heads.iter().zip(&rounds.state).zip(&state) {
            editor.add_phi_entry(head, start, stage.setup);
            editor.add_phi_entry(head, next, end);
        }
        editor.set_attachment(editor.terminator(latch).expect("a latch ends in a branch"), Symbol::LOOP, Some(old_id));
        rounds.end(editor, &stage, (end, new_id), &state, None);
        rounds.close(editor, blocks, &made);
    }
}
