//! The driver of instruction selection.
//!
//! It goes backwards, so an instruction's users are selected before it is. One that they have all taken in, such as a
//! load or a compare, is then found unused and gets no code of its own.

mod instances;
mod matching;

use std::ops::Range;

use smallvec::SmallVec;

use super::combine::Combined;
use super::low::{BlockId, Callee, Constant, Definition, Effect, Exit, Function, Inst, Op, Value};
use super::machine::{Action, Address, Arg, Base, Code, Condition, Instruction, Line, Operand, Register, Role, span};
use super::registers::{Reg, RegSet, Room, Size};
use super::target::Isa;

pub(crate) struct Selected<I: Isa> {
    pub(crate) code: Code,
    pub(crate) lines: Vec<Line<I::Opcode>>,
    /// For each block that ends in a branch, what leads to its first successor.
    pub(crate) conditions: Vec<Option<Condition<I::Test>>>,
    pub(crate) labels: u32,
}

/// What is known about the low IR.
struct Facts {
    uses: Vec<u32>,
    widths: Vec<u8>,
    /// For each instruction, how many that act come before it.
    epochs: Vec<u32>,
    has_wide_values: bool,
}

/// Operands and lines are added to an open instruction until it is finished.
pub(crate) struct Selection<'a, I: Isa> {
    pub(crate) isa: &'a I,
    pub(crate) low: &'a mut Function,
    facts: Facts,
    /// The most that any selected instruction reads of each value.
    demanded: Vec<Option<Size>>,
    block: BlockId,
    epoch: u32,
    open: Instruction,
    made: Vec<Instruction>,
    operands: Vec<Operand>,
    lines: Vec<Line<I::Opcode>>,
    labels: u32,
}

pub(crate) fn select<I: Isa>(isa: &I, low: &mut Function, combined: &Combined) -> Selected<I> {
    let graph = &combined.graph;
    let (mut epochs, mut exit_epochs, mut epoch) = (vec![0; low.insts.len()], vec![0; low.blocks.len()], 0);
    let mut uses = vec![0; low.value_count()];
    let mut count = |args: &[Value]| args.iter().for_each(|arg| uses[arg.index()] += 1);
    for &block in &graph.order {
        count(&low.blocks[block].args);
        for &inst in &low.blocks[block].insts {
            count(&low.inst(inst).args);
            epochs[inst as usize] = epoch;
            epoch += u32::from(low.inst(inst).effect == Effect::Acts);
        }
        exit_epochs[block] = epoch;
    }
    let has_wide_values = (0..).zip(&uses).any(|(value, &count)| count > 0 && low.room(Value(value)) == Room::Wide);
    let facts = Facts { uses, widths: combined.widths.clone(), epochs, has_wide_values };
    let (mut conditions, mut bodies) = (vec![None; low.blocks.len()], vec![0..0; low.blocks.len()]);
    let mut selected = Vec::with_capacity(low.insts.len() + 2 * graph.order.len());
    let (demanded, (open, made)) = (vec![None; low.value_count()], Default::default());
    let (operands, lines) = (Vec::with_capacity(3 * low.insts.len()), Vec::with_capacity(low.insts.len()));
    let mut selection =
        Selection { isa, low, facts, demanded, block: 0, epoch, open, made, operands, lines, labels: 0 };
    for &block in graph.order.iter().rev() {
        (selection.block, selection.epoch) = (block, exit_epochs[block]);
        conditions[block] = selection.exit();
        bodies[block] = selection.body(&mut selected);
    }
    let Selection { low, operands, lines, labels, .. } = selection;
    Selected {
        code: instances::assemble(low, graph, |block| &selected[bodies[block].clone()], &operands),
        lines,
        conditions,
        labels,
    }
}

