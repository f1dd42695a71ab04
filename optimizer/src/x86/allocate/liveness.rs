//! Which real registers are in use on entry to each block, once they have been allocated.

use regalloc2::{Allocation, Edit, InstOrEdit, OperandKind, PRegSet};

use super::Allocated;
use crate::x86::machine::{BlockId, Purpose};

pub(in crate::x86) struct Liveness {
    on_entry: Vec<PRegSet>,
}

/// What a block does to registers.
#[derive(Clone, Copy, Default)]
struct Effect {
    read_first: PRegSet,
    written: PRegSet,
    /// It stores, or does anything else that a register move does not.
    does_more: bool,
}

impl Effect {
    fn of(allocated: &Allocated, block: BlockId) -> Self {
        let mut effect = Self::default();
        for step in allocated.output.block_insts_and_edits(&allocated.code, allocated.code.place(block)) {
            match step {
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    effect.read(from);
                    effect.write(to);
                }
                InstOrEdit::Inst(inst) => {
                    let instruction = allocated.code.instruction(inst);
                    let operands = || instruction.operands.iter().zip(allocated.output.inst_allocs(inst));
                    operands()
                        .filter(|(operand, _)| operand.kind() == OperandKind::Use)
                        .for_each(|(_, &place)| effect.read(place));
                    operands()
                        .filter(|(operand, _)| operand.kind() == OperandKind::Def)
                        .for_each(|(_, &place)| effect.write(place));
                    effect.written.union_from(instruction.clobbers);
                    effect.does_more |= !instruction
                        .lines
                        .iter()
                        .all(|line| instruction.purpose == Purpose::Value && line.only_moves());
                }
            }
        }
        effect
    }

    fn read(&mut self, place: Allocation) {
        place
            .as_reg()
            .filter(|&register| !self.written.contains(register))
            .inspect(|&register| self.read_first.add(register));
    }

    fn write(&mut self, place: Allocation) {
        match place.as_reg() {
            Some(register) => self.written.add(register),
            None => self.does_more = true,
        }
    }
}

impl Liveness {
    pub(in crate::x86) fn new(allocated: &Allocated) -> Self {
        let blocks = &allocated.code.function.blocks;
        let effects: Vec<Effect> = (0..blocks.len()).map(|block| Effect::of(allocated, block)).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        (0..blocks.len())
            .for_each(|block| blocks[block].successors.iter().for_each(|&next| predecessors[next].push(block)));
        let mut on_entry: Vec<PRegSet> = effects.iter().map(|effect| effect.read_first).collect();
        // A block comes back only when its set grows, which it can do once for each register.
        let mut grown: Vec<BlockId> = (0..blocks.len()).collect();
        while let Some(block) = grown.pop() {
            for &earlier in &predecessors[block] {
                let live = on_entry[earlier] | (on_entry[block] & effects[earlier].written.invert());
                if live != on_entry[earlier] {
                    on_entry[earlier] = live;
                    grown.push(earlier);
                }
            }
        }
        Self { on_entry }
    }

    pub(super) fn on_entry(&self, block: BlockId) -> PRegSet {
        self.on_entry[block]
    }

    /// Whether an edge's moves can run before the branch, and so on the way to `other` too.
    pub(in crate::x86) fn may_run_before(&self, allocated: &Allocated, edge: BlockId, other: BlockId) -> bool {
        let effect = Effect::of(allocated, edge);
        !effect.does_more && (effect.written & self.on_entry[other]) == PRegSet::empty()
    }
}
