//! Removes moves that the allocator leaves behind when it splits live ranges: those to a register that nothing then
//! reads, and those that only carry a fresh result to another register.

use regalloc2::{
    Allocation, Block, Edit, Function, Inst, OperandConstraint, OperandKind, OperandPos, PRegSet, ProgPoint,
};

use super::{Allocated, Liveness};

pub(super) fn prune(allocated: &mut Allocated) {
    let liveness = Liveness::new(allocated);
    let (mut edits, mut kept) = (std::mem::take(&mut allocated.output.edits), Vec::new());
    for place in (0..allocated.code.num_blocks()).rev() {
        let block = &allocated.code.function.blocks[allocated.code.order[place]];
        let mut live = block.successors.iter().fold(PRegSet::empty(), |live, &next| live | liveness.on_entry(next));
        let insts = allocated.code.block_insns(Block::new(place));
        for inst in insts.iter().rev() {
            // The moves after the instruction that are not yet dealt with, then those before it.
            for point in [ProgPoint::after(inst), ProgPoint::before(inst)] {
                while let Some((at, Edit::Move { from, to })) = edits.pop_if(|edit| edit.0 == point) {
                    let previous = if point == ProgPoint::after(inst) {
                        Some(inst)
                    } else {
                        (inst != insts.first()).then(|| inst.prev())
                    };
                    let next_to = previous
                        .filter(|&previous| edits.last().is_none_or(|edit| edit.0 < ProgPoint::after(previous)));
                    let is_unread = |place: Allocation| place.as_reg().is_some_and(|register| !live.contains(register));
                    if is_unread(to) {
                        allocated.forget(at, to);
                    } else if !(is_unread(from)
                        && next_to.is_some_and(|previous| allocated.retarget(previous, from, to)))
                    {
                        to.as_reg().inspect(|&register| live.remove(register));
                        from.as_reg().inspect(|&register| live.add(register));
                        kept.push((at, Edit::Move { from, to }));
                    }
                }
                if point == ProgPoint::after(inst) {
                    live = allocated.live_before(inst, live);
                }
            }
        }
    }
    kept.reverse();
    allocated.output.edits = kept;
}

impl Allocated {
    fn live_before(&self, inst: Inst, after: PRegSet) -> PRegSet {
        let instruction = self.code.instruction(inst);
        let registers = |kind| -> PRegSet {
            let operands = instruction.operands.iter().zip(self.output.inst_allocs(inst));
            operands.filter(|(operand, _)| operand.kind() == kind).filter_map(|(_, place)| place.as_reg()).collect()
        };
        after & (registers(OperandKind::Def) | instruction.clobbers).invert() | registers(OperandKind::Use)
    }

    /// Has an instruction write another register, if its one result is free to share with any of its inputs.
    fn retarget(&mut self, inst: Inst, from: Allocation, to: Allocation) -> bool {
        let instruction = self.code.instruction(inst);
        let mut late = instruction
            .operands
            .iter()
            .enumerate()
            .filter(|(_, operand)| operand.kind() == OperandKind::Def || operand.pos() == OperandPos::Late);
        let (Some((index, result)), None) = (late.next(), late.next()) else { return false };
        let place = &mut self.output.allocs[self.output.inst_alloc_offsets[inst.index()] as usize + index];
        let is_free = (result.kind(), result.pos(), result.constraint())
            == (OperandKind::Def, OperandPos::Late, OperandConstraint::Reg);
        if !is_free || *place != from || !to.is_reg() || instruction.clobbers != PRegSet::empty() {
            return false;
        }
        *place = to;
        self.forget(ProgPoint::after(inst), from);
        true
    }

    /// A watched value no longer comes to this place at this point.
    fn forget(&mut self, point: ProgPoint, place: Allocation) {
        self.output.debug_locations.retain(|&(_, start, _, at)| (start, at) != (point, place));
    }
}
