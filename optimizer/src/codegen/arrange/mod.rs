//! Lines a function's blocks up in the order of its emit plan, on real registers, with the jumps that the plan says.
//!
//! The moves that carry values along an edge go inline if the edge falls through or is jumped anyway, and before
//! the branch if the other edge cannot notice them. Otherwise they go into a stub.

mod liveness;

use ir_syntax::ir;

use super::allocate::{Allocation, Move, Place};
use super::frame::Frame;
use super::low::{BlockId, Callee, Exit, Function, Graph};
use super::machine::{Action, Arg, Condition, Line, Register, Test, span};
use super::registers::{Reg, RegSet, Size};
use super::select::Selected;
use super::target::Isa;

/// What a statement serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Header,
    Label(ir::Block),
    Inst(ir::Inst),
}

pub(crate) struct Statement<O> {
    pub(crate) kind: Kind<O>,
    pub(crate) source: Source,
    /// The block whose runs it shares.
    pub(crate) block: BlockId,
}

pub(crate) enum Kind<O> {
    Line(Line<O>),
    /// The start of a block, or of an edge block's stub.
    Block(BlockId),
    /// A label that only tables name.
    Mark(u32),
    AlignLoop,
    Unwinding(Unwinding),
}

/// What an unwinder must know from here on.
#[derive(Clone, Copy)]
pub(crate) enum Unwinding {
    /// The top of the frame is this far above the register.
    Top(Reg, i32),
    /// The caller's value of the register is at this offset from the top.
    Saved(Reg, i32),
    /// It is in the register itself.
    Unsaved(Reg),
}

/// The labels around an `invoke`'s call, and its landing pad.
#[derive(Clone, Copy)]
pub(crate) struct CallSite {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) pad: BlockId,
    pub(crate) action: usize,
}

pub(crate) struct Sequence<I: Isa> {
    pub(crate) statements: Vec<Statement<I::Opcode>>,
    source: Source,
    block: BlockId,
    labels: u32,
    /// A copied tail serves the jump that it replaces.
    keeps_source: bool,
}

impl<I: Isa> Sequence<I> {
    pub(crate) fn put(&mut self, kind: Kind<I::Opcode>) {
        self.statements.push(Statement { kind, source: self.source, block: self.block });
    }

    pub(crate) fn line(&mut self, opcode: impl Into<I::Opcode>, args: &[Arg]) {
        self.put(Kind::Line(Line::new(opcode, args)));
    }

    pub(crate) fn label(&mut self) -> u32 {
        self.labels += 1;
        self.labels - 1
    }

    pub(crate) fn define(&mut self, label: u32) {
        self.put(Kind::Line(Line::label(Arg::Label(label))));
    }

    fn jump_if(&mut self, condition: Condition<I::Test>, target: Arg) {
        match condition {
            Condition::Is(test) => I::jump_if(self, test, target),
            Condition::Either(one, other) => [one, other].into_iter().for_each(|test| I::jump_if(self, test, target)),
            Condition::Both(one, other) => {
                let skip = self.label();
                I::jump_if(self, one.negated(), Arg::Label(skip));
                I::jump_if(self, other, target);
                self.define(skip);
            }
        }
    }

    fn mark(&mut self) -> u32 {
        let label = self.label();
        self.put(Kind::Mark(label));
        label
    }
}

pub(crate) struct Arranged<O> {
    pub(crate) statements: Vec<Statement<O>>,
    /// How many labels have been handed out.
    pub(crate) labels: u32,
    /// For each block that ends in a jump table or an indirect jump, where its successors start.
    pub(crate) targets: Vec<(BlockId, Vec<BlockId>)>,
    pub(crate) call_sites: Vec<CallSite>,
}

/// A function, as far as allocation takes it.
pub(crate) struct Allocated<'a, I: Isa> {
    pub(crate) isa: &'a I,
    pub(crate) low: &'a Function,
    pub(crate) graph: &'a Graph,
    pub(crate) selected: &'a Selected<I>,
    pub(crate) allocation: &'a Allocation,
    pub(crate) frame: &'a Frame,
}

struct Arranger<'a, I: Isa> {
    input: &'a Allocated<'a, I>,
    low: &'a Function,
    code: Sequence<I>,
    live: Vec<RegSet>,
    /// Edge blocks that are jumped to and so need their own code, each with the branch that it serves.
    stubs: Vec<(BlockId, Source)>,
    is_stub: Vec<bool>,
    /// Whether the unwinder has last been told that there is a frame, unless an epilogue has come since.
    described: Option<bool>,
    targets: Vec<(BlockId, Vec<BlockId>)>,
    call_sites: Vec<CallSite>,
}

