//! Builds the parts and the branches between them.
//!
//! ```text
//! in a row                                 in rounds
//!
//! preheader: go on? ──no──┐                round: go on? ──no──▶ the last test, exit
//! part 1, counted         │                pick: guard?
//! resume: ◀───────────────┘                part 1 or part 2, counted
//! part 2, the old loop                     back to round
//! ```
//!
//! The *state* is the value of each header phi; a *stage* is a block that takes one over. In a loop that is tested at
//! the bottom, "go on?" does not ask the exit test: that follows each part instead, once.

use ir_syntax::Module;
use ir_syntax::edit::{Editor, NewInst, Position, Use};
use ir_syntax::ir::{BinaryOp, Block, Inst, IntPredicate, Op, Symbol, Type, Value};
use rustc_hash::FxHashSet;

use super::count::Forecast;
use super::plan::Plan;
use crate::analysis::loops::Loops;
use crate::layout::weights;
use crate::transform::builder::Builder;
use crate::transform::clone::RegionCopy;
use crate::transform::expand::Expansion;
use crate::transform::tidy::tidy;
use crate::transform::{add_phi, loop_forms, name_after};

/// Guesses, for want of a profile: the odds that a part goes round again, that one is entered, and no odds at all.
const LOOPS: [u32; 2] = [31, 1];
const ENTERS: [u32; 2] = [3, 1];
const EVEN: [u32; 2] = [1, 1];

/// Splits a loop that has a preheader and is closed. It gives the headers of the parts.
pub(super) fn split(editor: &mut Editor, module: &Module, loops: &Loops, plan: &Plan, preheader: Block) -> Vec<Block> {
    let (header, mut blocks) = (plan.blocks[0], in_text_order(editor, &plan.blocks));
    let mut latch = plan.exit.block;
    if !plan.exit.is_at_bottom {
        latch = loop_forms::single_latch(editor, header, preheader, blocks[blocks.len() - 1]);
        blocks.extend((!plan.blocks.contains(&latch)).then_some(latch));
    }
    let phis: Vec<Inst> = editor.phis(header).collect();
    let start = phis.iter().filter_map(|&phi| editor.remove_phi_entry(phi, preheader)).collect();
    editor.erase(editor.terminator(preheader).expect("a preheader ends in a jump"));

    let cursor = editor.previous_block(blocks[0]).expect("the entry is in no loop");
    let region = [preheader].into_iter().chain(blocks.iter().copied()).collect();
    let mut splitter = Splitter { editor, module, plan, blocks, loops, header, latch, phis, cursor, region };
    let entry = Stage { block: preheader, state: start };
    let parts = if plan.in_rounds { splitter.in_rounds(&entry) } else { splitter.in_a_row(entry) };
    let region = splitter.region;
    tidy(editor, &region);
    parts.iter().map(|part| part.block(header)).collect()
}

/// The loop's blocks as the user ordered them, if they stand together.
fn in_text_order(editor: &Editor, blocks: &[Block]) -> Vec<Block> {
    let members: FxHashSet<Block> = blocks.iter().copied().collect();
    let run = |from: Block, next: fn(&Editor, Block) -> Option<Block>| {
        std::iter::successors(Some(from), move |&block| next(editor, block)).take_while(|block| members.contains(block))
    };
    let first = run(blocks[0], |editor, block| editor.previous_block(block)).last().unwrap_or(blocks[0]);
    let together: Vec<Block> = run(first, |editor, block| editor.next_block(block)).collect();
    if together.len() == blocks.len() { together } else { blocks.to_vec() }
}

struct Stage {
    block: Block,
    state: Vec<Value>,
}

/// A part that is ready to be entered and counted.
struct Counted<'a> {
    copy: &'a RegionCopy,
    name: String,
    /// The block that enters it, and how many iterations follow the first.
    from: Block,
    reach: Value,
}

struct Splitter<'a> {
    editor: &'a mut Editor,
    module: &'a Module,
    plan: &'a Plan,
    blocks: Vec<Block>,
    loops: &'a Loops,
    header: Block,
    latch: Block,
    phis: Vec<Inst>,
    /// New blocks go after this one, and so in front of the old loop.
    cursor: Block,
    /// Every block that was made or changed.
    region: Vec<Block>,
}

