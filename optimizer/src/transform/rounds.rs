//! Puts loops in front of a counted loop, each of which does several of its iterations in one *round*.
//!
//! ```text
//! test:   is there a whole round? ──no──┐
//! setup                                 │
//! body:   one round, and again          │
//! done:   was that all? ──▶ the exit    │
//! rest: ◀───────────────────────────────┘   the next test, or the old loop for what is left
//! ```
//!
//! The *state* is the value of each of the old header's phis. The old loop keeps its text and its own exit test, so it is
//! enough to know that there are *at least* so many iterations.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{BinaryOp, Block, Flags, Inst, IntPredicate, Metadata, Op, Symbol, Type, Value};

use super::builder::Builder;
use super::tidy::tidy;
use super::{add_phi, name_after};

pub(crate) struct Rounds {
    header: Block,
    /// The old exit test, which lends its debug location.
    like: Inst,
    trips: Value,
    /// It has no terminator yet.
    test: Block,
    /// New blocks go after this one.
    cursor: Block,
    region: Vec<Block>,
    pub(crate) phis: Vec<Inst>,
    pub(crate) state: Vec<Value>,
    /// How many iterations have been done.
    pub(crate) index: Value,
}

/// One new loop, whose body the caller fills.
pub(crate) struct Stage {
    name: &'static str,
    size: u32,
    pub(crate) setup: Block,
    pub(crate) body: Block,
    pub(crate) done: Block,
    /// The number of a round's first iteration, and of the first after the last round.
    pub(crate) index: Inst,
    pub(crate) end: Value,
    any: Value,
}

impl Rounds {
    /// `trips` whole iterations are sure to run.
    pub(crate) fn open(editor: &mut Editor, blocks: &[Block], preheader: Block, like: Inst, trips: Value) -> Self {
        let header = blocks[0];
        let phis: Vec<Inst> = editor.phis(header).collect();
        let state = phis.iter().filter_map(|&phi| editor.remove_phi_entry(phi, preheader)).collect();
        editor.erase(editor.terminator(preheader).expect("a preheader ends in a jump"));
        let index = editor.context().int(editor.ty(trips), 0).into();
        let mut above = std::iter::successors(Some(header), |&block| editor.previous_block(block));
        let cursor = above.find(|block| !blocks.contains(block)).expect("the entry is in no loop");
        Self { header, like, trips, test: preheader, cursor, region: vec![preheader], phis, state, index }
    }

    fn block(&mut self, editor: &mut Editor, stage: &str, part: &str) -> Block {
        self.cursor = editor.add_block(name_after(editor, self.header, &format!("{stage}{part}")), Some(self.cursor));
        self.region.push(self.cursor);
        self.cursor
    }

    /// Where the next test is made.
    pub(crate) fn builder<'a>(&self, editor: &'a mut Editor) -> Builder<'a> {
        Builder { editor, block: self.test, like: self.like }
    }

    /// Leaves all that is not done yet to the old loop, unless the condition holds. The block after that test is `name`.
    pub(crate) fn require(&mut self, editor: &mut Editor, condition: Value, name: &str) {
        let next = self.block(editor, name, "");
        let operands = [condition, next.into(), self.header.into()];
        editor.insert(Position::End(self.test), NewInst::new(Op::Br, Type::VOID, &operands).like(self.like));
        self.enter_old_loop(editor);
        self.test = next;
    }

    fn enter_old_loop(&self, editor: &mut Editor) {
        self.phis.iter().zip(&self.state).for_each(|(&phi, &value)| editor.add_phi_entry(phi, value, self.test));
    }

    /// `size` is a power of two, and less than that of the stage before.
    pub(crate) fn begin(&mut self, editor: &mut Editor, size: u32, name: &'static str) -> Stage {
        let [setup, body, done] = [".setup", "", ".done"].map(|part| self.block(editor, name, part));
        let (ty, context) = (editor.ty(self.trips), editor.context().clone());
        let named = |part: &str| context.name(format!("{name}.{part}"));
        let mut builder = self.builder(editor);
        let end = builder.binary(BinaryOp::And, self.trips, builder.int(ty, -i128::from(size)), named("end"));
        let any = builder.compare(IntPredicate::Ne, end, self.index, named("any"));
        let entry = [self.index, setup.into()];
        let index = editor.insert(Position::Start(body), NewInst::new(Op::Phi, ty, &entry).named(named("index")));
        Stage { name, size, setup, body, done, index, end, any }
    }

    /// Adds the branches. `latch` ends the body, and `state` is computed by the end of `done`. With an `exit`, whose
    /// phis the caller completes, no iteration follows the `trips`.
    pub(crate) fn end(
        &mut self,
        editor: &mut Editor,
        stage: &Stage,
        (latch, loop_id): (Block, Metadata),
        state: &[Value],
        exit: Option<Block>,
    ) {
        let (test, like) = (self.test, self.like);
        self.test = self.block(editor, stage.name, ".rest");
        let (ty, context) = (editor.ty(self.trips), editor.context().clone());
        let named = |part: &str| context.name(format!("{}.{part}", stage.name));
        let branch = |editor: &mut Editor, from, condition, yes: Block, no: Block| {
            let operands = [condition, yes.into(), no.into()];
            editor.insert(Position::End(from), NewInst::new(Op::Br, Type::VOID, &operands).like(like))
        };
        branch(editor, test, stage.any, stage.setup, self.test);
        editor.append_jump(stage.setup, stage.body, Some(like));

        let operands = [stage.index.into(), context.int(ty, stage.size.into()).into()];
        let step = NewInst::new(Op::Binary(BinaryOp::Add), ty, &operands).flags(Flags::NUW);
        let next = editor.insert(Position::End(latch), step.named(named("index.next")).like(like));
        editor.add_phi_entry(stage.index, next.into(), latch);
        let more =
            Builder { editor, block: latch, like }.compare(IntPredicate::Ne, next.into(), stage.end, named("more"));
        let back_edge = branch(editor, latch, more, stage.body, stage.done);
        editor.set_attachment(back_edge, Symbol::LOOP, Some(loop_id));

        if let Some(exit) = exit {
            let mut builder = Builder { editor, block: stage.done, like };
            let is_all = builder.compare(IntPredicate::Eq, stage.end, self.trips, named("all"));
            branch(editor, stage.done, is_all, exit, self.test);
        } else {
            editor.append_jump(stage.done, self.test, Some(like));
        }
        for ((&phi, before), &after) in self.phis.iter().zip(&mut self.state).zip(state) {
            let merged = add_phi(editor, self.test, phi, "rest");
            editor.add_phi_entry(merged, *before, test);
            editor.add_phi_entry(merged, after, stage.done);
            *before = merged.into();
        }
        let entries = [self.index, test.into(), stage.end, stage.done.into()];
        self.index =
            editor.insert(Position::Start(self.test), NewInst::new(Op::Phi, ty, &entries).named(named("count"))).into();
    }

    /// Leads on to the old loop, whose `blocks` go if no iteration can be left for them. `more` are other new blocks.
    pub(crate) fn close(mut self, editor: &mut Editor, blocks: &[Block], more: &[Block]) {
        editor.append_jump(self.test, self.header, Some(self.like));
        self.enter_old_loop(editor);
        self.region.extend(more);
        tidy(editor, &self.region);
        if editor.predecessors(self.header).all(|source| blocks.contains(&source)) {
            editor.remove_blocks(blocks);
        }
    }
}