pub(crate) fn arrange<I: Isa>(input: &Allocated<'_, I>) -> Arranged<I::Opcode> {
    let low = input.low;
    let mut arranger = Arranger {
        input,
        low,
        code: Sequence {
            statements: Vec::with_capacity(2 * input.selected.code.instructions.len()),
            source: Source::Header,
            block: 0,
            labels: input.selected.labels,
            keeps_source: false,
        },
        live: liveness::on_entry(low, input.graph, &input.selected.code, input.allocation),
        stubs: Vec::new(),
        is_stub: vec![false; low.blocks.len()],
        described: Some(false),
        targets: Vec::new(),
        call_sites: Vec::new(),
    };
    for (place, &block) in low.order.iter().enumerate() {
        arranger.block(block, low.order.get(place + 1).copied());
    }
    while !arranger.stubs.is_empty() {
        for (stub, source) in std::mem::take(&mut arranger.stubs) {
            arranger.code.source = source;
            arranger.code.put(Kind::Block(stub));
            arranger.follow(stub, None);
        }
    }
    let Arranger { code: Sequence { statements, labels, .. }, targets, call_sites, .. } = arranger;
    Arranged { statements, labels, targets, call_sites }
}

impl<I: Isa> Arranger<'_, I> {
    fn is_framed(&self, block: BlockId) -> bool {
        self.input.frame.framed[block]
    }

    fn starts_frame(&self, block: BlockId) -> bool {
        self.is_framed(block)
            && (block == 0
                || !self.is_framed(0) && self.input.graph.predecessors(block).all(|from| !self.is_framed(from)))
    }

    /// Whether an indirect jump or the unwinder comes here, and must find a mark.
    fn is_landing(&self, block: BlockId) -> bool {
        let comes_indirectly = |from: BlockId| match self.low.blocks[from].exit {
            Exit::Indirect(_) | Exit::Table { .. } => true,
            Exit::Call { action, .. } => action.is_some() && self.low.blocks[from].successors[0] != block,
            _ => false,
        };
        let needs = &self.low.needs;
        needs.marks_landings
            && if block == 0 { !needs.is_naked } else { self.input.graph.predecessors(block).any(comes_indirectly) }
    }

    fn has_lines(&self, block: BlockId) -> bool {
        let code = &self.input.selected.code;
        let has_lines =
            code.instructions[span(&code.blocks[block])].iter().any(|instruction| !instruction.lines.is_empty());
        has_lines
            || self.starts_frame(block)
            || self.is_landing(block)
            || !matches!(self.low.blocks[block].exit, Exit::Jump)
    }

    fn moves(&self, block: BlockId) -> impl Iterator<Item = Move> + use<'_, I> {
        self.input.allocation.around(&self.input.selected.code.blocks[block])
    }

    /// The first block on the way along an edge that has code or a place of its own.
    fn first_with_code(&self, mut block: BlockId) -> BlockId {
        while self.low.blocks[block].is_edge && !self.has_lines(block) && self.moves(block).next().is_none() {
            block = self.low.blocks[block].successors[0];
        }
        block
    }

    /// What to jump to in order to go along an edge.
    fn target(&mut self, block: BlockId) -> BlockId {
        let block = self.first_with_code(block);
        if self.low.blocks[block].is_edge && !std::mem::replace(&mut self.is_stub[block], true) {
            self.stubs.push((block, self.code.source));
        }
        block
    }

    /// An edge's code, and the jump to where it leads unless that comes next.
    fn follow(&mut self, mut block: BlockId, next: Option<BlockId>) {
        while self.low.blocks[block].is_edge {
            self.body(block, None);
            match self.low.blocks[block].successors[..] {
                [further] => block = further,
                _ => return self.leave(block),
            }
        }
        if next != Some(block) {
            I::jump(&mut self.code, Arg::Block(block));
        }
    }

    fn describe_frame(&mut self, is_there: bool) {
        let (frame, before) = (self.input.frame, self.described.replace(is_there));
        if before == Some(is_there) || frame.saved.is_empty() && frame.reserved == 0 {
            return;
        }
        let (register, depth) =
            if is_there { frame.anchor() } else { (frame.stack.pointer, frame.stack.return_address_bytes()) };
        self.code.put(Kind::Unwinding(Unwinding::Top(register, depth)));
        // Within the red zone, what an epilogue has read back can still be found where it was saved.
        for (register, depth) in frame.saves().filter(|_| !frame.framed[0] || frame.stack.red_zone == 0) {
            self.code.put(Kind::Unwinding(if is_there {
                Unwinding::Saved(register, -depth)
            } else {
                Unwinding::Unsaved(register)
            }));
        }
    }

    fn place(&self, place: Place, size: Size) -> Arg {
        match place {
            Place::Register(register) => Arg::Real(register, size),
            Place::Slot(slot) => Arg::Memory(self.input.frame.spill_slot(slot), Some(size)),
            Place::Constant(constant) => Arg::Immediate(self.low.number(constant).unwrap_or(0)),
        }
    }

    fn copy(&mut self, Move { to, from, room }: Move) {
        let Allocated { isa, low, frame, .. } = *self.input;
        match (to, from) {
            (Place::Register(to), Place::Constant(constant)) => {
                isa.materialize(&mut self.code, low, frame, to, constant)
            }
            _ => {
                let (to, from) = (self.place(to, room.size()), self.place(from, room.size()));
                isa.copy(&mut self.code, to, from, room);
            }
        }
    }

    /// `places` are those of the instruction's operands, and `block` is where it stands.
    fn resolve(&mut self, arg: Arg, places: &[Place], block: BlockId) -> Arg {
        let real = |register| match register {
            Register::Operand(slot) => places[usize::from(slot)].register().map_or(register, Register::Real),
            real => real,
        };
        match arg {
            Arg::Operand(slot, size) => self.place(places[usize::from(slot)], size),
            Arg::Memory(address, size) => Arg::Memory(self.input.frame.resolve(address.map(real)), size),
            Arg::Successor(index) => Arg::Block(self.target(self.low.blocks[block].successors[index as usize])),
            other => other,
        }
    }

    /// A block's instructions and moves. Those of an edge block count as its branch's. `early` is an edge whose moves go
    /// before the exit.
    fn body(&mut self, id: BlockId, early: Option<BlockId>) {
        let Allocated { isa, selected, allocation, frame, .. } = *self.input;
        let (block, instructions, starts_frame) =
            (&self.low.blocks[id], span(&selected.code.blocks[id]), self.starts_frame(id));
        self.code.block = if self.code.keeps_source { self.code.block } else { id };
        self.describe_frame(self.is_framed(id) && !starts_frame);
        if self.is_landing(id) {
            I::landing(&mut self.code);
        }
        if starts_frame {
            isa.prologue(&mut self.code, frame);
            self.described = Some(true);
        }
        for index in instructions.clone() {
            let instruction = &selected.code.instructions[index];
            let (places, is_exit) = (&allocation.places[span(&instruction.operands)], index + 1 == instructions.end);
            if let Some(inst) = instruction.source.filter(|_| !block.is_edge && !self.code.keeps_source) {
                self.code.source = Source::Inst(inst);
            }
            allocation.before(index).for_each(|step| self.copy(step));
            let mut early: Vec<Move> =
                early.filter(|_| is_exit).map_or_else(Vec::new, |edge| self.moves(edge).collect());
            // They go before the compare too, unless it reads what they write.
            if early.iter().all(|step| !places.contains(&step.to)) {
                early.drain(..).for_each(|step| self.copy(step));
            }
            let action = if let (true, &Exit::Call { action, .. }) = (is_exit, &block.exit) { action } else { None };
            let site = action.map(|action| (self.code.mark(), action));
            for line in &selected.lines[span(&instruction.lines)] {
                let args = line.args.iter().map(|&arg| self.resolve(arg, places, id)).collect();
                self.code.put(Kind::Line(Line { action: line.action, args }));
            }
            if let Some((start, action)) = site {
                let site = CallSite { start, end: self.code.mark(), pad: self.target(block.successors[1]), action };
                self.call_sites.push(site);
            }
            allocation.after(index).chain(early).for_each(|step| self.copy(step));
        }
    }

    fn leave(&mut self, id: BlockId) {
        let callee = match self.low.blocks[id].exit {
            Exit::TailCall(transfer) => self.low.transfers[transfer as usize].callee,
            _ => Callee::None,
        };
        if self.is_framed(id) {
            self.input.isa.epilogue(&mut self.code, self.input.frame);
            self.described = None;
        }
        self.input.isa.leave(&mut self.code, callee);
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        let block = &self.low.blocks[id];
        if id != 0 {
            self.code.source = block.label.map_or(self.code.source, Source::Label);
            if block.is_aligned {
                self.code.put(Kind::AlignLoop);
            }
            self.code.put(Kind::Block(id));
        }
        if let (&Exit::Branch { inverted }, Some(condition)) = (&block.exit, self.input.selected.conditions[id]) {
            return self.branch(id, condition, inverted, next);
        }
        self.body(id, None);
        match (&block.exit, &block.successors[..]) {
            (Exit::Return(_) | Exit::TailCall(_), _) => self.leave(id),
            (Exit::Jump, &[to])
                if block.copies_successor
                    && next != Some(to)
                    && let Some(way) = self.way_to_indirect_jump(to) =>
            {
                self.code.keeps_source = true;
                way.into_iter().for_each(|copied| self.body(copied, None));
                self.code.keeps_source = false;
            }
            // An early return is jumped to like the block that it stands for.
            (Exit::Jump, &[to]) if next != Some(self.low.destination(to)) => {
                let target = Arg::Block(self.target(to));
                I::jump(&mut self.code, target);
            }
            (Exit::Jump | Exit::Call { .. }, &[to, ..]) => self.follow(to, next),
            (Exit::Table { .. } | Exit::Indirect(_), successors) => {
                let targets = successors.iter().map(|&edge| self.target(edge)).collect();
                self.targets.push((id, targets));
            }
            _ => {}
        }
    }

    /// The blocks from this one to an indirect jump, if they can be repeated: none has a label or a prologue in it.
    fn way_to_indirect_jump(&self, start: BlockId) -> Option<Vec<BlockId>> {
        const MOST_BLOCKS: usize = 12;
        let Selected { code, lines, .. } = self.input.selected;
        let next = |&block: &BlockId| {
            matches!(self.low.blocks[block].exit, Exit::Jump).then(|| self.low.blocks[block].successors[0])
        };
        let way: Vec<BlockId> = std::iter::successors(Some(start), next).take(MOST_BLOCKS).collect();
        let mut lines = way
            .iter()
            .flat_map(|&block| &code.instructions[span(&code.blocks[block])])
            .flat_map(|it| &lines[span(&it.lines)]);
        let can_repeat = lines.all(|line| matches!(line.action, Action::Do(_)))
            && !way.iter().any(|&block| self.starts_frame(block));
        (can_repeat && matches!(self.low.blocks[*way.last()?].exit, Exit::Indirect(_))).then_some(way)
    }

    /// Whether an edge's moves can run before the branch, and cost less there than the jump back from a stub.
    fn may_run_before(&self, edge: BlockId, other: BlockId) -> bool {
        let (count, frequency) = (self.moves(edge).count() as f32, |block: BlockId| self.low.blocks[block].frequency);
        let is_harmless = |step: Move| step.to.register().is_some_and(|register| !self.live[other].contains(register));
        self.low.blocks[edge].is_edge
            && count > 0.0
            && !self.has_lines(edge)
            && self.moves(edge).all(is_harmless)
            && count * frequency(other) <= 2.5 * frequency(edge)
    }

    fn branch(&mut self, id: BlockId, condition: Condition<I::Test>, inverted: Option<bool>, next: Option<BlockId>) {
        let (low, successors) = (self.low, &self.low.blocks[id].successors);
        let (comes_next, frequency) =
            (|edge| next == Some(low.destination(edge)), |block: BlockId| low.blocks[block].frequency);
        let inverted = inverted.unwrap_or(
            !comes_next(successors[1])
                && (comes_next(successors[0]) || frequency(successors[1]) > frequency(successors[0])),
        );
        let (taken, otherwise) = (successors[usize::from(inverted)], successors[usize::from(!inverted)]);
        let early = Some(taken).filter(|&edge| self.may_run_before(edge, otherwise));
        self.body(id, early);
        let first = self.first_with_code(early.map_or(taken, |edge| low.blocks[edge].successors[0]));
        if low.blocks[first].is_edge && frequency(taken) > 2.0 * frequency(otherwise) {
            // The stub goes right here, so that the likelier way takes one jump and not two.
            let skip = self.code.label();
            self.code.jump_if(condition.negated_if(!inverted), Arg::Label(skip));
            self.code.put(Kind::Block(first));
            self.follow(first, None);
            self.code.define(skip);
        } else {
            let target = Arg::Block(self.target(first));
            self.code.jump_if(condition.negated_if(inverted), target);
        }
        self.describe_frame(self.is_framed(id));
        self.follow(otherwise, next);
    }
}
