//! Lines a function's blocks up in the order of its emit plan, on real registers, with the jumps that the plan says.
//!
//! The moves that carry values along an edge go inline if the edge falls through or is jumped anyway, and before
//! the branch if the other edge cannot notice them. Otherwise they go into a stub, which edges with the same moves share.

pub(crate) mod compares;
mod liveness;
mod sequence;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::sequence::{CallSite, Kind, Sequence, Source, Statement, Unwinding};
use super::allocate::{Allocation, Move, Place};
use super::frame::Frame;
use super::low::{BlockId, Callee, Exit, Function, Graph};
use super::machine::{Action, Arg, Condition, Line, Register, span};
use super::registers::{RegSet, Size};
use super::select::Selected;
use super::target::Isa;

pub(crate) struct Arranged<O> {
    pub(crate) statements: Vec<Statement<O>>,
    /// How many labels have been handed out.
    pub(crate) labels: u32,
    /// For each block that ends in a jump table or an indirect jump, where its successors start.
    pub(crate) targets: Vec<(BlockId, Vec<BlockId>)>,
    pub(crate) call_sites: Vec<CallSite>,
    /// A call with no landing pad comes after the last of those.
    pub(crate) ends_with_call: bool,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum StubState {
    Unwanted,
    Wanted,
    Written,
}

/// Less cold code than this stays with the rest.
const LEAST_COLD_INSTRUCTIONS: usize = 24;

struct Arranger<'a, I: Isa> {
    input: &'a Allocated<'a, I>,
    low: &'a Function,
    code: Sequence<I>,
    live: OnceCell<Vec<RegSet>>,
    /// Edge blocks that are jumped to and so need their own code, each with the branch that it serves.
    stubs: Vec<(BlockId, Source)>,
    stub_states: Vec<StubState>,
    /// The stub for each list of moves on the way to a block, with the frame or without.
    shared_stubs: FxHashMap<(Vec<Move>, BlockId, bool), BlockId>,
    /// For each block, the stub on the way there that runs most.
    busiest_stubs: FxHashMap<BlockId, (BlockId, Source)>,
    /// The code so far goes on into what comes next.
    falls_through: bool,
    /// Whether the unwinder has last been told that there is a frame.
    is_frame_described: bool,
    /// There has been a call since the last call site.
    has_called: bool,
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
        live: OnceCell::new(),
        stubs: Vec::new(),
        stub_states: vec![StubState::Unwanted; low.blocks.len()],
        shared_stubs: FxHashMap::default(),
        busiest_stubs: FxHashMap::default(),
        falls_through: true,
        is_frame_described: false,
        has_called: false,
        targets: Vec::new(),
        call_sites: Vec::new(),
    };
    let warm = low.order.iter().rposition(|&block| !low.blocks[block].is_cold).map_or(0, |last| last + 1);
    let cold_length: usize = low.order[warm..].iter().map(|&block| input.selected.code.blocks[block].len()).sum();
    for (place, &block) in low.order.iter().enumerate() {
        if place == warm && I::JUMPS_REACH_FAR && cold_length >= LEAST_COLD_INSTRUCTIONS && !arranger.falls_through {
            arranger.write_stubs();
            arranger.code.put(Kind::ColdPart);
            arranger.is_frame_described = false;
        }
        arranger.block(block, low.order.get(place + 1).copied());
    }
    arranger.write_stubs();
    let Arranger { code: Sequence { mut statements, labels, .. }, targets, call_sites, has_called, .. } = arranger;
    statements.pop_if(|last| matches!(last.kind, Kind::Unwinding(Unwinding::Resume)));
    Arranged { statements, labels, targets, call_sites, ends_with_call: has_called }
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

    /// What tells a stub from others, if it is only moves.
    fn summary(&self, start: BlockId) -> Option<(Vec<Move>, BlockId, bool)> {
        let (code, mut moves, mut block) = (&self.input.selected.code, Vec::new(), start);
        while self.low.blocks[block].is_edge {
            let has_lines = code.instructions[span(&code.blocks[block])].iter().any(|it| !it.lines.is_empty());
            if has_lines || self.starts_frame(block) || self.is_landing(block) {
                return None;
            }
            moves.extend(self.moves(block));
            match self.low.blocks[block].successors[..] {
                [next] => block = next,
                // An early return has no frame, where the block that it stands for has.
                _ => {
                    return Some((moves, self.low.blocks[block].stands_for?, self.is_framed(block))).filter(|it| !it.2);
                }
            }
        }
        Some((moves, block, true))
    }

    /// What to jump to in order to go along an edge.
    fn target(&mut self, block: BlockId) -> BlockId {
        let block = self.first_with_code(block);
        if !self.low.blocks[block].is_edge {
            return block;
        }
        let stub = self.summary(block).map_or(block, |summary| *self.shared_stubs.entry(summary).or_insert(block));
        if self.stub_states[stub] == StubState::Unwanted {
            self.stub_states[stub] = StubState::Wanted;
            let (entry, blocks) = ((stub, self.code.source), &self.low.blocks);
            self.stubs.push(entry);
            if let [to] = blocks[stub].successors[..] {
                let busiest = self.busiest_stubs.entry(to).or_insert(entry);
                *busiest = if blocks[stub].frequency > blocks[busiest.0].frequency { entry } else { *busiest };
            }
        }
        stub
    }

    fn write_stub(&mut self, (stub, source): (BlockId, Source), next: Option<BlockId>) {
        if std::mem::replace(&mut self.stub_states[stub], StubState::Written) == StubState::Wanted {
            self.code.source = source;
            self.code.put(Kind::Block(stub));
            self.follow(stub, next);
        }
    }

    fn write_stubs(&mut self) {
        while !self.stubs.is_empty() {
            std::mem::take(&mut self.stubs).into_iter().for_each(|stub| self.write_stub(stub, None));
        }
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
        self.falls_through = next == Some(block);
        if !self.falls_through {
            I::jump(&mut self.code, Arg::Block(block));
        }
    }

    fn describe_frame(&mut self, is_there: bool) {
        let (frame, before) = (self.input.frame, std::mem::replace(&mut self.is_frame_described, is_there));
        if before == is_there || frame.is_empty() {
            return;
        }
        let (register, depth) =
            if is_there { frame.anchor() } else { (frame.stack.pointer, frame.stack.return_address_bytes()) };
        self.code.put(Kind::Unwinding(Unwinding::Top(register, depth)));
        if frame.signs_return() {
            self.code.put(Kind::Unwinding(Unwinding::SigningChanges));
        }
        for (register, depth) in frame.saves() {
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
            self.is_frame_described = true;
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
                let mut args = SmallVec::from_slice(&line.args);
                args.iter_mut().for_each(|arg| *arg = self.resolve(*arg, places, id));
                self.code.put(Kind::Line(Line { action: line.action, args }));
            }
            if let Some((start, action)) = site {
                self.end_call_site(start, block.successors[1], action);
            } else {
                self.has_called |= !instruction.clobbers.is_empty() || !self.low.assembly.is_empty();
            }
            allocation.after(index).chain(early).for_each(|step| self.copy(step));
        }
    }

    fn end_call_site(&mut self, start: u32, edge: BlockId, action: usize) {
        let (end, pad, follows_call) = (self.code.mark(), self.target(edge), std::mem::take(&mut self.has_called));
        match self.call_sites.last_mut() {
            Some(last) if !follows_call && (last.pad, last.action) == (pad, action) => last.end = end,
            _ => self.call_sites.push(CallSite { start, end, pad, action, follows_call }),
        }
    }

    fn leave(&mut self, id: BlockId) {
        let callee = match self.low.blocks[id].exit {
            Exit::TailCall(transfer) => self.low.transfers[transfer as usize].callee,
            _ => Callee::None,
        };
        let Allocated { isa, frame, .. } = *self.input;
        self.falls_through = false;
        if !self.is_framed(id) || frame.is_empty() {
            return isa.leave(&mut self.code, callee);
        }
        self.code.put(Kind::Unwinding(Unwinding::Remember));
        isa.epilogue(&mut self.code, frame);
        isa.leave(&mut self.code, callee);
        self.code.put(Kind::Unwinding(Unwinding::Resume));
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        let block = &self.low.blocks[id];
        // Where nothing else falls into a block, a stub can.
        if let Some(stub) = self.busiest_stubs.remove(&id).filter(|_| !self.falls_through) {
            self.write_stub(stub, Some(id));
        }
        self.falls_through = false;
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
        let Allocated { low, graph, selected, allocation, .. } = *self.input;
        let live = || self.live.get_or_init(|| liveness::on_entry(low, graph, &selected.code, allocation));
        let is_harmless = |step: Move| step.to.register().is_some_and(|register| !live()[other].contains(register));
        self.low.blocks[edge].is_edge
            && count > 0.0
            && !self.has_lines(edge)
            && count * frequency(other) <= 2.5 * frequency(edge)
            && self.moves(edge).all(is_harmless)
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
