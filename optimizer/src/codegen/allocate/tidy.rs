//! Drops the moves to a place that has the value already.

use super::points::Layout;
use super::{Allocation, Move, Place, Rules};
use crate::codegen::low::Function;
use crate::codegen::machine::{Code, Role, span};
use crate::codegen::registers::{Reg, Room};

/// So many slots are remembered.
const SLOTS: usize = 16;

/// Places with equal numbers have equal contents, as far as the room goes.
#[derive(Clone)]
struct Contents {
    registers: [Option<(u32, Room)>; Reg::COUNT],
    slots: Vec<(u32, (u32, Room))>,
}

impl Contents {
    fn get(&self, place: Place) -> Option<(u32, Room)> {
        match place {
            Place::Register(register) => self.registers[register.index()],
            Place::Slot(slot) => self.slots.iter().find(|entry| entry.0 == slot).map(|entry| entry.1),
            Place::Constant(constant) => Some((constant.0, Room::Wide)),
        }
    }

    fn set(&mut self, place: Place, content: Option<(u32, Room)>) {
        match place {
            Place::Register(register) => self.registers[register.index()] = content,
            Place::Slot(slot) => {
                self.slots.retain(|entry| entry.0 != slot);
                self.slots.drain(..self.slots.len().saturating_sub(SLOTS));
                self.slots.extend(content.map(|content| (slot, content)));
            }
            Place::Constant(_) => {}
        }
    }
}

pub(crate) fn drop_repeated_moves(
    low: &Function,
    code: &Code,
    layout: &Layout,
    rules: &Rules,
    allocation: &mut Allocation,
) {
    let (mut kept, mut next_number) = (Vec::with_capacity(allocation.moves.len()), low.value_count() as u32);
    let mut inherited: Vec<Option<Box<Contents>>> = vec![None; layout.blocks.len()];
    // A block matters if it has moves, or passes what it knows on to one that does.
    let mut matters: Vec<bool> =
        code.order.iter().map(|&id| allocation.around(&code.blocks[id]).next().is_some()).collect();
    let mut passes_on = vec![false; matters.len()];
    for (number, block) in layout.blocks.iter().enumerate().rev() {
        if let (&[from], true) = (&block.predecessors[..], matters[number])
            && low.blocks[code.order[from as usize]].successors.len() > 1
        {
            (matters[from as usize], passes_on[from as usize]) = (true, true);
        }
    }
    for (number, &id) in code.order.iter().enumerate().filter(|&(number, _)| matters[number]) {
        let mut contents = match layout.blocks[number].predecessors[..] {
            [from] if let Some(known) = &inherited[from as usize] => known.clone(),
            _ => Box::new(Contents { registers: [None; Reg::COUNT], slots: Vec::new() }),
        };
        for index in span(&code.blocks[id]) {
            for gap in [2 * index, 2 * index + 1] {
                for Move { to, from, room } in allocation.in_gap(gap) {
                    let known = contents.get(from).filter(|content| content.1 >= room).map(|content| content.0);
                    if known.is_some()
                        && contents.get(to).is_some_and(|content| Some(content.0) == known && content.1 >= room)
                    {
                        continue;
                    }
                    next_number += 1;
                    let content = Some((known.unwrap_or(next_number), room));
                    if known.is_none() {
                        contents.set(from, content);
                    }
                    contents.set(to, content);
                    kept.push((gap as u32, Move { to, from, room }));
                }
                let instruction = &code.instructions[index];
                if gap % 2 == 0 {
                    let lost = Some(instruction.clobbers).filter(|it| !it.is_empty()).map(|it| it | rules.narrow);
                    lost.unwrap_or_default().iter().for_each(|register| contents.set(Place::Register(register), None));
                    let changes = |role: Role| {
                        role.writes() && !instruction.lines.is_empty() || matches!(role, Role::WriteFixed(_))
                    };
                    span(&instruction.operands)
                        .filter(|&at| changes(code.operands[at].role))
                        .for_each(|at| contents.set(allocation.places[at], None));
                    // When a call returns a second time, slots have changed meanwhile.
                    if low.needs.returns_twice && !instruction.clobbers.is_empty() {
                        contents.slots.clear();
                    }
                }
            }
        }
        inherited[number] = passes_on[number].then_some(contents);
    }
    allocation.moves = kept;
    allocation.index_moves(code.instructions.len());
}
