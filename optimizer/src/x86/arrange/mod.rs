//! Lines a function's blocks up in the order of its emit plan, on real registers, with the jumps that the plan says.
//!
//! The moves that carry values along an edge go inline if the edge falls through or is jumped anyway, and before
//! the branch if the other edge cannot notice them. Otherwise they go into a stub after the last block.

mod frame;

use std::borrow::Cow;
use std::sync::Arc;

use ir_syntax::ir::{Block, Function, Inst};
use ir_syntax::{Located, Module};
use regalloc2::{Allocation, Edit, InstOrEdit, PReg};

pub(super) use self::frame::Frame;
use super::Result;
use super::allocate::{Allocated, Liveness};
use super::machine::Mnemonic::{Conditional, Label, Plain};
use super::machine::{Arg, BlockId, Early, Ending, Line, MachineFunction, Mnemonic};
use super::registers::{Cc, Condition, Size};
use crate::layout::{EmitPlan, Exit};

pub(super) struct Arranged {
    pub(super) statements: Vec<Statement>,
    /// The IR block of each machine block that has one.
    pub(super) ir_blocks: Vec<Option<Block>>,
    /// For each jump table, where its entries lead.
    pub(super) tables: Vec<Vec<BlockId>>,
    pub(super) call_sites: Vec<CallSite>,
}

pub(super) struct Statement {
    pub(super) kind: Kind,
    /// The document offset of the IR that it serves.
    pub(super) source: Option<u32>,
}

pub(super) enum Kind {
    Line(Line<PReg>),
    /// The start of a block, or of an edge block's stub.
    Block(BlockId),
    /// A label that only tables name.
    Mark(u32),
    AlignLoop,
    Unwinding(Unwinding),
    /// Gives an IR block's `blockaddress` its value. With no machine block, any place will do.
    Address(Block, Option<BlockId>),
}

/// What an unwinder must know from here on.
#[derive(Clone, Copy)]
pub(super) enum Unwinding {
    /// The top of the frame is this far above the register.
    Top(PReg, i32),
    /// The caller's value of the register is at this offset from the top.
    Saved(PReg, i32),
}

/// The labels around an `invoke`'s call, and its landing pad.
#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) pad: BlockId,
    pub(super) action: usize,
}

struct Arranger<'a> {
    module: &'a Module,
    function: Located<'a, Arc<Function>>,
    plan: &'a EmitPlan,
    allocated: &'a Allocated,
    machine: &'a MachineFunction,
    frame: Frame,
    liveness: Liveness,
    /// Edge blocks that are jumped to and so need their own code, each with the branch that it serves.
    stubs: Vec<(BlockId, Option<u32>)>,
    is_stub: Vec<bool>,
    labels: u32,
    /// What the lines now being made serve.
    source: Option<u32>,
    code: Arranged,
}

pub(super) fn arrange(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    plan: &EmitPlan,
    allocated: &Allocated,
) -> Result<Arranged> {
    let machine = &allocated.code.function;
    let mut ir_blocks = vec![None; machine.blocks.len()];
    function.blocks().for_each(|block| machine.block_of[block].into_iter().for_each(|id| ir_blocks[id] = Some(block)));
    let mut arranger = Arranger {
        module,
        function,
        plan,
        allocated,
        machine,
        frame: Frame::new(allocated)?,
        liveness: Liveness::new(allocated),
        stubs: Vec::new(),
        is_stub: vec![false; machine.blocks.len()],
        labels: machine.labels,
        source: None,
        code: Arranged { statements: Vec::new(), ir_blocks, tables: Vec::new(), call_sites: Vec::new() },
    };
    arranger.function();
    Ok(arranger.code)
}

