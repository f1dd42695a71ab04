//! Where each value is alive.

use super::points::{self, Layout, Point, Range, Ranges, STEP};
use crate::codegen::low::{Definition, Function, Value};
use crate::codegen::machine::{Code, Role, span};

/// Past so many visits to blocks for each instruction, and then some, the work would no longer be linear.
const VISITS_PER_INSTRUCTION: usize = 40;
const FREE_VISITS: usize = 1 << 20;

pub(crate) struct Lives {
    pub(crate) ranges: Vec<Ranges>,
    /// These are taken to be alive everywhere, and get a register only within a block.
    pub(crate) is_unbounded: Vec<bool>,
}

/// Each value's operands, in order: for a write its point, and for a read the point after.
fn occurrences(low: &Function, code: &Code) -> (Vec<u32>, Vec<(Point, bool)>) {
    let mut starts = vec![0u32; low.value_count() + 2];
    code.operands.iter().for_each(|operand| starts[operand.value.index() + 2] += 1);
    (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    let mut all = vec![(0, false); code.operands.len()];
    for index in 0..code.instructions.len() {
        for operand in code.operands_of(index) {
            let (next, writes) = (&mut starts[operand.value.index() + 1], operand.role.writes());
            all[*next as usize] = (STEP * index as Point + points::phase(operand.role) + Point::from(!writes), writes);
            *next += 1;
        }
    }
    (starts, all)
}

pub(crate) fn find(low: &Function, code: &mut Code, layout: &Layout) -> Lives {
    let (count, (starts, all)) = (low.value_count(), occurrences(low, code));
    let mut lives = Lives { ranges: vec![Ranges::new(); count], is_unbounded: vec![false; count] };
    let mut homes = vec![u32::MAX; count];
    code.order
        .iter()
        .for_each(|&id| low.blocks[id].params.iter().for_each(|param| homes[param.index()] = layout.numbers[id]));
    let mut budget = FREE_VISITS + VISITS_PER_INSTRUCTION * code.instructions.len();
    let (mut is_live_in, mut is_live_out) = (vec![u32::MAX; layout.blocks.len()], vec![u32::MAX; layout.blocks.len()]);
    let (mut found, mut pending, mut live_out) = (Vec::<Range>::new(), Vec::<usize>::new(), Vec::<usize>::new());
    for value in (0..count as u32).filter(|&value| low.constant(Value(value)).is_none()) {
        let (index, own) = (value as usize, &all[starts[value as usize] as usize..starts[value as usize + 1] as usize]);
        let Some(&(written, _)) = own.iter().find(|occurrence| occurrence.1) else { continue };
        // A parameter is written at the end of each predecessor, and is born as its block starts.
        let is_param = low.definition(Value(value)) == Definition::Param;
        let born = if is_param { layout.blocks[homes[index] as usize].points.start } else { written };
        let home = layout.number_at(born);
        let start_in = |block: usize| if block == home { born } else { layout.blocks[block].points.start };
        let first_end = if is_param { born + STEP } else { (born + 1).max(born / STEP * STEP + 3) };
        // Most values never leave their block.
        let last = own.iter().map(|occurrence| occurrence.0).max().unwrap_or(born);
        if !is_param && own[0].1 && last <= layout.blocks[home].points.end {
            lives.ranges[index].push(Range::new(born, last.max(first_end)));
            continue;
        }
        found.clear();
        found.push(Range::new(born, first_end));
        for &(point, writes) in own {
            let block = layout.number_at(point - Point::from(!writes));
            if !writes {
                found.push(Range::new(start_in(block), point));
                pending.extend(
                    (block != home && std::mem::replace(&mut is_live_in[block], value) != value).then_some(block),
                );
            } else if is_param {
                found.push(Range::new(point, layout.blocks[block].points.end));
            }
        }
        if budget == 0 && (is_param || !pending.is_empty()) {
            pending.clear();
            (lives.ranges[index], lives.is_unbounded[index]) =
                (Ranges::from_elem(Range::new(0, layout.end()), 1), true);
            continue;
        }
        while let Some(block) = pending.pop() {
            budget = budget.saturating_sub(layout.blocks[block].predecessors.len());
            for from in layout.blocks[block].predecessors.iter().map(|&from| from as usize) {
                if std::mem::replace(&mut is_live_out[from], value) != value {
                    live_out.push(from);
                    pending.extend(
                        (from != home && std::mem::replace(&mut is_live_in[from], value) != value).then_some(from),
                    );
                }
            }
        }
        // A run of blocks gives one range, since few are sooner sorted.
        let continues = |block: usize| block != home && is_live_out.get(block) == Some(&value);
        for first in live_out.drain(..).filter(|&block| block == 0 || block == home || is_live_out[block - 1] != value)
        {
            let last = first + (first + 1..).take_while(|&block| continues(block)).count();
            found.push(Range::new(start_in(first), layout.blocks[last].points.end));
        }
        found.sort_unstable_by_key(|range| range.start);
        found.iter().for_each(|&range| points::append(&mut lives.ranges[index], range));
    }
    commute(low, code, &mut lives);
    lives
}

/// Has an instruction overwrite the operand that dies there, and of two the one that came round a loop.
fn commute(low: &Function, code: &mut Code, lives: &mut Lives) {
    let mut is_carried: Vec<bool> =
        (0..low.value_count() as u32).map(|value| low.definition(Value(value)) == Definition::Param).collect();
    for (index, instruction) in code.instructions.iter().enumerate() {
        let start = STEP * index as Point;
        let [source, copy, rest @ ..] = &mut code.operands[span(&instruction.operands)] else {
            continue;
        };
        if let ([input], true) = (rest, instruction.commutes && low.constant(source.value).is_none()) {
            let (first, second) = (source.value.index(), input.value.index());
            let ending = |value: usize, end| {
                points::find(&lives.ranges[value], start).filter(|&at| lives.ranges[value][at].end == end)
            };
            let (first_end, second_end) = (ending(first, start + 1), ending(second, start + 2));
            if let Some(at) = second_end
                .filter(|_| first != second && (first_end.is_none() || is_carried[second] && !is_carried[first]))
            {
                lives.ranges[second][at].end = start + 1;
                first_end.inspect(|&at| lives.ranges[first][at].end = start + 2);
                std::mem::swap(&mut source.value, &mut input.value);
            }
        }
        if source.role == Role::Source {
            is_carried[copy.value.index()] |= is_carried[source.value.index()];
        }
    }
}