impl<I: Isa> Selection<'_, I> {
    fn exit(&mut self) -> Option<Condition<I::Test>> {
        let block = &self.low.blocks[self.block];
        self.open.source = block.source;
        let mut condition = None;
        if let Exit::Jump = block.exit {
            let pairs: SmallVec<[_; 8]> =
                block.args.iter().copied().zip(self.low.blocks[block.successors[0]].params.iter().copied()).collect();
            for (arg, param) in pairs {
                self.operand(arg, Role::Source, Size::Wide);
                self.operand(param, Role::ModifyAnywhere, Size::Wide);
            }
        } else {
            condition = I::select_exit(self, self.block);
        }
        // A compare is best kept next to its jump, with no move in between.
        let only_reads =
            |last: &Instruction| self.operands[span(&last.operands)].iter().all(|operand| !operand.role.writes());
        if condition.is_none() || !self.made.last().is_some_and(only_reads) {
            self.finish();
        }
        condition
    }

    /// Adds the block's instructions, of which the exit's have been made, and gives their place.
    fn body(&mut self, all: &mut Vec<Instruction>) -> Range<usize> {
        let start = all.len();
        all.extend(self.made.drain(..).rev());
        let mut arrives = false;
        for id in self.low.blocks[self.block].copy_of_insts().into_iter().rev() {
            let inst = self.low.inst(id);
            if inst.effect == Effect::Acts || inst.results().any(|result| self.is_used(result)) {
                let inst = inst.clone();
                (self.epoch, self.open.source) = (self.facts.epochs[id as usize], inst.source);
                arrives = matches!(inst.op, Op::Arrive(_));
                if let Op::Arrive(transfer) = inst.op {
                    self.results_in_registers(transfer, &inst);
                    self.finish();
                } else {
                    I::select(self, &inst);
                }
                all.extend(self.made.drain(..).rev());
            }
        }
        if !arrives {
            all.push(Instruction::default());
        }
        all[start..].reverse();
        start..all.len()
    }

    pub(crate) fn is_used(&self, value: Value) -> bool {
        self.demanded(value).is_some()
    }

    pub(crate) fn demanded(&self, value: Value) -> Option<Size> {
        self.demanded.get(value.index()).copied().flatten()
    }

    /// How many of its low bits may be set.
    pub(crate) fn width(&self, value: Value) -> u32 {
        let known = self.facts.widths.get(value.index()).map(|&width| width.into());
        self.low.number(value).map_or(known.unwrap_or(64), |number| 64 - number.leading_zeros())
    }

    pub(crate) fn frequency(&self) -> f32 {
        self.low.blocks[self.block].frequency
    }

    /// Whether the function computes any value of 32 bytes.
    pub(crate) fn has_wide_values(&self) -> bool {
        self.facts.has_wide_values
    }

    pub(crate) fn has_one_use(&self, value: Value) -> bool {
        self.facts.uses.get(value.index()) == Some(&1)
    }

    pub(crate) fn is_near(&self, inst: &Inst) -> bool {
        inst.block == self.block
    }

    /// The instruction of a value that has no other use than the one in this block now being selected.
    pub(crate) fn sole(&self, value: Value) -> Option<Inst> {
        let inst = self.low.producer(value).filter(|inst| self.has_one_use(value) && self.is_near(inst))?;
        (inst.effect == Effect::None && inst.results == 1).then(|| inst.clone())
    }

    /// The load that gave a value, if it could be done here as well.
    pub(crate) fn fresh_load(&self, value: Value) -> Option<&Inst> {
        let Definition::Result(id) = self.low.definition(value) else { return None };
        let inst = self.low.inst(id);
        let is_fresh =
            self.is_near(inst) && self.facts.epochs[id as usize] == self.epoch && inst.effect == Effect::Reads;
        (is_fresh && matches!(inst.op, Op::Load(_))).then_some(inst)
    }

    /// What the flags say about an instruction's last result, if nothing stands between it and the exit. It then stays.
    pub(crate) fn just_before_exit<T>(&mut self, value: Value, read: impl FnOnce(Op) -> Option<T>) -> Option<T> {
        let Definition::Result(id) = self.low.definition(value) else { return None };
        let inst = &mut self.low.insts[id as usize];
        if self.low.blocks[self.block].insts.last() != Some(&id)
            || inst.results < 2
            || inst.results().last() != Some(value)
        {
            return None;
        }
        read(inst.op).inspect(|_| inst.effect = Effect::Acts)
    }

    /// Says that an instruction's result is in this value.
    pub(crate) fn define(&mut self, result: Value, value: Value) {
        // A user of the result may have been let read a whole vector from its slot.
        if self.low.room(result) >= Room::Vector && self.low.constant(value).is_none() {
            self.low.grow(value, Room::Vector);
        }
        self.demand(value, self.demanded(result).unwrap_or(Size::Wide));
        self.low.replace(result, value);
    }

    fn demand(&mut self, value: Value, size: Size) {
        if let Some(demanded) = self.demanded.get_mut(value.index()) {
            *demanded = (*demanded).max(Some(size));
        }
    }

    pub(crate) fn label(&mut self) -> Arg {
        self.labels += 1;
        Arg::Label(self.labels - 1)
    }

    /// `size` is how much of it is read.
    pub(crate) fn operand(&mut self, value: Value, role: Role, size: Size) -> Arg {
        if !role.writes() {
            self.demand(value, size);
        }
        self.open.needs_frame |= matches!(self.low.constant(value), Some(Constant::Frame(..)));
        self.operands.push(Operand { value, role });
        Arg::Operand((self.operands.len() - 1 - self.open.operands.start as usize) as u16, size)
    }

    pub(crate) fn read(&mut self, value: Value, size: Size) -> Arg {
        self.operand(value, Role::Read, size)
    }

    /// From a register, or from a stack slot if that is as large.
    pub(crate) fn read_anywhere(&mut self, value: Value, size: Size) -> Arg {
        let fits = self.low.room(value).size() >= size && self.low.constant(value).is_none();
        self.operand(value, if fits { Role::ReadAnywhere } else { Role::Read }, size)
    }

    pub(crate) fn read_fixed(&mut self, value: Value, register: Reg) {
        self.operand(value, Role::ReadFixed(register), Size::Wide);
    }

    pub(crate) fn result(&mut self, room: Room, role: Role, size: Size) -> (Value, Arg) {
        let value = self.low.add_value(Definition::Temporary, room);
        (value, self.operand(value, role, size))
    }

    pub(crate) fn write(&mut self, room: Room, size: Size) -> (Value, Arg) {
        self.result(room, Role::Write, size)
    }

    pub(crate) fn write_fixed(&mut self, register: Reg) -> Value {
        self.result(Room::Int, Role::WriteFixed(register), Size::Quad).0
    }

    /// A result that starts as a copy of `input`.
    pub(crate) fn modify(&mut self, input: Value, room: Room, size: Size) -> (Value, Arg) {
        self.operand(input, Role::Source, size);
        self.result(room, Role::Modify, size)
    }

    pub(crate) fn memory(&mut self, address: Address<Value>, size: impl Into<Option<Size>>) -> Arg {
        self.open.needs_frame |= matches!(address.base, Base::Frame(_));
        let mut slot = |value| if let Arg::Operand(slot, _) = self.read(value, Size::Quad) { slot } else { 0 };
        Arg::Memory(address.map(|value| Register::Operand(slot(value))), size.into())
    }

    /// Puts the arguments of a call or a return in their registers.
    pub(crate) fn arguments_in_registers(&mut self, transfer: u32, args: &[Value]) {
        let transfer = &self.low.transfers[transfer as usize];
        let (registers, calls) = (transfer.arguments.clone(), !transfer.clobbers.is_empty());
        self.open.clobbers = transfer.clobbers;
        self.open.needs_frame |= calls || matches!(transfer.callee, Callee::Assembly(_));
        args.iter().zip(registers).for_each(|(&value, register)| self.read_fixed(value, register));
    }

    pub(crate) fn results_in_registers(&mut self, transfer: u32, inst: &Inst) {
        for (result, register) in inst.results().zip(self.low.transfers[transfer as usize].results.clone()) {
            if self.is_used(result) {
                self.operand(result, Role::WriteFixed(register), Size::Wide);
            }
        }
    }

    /// The user's own assembly, with the successors that it names.
    pub(crate) fn verbatim(&mut self, index: u32) {
        let jumps = self.low.assembly[index as usize].pieces.iter().filter_map(|piece| piece.successor()).max();
        let args = (1..=jumps.unwrap_or(0) as u32).map(Arg::Successor).collect();
        self.put(Line { action: Action::Verbatim(index), args });
    }

    pub(crate) fn clobber(&mut self, registers: &[Reg]) {
        self.open.clobbers |= RegSet::of(registers);
    }

    pub(crate) fn need_frame(&mut self) {
        self.open.needs_frame = true;
    }

    pub(crate) fn commute(&mut self) {
        self.open.commutes = true;
    }

    pub(crate) fn prefer_first(&mut self) {
        self.open.prefers_first = true;
    }

    pub(crate) fn line(&mut self, opcode: impl Into<I::Opcode>, args: &[Arg]) -> &mut Self {
        self.put(Line::new(opcode, args))
    }

    pub(crate) fn put(&mut self, line: Line<I::Opcode>) -> &mut Self {
        self.lines.push(line);
        self
    }

    pub(crate) fn finish(&mut self) {
        let (operands, lines) = (self.operands.len() as u32, self.lines.len() as u32);
        (self.open.operands.end, self.open.lines.end) = (operands, lines);
        let next = Instruction {
            operands: operands..operands,
            lines: lines..lines,
            source: self.open.source,
            ..Instruction::default()
        };
        self.made.push(std::mem::replace(&mut self.open, next));
    }

    pub(crate) fn finish_with(&mut self, result: Value) -> Value {
        self.finish();
        result
    }
}