impl Arranger<'_> {
    fn put(&mut self, kind: Kind) {
        self.code.statements.push(Statement { kind, source: self.source });
    }

    fn line<const N: usize>(&mut self, mnemonic: Mnemonic, args: [Arg<PReg>; N]) {
        self.put(Kind::Line(Line::new(mnemonic, args)));
    }

    fn fresh_label(&mut self) -> u32 {
        self.labels += 1;
        self.labels - 1
    }

    fn mark(&mut self) -> u32 {
        let label = self.fresh_label();
        self.put(Kind::Mark(label));
        label
    }

    fn offset_of(&self, inst: Option<Inst>) -> u32 {
        self.function.base() + inst.map_or(self.function.header().span, |inst| self.function.span(inst)).start
    }

    fn place(&self, place: Allocation, size: Size) -> Arg<PReg> {
        match (place.as_reg(), place.as_stack()) {
            (Some(register), _) => Arg::Fixed(register, size),
            (_, Some(slot)) => Arg::Memory(self.frame.spill_slot(slot), Some(size)),
            _ => unreachable!("regalloc2 gives every operand a place"),
        }
    }

    /// `places` are those of the instruction's operands, and `block` is where it stands.
    fn resolve(&mut self, arg: Arg, places: &[Allocation], block: BlockId) -> Arg<PReg> {
        let register = |register| match register {
            Early::Slot(slot) => places[usize::from(slot)].as_reg().expect("an address's operands are in registers"),
            Early::Fixed(register) => register,
        };
        match arg {
            Arg::Slot(slot, size) => self.place(places[usize::from(slot)], size),
            Arg::Memory(address, size) => Arg::Memory(self.frame.resolve(address.map(register)), size),
            Arg::Successor(index) => Arg::Block(self.target(self.machine.blocks[block].successors[index])),
            Arg::Fixed(register, size) => Arg::Fixed(register, size),
            Arg::Immediate(value) => Arg::Immediate(value),
            Arg::Label(label) => Arg::Label(label),
            Arg::Block(id) => Arg::Block(id),
            Arg::Function(symbol, relocation) => Arg::Function(symbol, relocation),
        }
    }

    fn function(&mut self) {
        let machine = self.machine;
        self.source = Some(self.offset_of(None));
        self.prologue();

        let planned = self.plan.order().iter().filter_map(|&block| machine.block_of[block]);
        let shared =
            (0..machine.blocks.len()).filter(|&id| self.code.ir_blocks[id].is_none() && !machine.blocks[id].is_edge);
        let order: Vec<BlockId> = planned.chain(shared).collect();
        for (place, &id) in order.iter().enumerate() {
            self.block(id, order.get(place + 1).copied());
        }
        self.unreached_addresses();
        for table in &machine.tables {
            let successors = &machine.blocks[table.block].successors;
            let entries = table.entries.iter().map(|&entry| self.target(successors[entry])).collect();
            self.code.tables.push(entries);
        }
        for (stub, source) in std::mem::take(&mut self.stubs) {
            self.source = source;
            self.put(Kind::Block(stub));
            self.follow(stub, false);
        }
    }

    fn has_moves(&self, id: BlockId) -> bool {
        let Allocated { code, output } = self.allocated;
        let has_code = |step| !matches!(step, InstOrEdit::Inst(inst) if code.instruction(inst).lines.is_empty());
        self.machine.blocks[id].is_edge && output.block_insts_and_edits(code, code.place(id)).any(has_code)
    }

    /// What to jump to in order to go along an edge: a stub if the edge has moves.
    fn target(&mut self, id: BlockId) -> BlockId {
        if !self.has_moves(id) {
            return self.machine.destination(id);
        }
        if !std::mem::replace(&mut self.is_stub[id], true) {
            self.stubs.push((id, self.source));
        }
        id
    }

    /// An edge's moves, and the jump to where it leads unless that comes next.
    fn follow(&mut self, id: BlockId, falls_through: bool) {
        if self.machine.blocks[id].is_edge {
            self.body(id, None);
        }
        if !falls_through {
            self.line(Plain("jmp"), [Arg::Block(self.machine.destination(id))]);
        }
    }

    /// The block's instructions and moves. Those of an edge block count as its branch's.
    fn body(&mut self, id: BlockId, next: Option<BlockId>) {
        let (allocated, block) = (self.allocated, &self.machine.blocks[id]);
        let mut moves: Vec<(Allocation, Allocation)> = Vec::new();
        let mut left = block.instructions.len();
        for step in allocated.output.block_insts_and_edits(&allocated.code, allocated.code.place(id)) {
            let inst = match step {
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    moves.push((to, from));
                    continue;
                }
                InstOrEdit::Inst(inst) => inst,
            };
            let (instruction, places) = (allocated.code.instruction(inst), allocated.output.inst_allocs(inst));
            if !block.is_edge {
                self.source = Some(self.offset_of(instruction.source));
            }
            moves.drain(..).for_each(|(to, from)| self.copy(to, from));
            left -= 1;
            let (lines, falls_along) = self.without_last_jump(&instruction.lines, id, next);
            let invoke = if let (0, &Ending::Invoke { action }) = (left, &block.ending) {
                Some((self.mark(), action))
            } else {
                None
            };
            for line in lines.iter() {
                let args = line.args.iter().map(|&arg| self.resolve(arg, places, id)).collect();
                self.put(Kind::Line(Line { mnemonic: line.mnemonic, args }));
            }
            if let Some((start, action)) = invoke {
                let site = CallSite { start, end: self.mark(), pad: self.target(block.successors[1]), action };
                self.code.call_sites.push(site);
            }
            falls_along.into_iter().for_each(|edge| self.follow(edge, true));
        }
    }

    /// A `switch` ends in a jump that is not needed if it, or the test before it, leads to the next block.
    /// Also gives the edge that then falls through.
    fn without_last_jump<'l>(
        &self,
        lines: &'l [Line],
        id: BlockId,
        next: Option<BlockId>,
    ) -> (Cow<'l, [Line]>, Option<BlockId>) {
        let edge_to_next = |line: &Line| match line.args[..] {
            [Arg::Successor(index)] => Some(self.machine.blocks[id].successors[index])
                .filter(|&edge| Some(self.machine.destination(edge)) == next),
            _ => None,
        };
        match lines {
            [rest @ .., last @ Line { mnemonic: Plain("jmp"), .. }] if let Some(edge) = edge_to_next(last) => {
                (rest.into(), Some(edge))
            }
            [rest @ .., test @ Line { mnemonic: Conditional("j", cc), .. }, Line { mnemonic: Plain("jmp"), args }]
                if let Some(edge) = edge_to_next(test) =>
            {
                let inverted = Line::new(Conditional("j", cc.negated()), args.iter().copied());
                (rest.iter().cloned().chain([inverted]).collect(), Some(edge))
            }
            _ => (lines.into(), None),
        }
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        let (machine, ir_block) = (self.machine, self.code.ir_blocks[id]);
        if ir_block.is_some_and(|block| self.plan.is_loop_top(block) && !self.plan.is_cold(block)) {
            self.put(Kind::AlignLoop);
        }
        if id != 0 {
            self.source = ir_block.map(|block| self.function.base() + self.function.label_span(block).start);
            self.put(Kind::Block(id));
        }
        self.body(id, next);
        let successors = &machine.blocks[id].successors;
        match (&machine.blocks[id].ending, ir_block.map(|block| self.plan.exit(block))) {
            (Ending::Return, _) => self.epilogue(None),
            (&Ending::TailCall(callee), _) => {
                let callee = self.resolve(callee, &[], id);
                self.epilogue(Some(callee));
            }
            (Ending::Jump(_) | Ending::Invoke { .. }, Some(Exit::Jump { falls_through, .. })) => {
                self.follow(successors[0], falls_through)
            }
            (Ending::Jump(_) | Ending::Invoke { .. }, _) => self.follow(successors[0], false),
            (&Ending::Branch(condition), Some(Exit::Branch { inverted, falls_through, .. })) => {
                let (taken, otherwise) = (successors[usize::from(inverted)], successors[usize::from(!inverted)]);
                self.branch(if inverted { condition.negated() } else { condition }, taken, otherwise, falls_through);
            }
            (&Ending::Branch(condition), _) => self.branch(condition, successors[0], successors[1], false),
            (Ending::Indirect(targets), _) => {
                for (&target, &edge) in targets.iter().zip(successors) {
                    let start = self.target(edge);
                    self.define_address(target, Some(start));
                }
            }
            // Some of these are reached only through a table.
            (Ending::Switch, _) => successors.iter().for_each(|&edge| _ = self.target(edge)),
            (Ending::Stop, _) => {}
        }
    }

    fn branch(&mut self, condition: Condition, taken: BlockId, otherwise: BlockId, falls_through: bool) {
        let target = if self.has_moves(taken) && self.liveness.may_run_before(self.allocated, taken, otherwise) {
            self.body(taken, None);
            Arg::Block(self.machine.destination(taken))
        } else {
            Arg::Block(self.target(taken))
        };
        let jump_if = |arranger: &mut Self, cc: Cc, label| arranger.line(Conditional("j", cc), [label]);
        match condition {
            Condition::Is(cc) => jump_if(self, cc, target),
            Condition::Either(one, other) => [one, other].into_iter().for_each(|cc| jump_if(self, cc, target)),
            Condition::Both(one, other) => {
                let skip = Arg::Label(self.fresh_label());
                jump_if(self, one.negated(), skip);
                jump_if(self, other, target);
                self.line(Label, [skip]);
            }
        }
        self.follow(otherwise, falls_through);
    }

    fn define_address(&mut self, block: Block, start: Option<BlockId>) {
        if self.module.is_address_taken(&self.function, block) {
            self.put(Kind::Address(block, start));
        }
    }

    /// A block whose address is taken needs one even if no `indirectbr` leads to it.
    fn unreached_addresses(&mut self) {
        let machine = self.machine;
        let reached = machine.blocks.iter().find_map(|block| match &block.ending {
            Ending::Indirect(targets) => Some(targets),
            _ => None,
        });
        for block in self.function.value.blocks() {
            if reached.is_none_or(|sorted| sorted.binary_search(&block).is_err()) {
                self.define_address(block, machine.block_of[block].map(|id| machine.destination(id)));
            }
        }
    }
}