impl Splitter<'_> {
    fn in_a_row(&mut self, mut stage: Stage) -> Vec<RegionCopy> {
        let (plan, outcomes) = (self.plan, self.plan.outcomes());
        let mut parts = Vec::new();
        for (number, &outcome) in (1..).zip(&outcomes[..outcomes.len() - 1]) {
            let name = format!("part{number}");
            let copy = self.copy(&name);
            let next = self.stage("resume");
            let mut forecast = self.forecast(&stage);
            let mut go =
                forecast.holds(if outcome { plan.guard } else { plan.guard.negated() }, &format!("{name}.due"));
            if !plan.exit.is_at_bottom {
                let stays = forecast.holds(plan.exit.stay, &format!("{name}.stays"));
                let both = forecast.builder.editor.context().name(format!("{name}.runs"));
                go = forecast.builder.binary(BinaryOp::And, stays, go, both);
            }
            let reach = reach(&mut forecast, plan, outcome, &name);
            self.branch(stage.block, go, [copy.block(self.header), next.block], ENTERS);
            self.hand_over(&stage.state, stage.block, next.block);
            self.hand_over(&stage.state, stage.block, copy.block(self.header));
            self.count(Counted { copy: &copy, name, from: stage.block, reach }, next.block);
            self.decide_guard(&copy, outcome);
            parts.push(copy);
            stage = next;
        }
        self.jump(&stage.state, stage.block, self.header);
        let old = RegionCopy::default();
        self.decide_guard(&old, outcomes[outcomes.len() - 1]);
        parts.push(old);
        parts
    }

    fn in_rounds(&mut self, entry: &Stage) -> Vec<RegionCopy> {
        let (plan, header) = (self.plan, self.header);
        let round = self.stage("round");
        self.jump(&entry.state, entry.block, round.block);
        let pick = if plan.exit.is_at_bottom { round.block } else { self.block("pick") };
        let first_start = self.block("part1.start");
        let first = self.copy("part1");
        let starts = [first_start, self.block("part2.start")];
        let parts = vec![first, RegionCopy::default()];

        let mut forecast = self.forecast(&round);
        let stays = (!plan.exit.is_at_bottom).then(|| forecast.holds(plan.exit.stay, "round.stays"));
        forecast.builder.block = pick;
        let is_early = forecast.holds(plan.guard, "part1.due");
        let exit_reach = forecast.exit_reach(plan.exit, "round.stays");
        let reaches = [0, 1].map(|index| {
            forecast.builder.block = starts[index];
            let guard_reach = forecast.guard_reach(if index == 0 { plan.guard } else { plan.guard.negated() });
            let name = forecast.builder.editor.context().name(format!("part{}.count", index + 1));
            guard_reach.map_or(exit_reach, |guard_reach| forecast.least(guard_reach, exit_reach, name))
        });
        self.branch(pick, is_early, starts, EVEN);
        if let Some(stays) = stays {
            self.cursor = self.blocks[self.blocks.len() - 1];
            let last = self.copy("last");
            self.branch(round.block, stays, [pick, last.block(header)], EVEN);
            self.hand_over(&round.state, round.block, last.block(header));
            self.decide_exit(&last, false);
        }
        for (index, copy) in parts.iter().enumerate() {
            self.jump(&round.state, starts[index], copy.block(header));
            let name = format!("part{}", index + 1);
            self.count(Counted { copy, name, from: starts[index], reach: reaches[index] }, round.block);
            self.decide_guard(copy, index == 0);
        }
        parts
    }

    fn copy(&mut self, suffix: &str) -> RegionCopy {
        let copy = RegionCopy::new(self.editor, self.module, &self.blocks, self.cursor, suffix);
        self.region.extend(self.blocks.iter().map(|&block| copy.block(block)));
        self.cursor = self.region[self.region.len() - 1];
        copy
    }

    fn block(&mut self, suffix: &str) -> Block {
        self.cursor = self.editor.add_block(name_after(self.editor, self.header, suffix), Some(self.cursor));
        self.region.push(self.cursor);
        self.cursor
    }

    fn stage(&mut self, suffix: &str) -> Stage {
        let block = self.block(suffix);
        Stage { block, state: self.phis.iter().map(|&phi| add_phi(self.editor, block, phi, suffix).into()).collect() }
    }

    fn forecast(&mut self, stage: &Stage) -> Forecast<'_> {
        let builder = Builder { editor: self.editor, block: stage.block, like: self.plan.guard.compare };
        let mut expansion = Expansion::new(self.loops, self.plan.id);
        expansion.known.extend(self.phis.iter().copied().zip(stage.state.iter().copied()));
        Forecast::new(builder, expansion, &self.plan.forms)
    }

    /// Completes the phis of a stage or a header for a new edge.
    fn hand_over(&mut self, state: &[Value], from: Block, to: Block) {
        for (phi, &value) in self.editor.phis(to).collect::<Vec<_>>().into_iter().zip(state) {
            self.editor.add_phi_entry(phi, value, from);
        }
    }

    fn jump(&mut self, state: &[Value], from: Block, to: Block) {
        self.editor.append_jump(from, to, Some(self.plan.guard.compare));
        self.hand_over(state, from, to);
    }

    fn branch(&mut self, from: Block, condition: Value, [yes, no]: [Block; 2], odds: [u32; 2]) {
        let operands = [condition, yes.into(), no.into()];
        let new = NewInst::new(Op::Br, Type::VOID, &operands).like(self.plan.guard.compare);
        let branch = self.editor.insert(Position::End(from), new);
        self.editor.set_attachment(branch, Symbol::PROF, Some(weights::node(self.module.context(), odds)));
    }

    fn decide_guard(&mut self, copy: &RegionCopy, holds: bool) {
        let known = self.module.context().bool(holds == self.plan.holds_if);
        self.plan.choices.iter().for_each(|at| self.editor.set_operand(copy.inst(at.inst), at.index, known));
    }

    fn decide_exit(&mut self, copy: &RegionCopy, stays: bool) {
        let branch = self.editor.terminator(copy.block(self.plan.exit.block)).expect("an exit ends in a branch");
        self.editor.set_operand(branch, 0, self.module.context().bool(stays == self.plan.exit.stays_if));
    }

    /// Makes a part count its iterations in place of testing its exit, and go to the stage `next` after the last.
    fn count(&mut self, Counted { copy, name, from, reach }: Counted<'_>, next: Block) {
        let (header, latch) = (copy.block(self.header), copy.block(self.latch));
        let state: Vec<Value> =
            self.phis.iter().filter_map(|&phi| self.editor.phi_value(copy.inst(phi), latch)).collect();
        if !self.plan.exit.is_at_bottom {
            self.decide_exit(copy, true);
        }
        // The old branch leaves the loop, into a block that runs once after it.
        let old = self.editor.terminator(latch).expect("a latch ends in a branch");
        let done = self.editor.split_block(old, name_after(self.editor, self.header, &format!("{name}.done")));
        self.region.push(done);
        sink_condition(self.editor, old, latch);
        self.hand_over(&state, latch, header);
        self.hand_over(&state, done, next);
        let index = self.editor.operands(old).iter().position(|&target| target == header.into());
        let back_edge = Use { inst: old, index: index.expect("a latch branches to its header") };
        self.editor.set_operand(back_edge.inst, back_edge.index, next);
        self.phis.iter().for_each(|&phi| _ = self.editor.remove_phi_entry(copy.inst(phi), done));

        let more = self.count_down(header, latch, from, reach, &name);
        let branch = self.editor.terminator(latch).expect("a split block ends in a jump");
        self.editor.rewrite(branch, Op::Br, &[more, header.into(), done.into()]);
        self.editor.set_attachment(branch, Symbol::PROF, Some(weights::node(self.module.context(), LOOPS)));
        loop_forms::move_loop_id(self.editor, [old], latch);
        if more.constant().is_some() {
            self.editor.set_attachment(branch, Symbol::LOOP, None);
        }
        if self.plan.exit.is_at_bottom {
            self.editor.set_attachment(old, Symbol::PROF, Some(weights::node(self.module.context(), EVEN)));
        }
    }

    /// Whether there is another iteration. The counter is new, so that no poison or wrap of the old ones reaches it.
    fn count_down(&mut self, header: Block, latch: Block, from: Block, reach: Value, name: &str) -> Value {
        let (context, ty) = (self.module.context(), self.editor.ty(reach));
        if self.editor.unsigned_constant(reach) == Some(0) {
            return context.bool(false).into();
        }
        let named = |suffix: &str| context.name(format!("{name}.{suffix}"));
        let operands = [reach, from.into()];
        let phi = NewInst::new(Op::Phi, ty, &operands).named(named("left"));
        let left = self.editor.insert(Position::AfterPhis(header), phi);
        let mut builder = Builder { editor: self.editor, block: latch, like: self.plan.exit.stay.compare };
        let fewer = builder.binary(BinaryOp::Add, left.into(), builder.int(ty, -1), named("left.next"));
        let more = builder.compare(IntPredicate::Ne, left.into(), builder.int(ty, 0), named("more"));
        self.editor.add_phi_entry(left, fewer, latch);
        more
    }
}

/// How many iterations follow the first in a part of a row.
fn reach(forecast: &mut Forecast, plan: &Plan, outcome: bool, name: &str) -> Value {
    let exit_reach = forecast.exit_reach(plan.exit, &format!("{name}.stays"));
    let guard_reach = forecast.guard_reach(if outcome { plan.guard } else { plan.guard.negated() });
    let name = forecast.builder.editor.context().name(format!("{name}.count"));
    guard_reach.map_or(exit_reach, |guard_reach| forecast.least(guard_reach, exit_reach, name))
}

/// Moves a branch's compare, and the casts that only it uses, out of the block that the branch has left.
fn sink_condition(editor: &mut Editor, branch: Inst, from: Block) {
    let mut work = vec![branch];
    while let Some(user) = work.pop() {
        for inst in editor.operands(user).iter().filter_map(|operand| operand.inst()).collect::<Vec<_>>() {
            let is_movable = matches!(editor.op(inst), Op::ICmp(_) | Op::Cast(_));
            if is_movable && editor.use_count(inst) == 1 && (user == branch || editor.block_of(inst) == from) {
                editor.move_inst(inst, Position::Before(user));
                work.push(inst);
            }
        }
    }
}
