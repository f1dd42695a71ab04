//! Which real registers are in use on entry to each block, once they have been allocated.

use crate::codegen::allocate::{Allocation, Move, Place};
use crate::codegen::low::{BlockId, Function, Graph};
use crate::codegen::machine::{Code, Role, span};
use crate::codegen::registers::RegSet;

/// What a block does to registers.
#[derive(Clone, Copy, Default)]
struct Effect {
    read_first: RegSet,
    written: RegSet,
}

impl Effect {
    fn of(code: &Code, allocation: &Allocation, block: BlockId) -> Self {
        let mut effect = Self::default();
        for index in span(&code.blocks[block]) {
            allocation.before(index).for_each(|step| effect.copy(step));
            let instruction = &code.instructions[index];
            let operands = || span(&instruction.operands).map(|at| (code.operands[at].role, allocation.places[at]));
            let reads = |role: Role| {
                role != Role::Source && (!role.writes() || matches!(role, Role::Modify | Role::ModifyAnywhere))
            };
            // A copy that has no lines is all in its moves.
            let has_lines = !instruction.lines.is_empty();
            operands()
                .filter(|&(role, _)| reads(role) && (has_lines || !role.writes()))
                .for_each(|(_, place)| effect.read(place));
            let writes = |role: Role| role.writes() && (has_lines || matches!(role, Role::WriteFixed(_)));
            effect.written |=
                instruction.clobbers | operands().filter(|it| writes(it.0)).filter_map(|it| it.1.register()).collect();
            allocation.after(index).for_each(|step| effect.copy(step));
        }
        effect
    }

    fn read(&mut self, place: Place) {
        self.read_first |= RegSet::from_iter(place.register()) - self.written;
    }

    fn copy(&mut self, step: Move) {
        self.read(step.from);
        self.written |= RegSet::from_iter(step.to.register());
    }
}

pub(crate) fn on_entry(low: &Function, graph: &Graph, code: &Code, allocation: &Allocation) -> Vec<RegSet> {
    let effects: Vec<Effect> = (0..low.blocks.len()).map(|block| Effect::of(code, allocation, block)).collect();
    let mut live: Vec<RegSet> = effects.iter().map(|effect| effect.read_first).collect();
    // A block comes back only when its set grows, which it can do once for each register.
    let mut grown = graph.order.clone();
    while let Some(block) = grown.pop() {
        for earlier in graph.predecessors(block) {
            let more = live[earlier] | (live[block] - effects[earlier].written);
            if std::mem::replace(&mut live[earlier], more) != more {
                grown.push(earlier);
            }
        }
    }
    live
}
