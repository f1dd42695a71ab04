//! Places in the code. Each instruction has four points:
//!
//! 0. What it copies, to a fixed register or to its result, is read.
//! 1. It reads its inputs.
//! 2. It writes its results, and clobbers.
//! 3. A result in a fixed register has been copied away.

use smallvec::SmallVec;

use crate::codegen::low::{Exit, Function};
use crate::codegen::machine::{Code, Role};

pub(crate) type Point = u32;
pub(crate) const STEP: Point = 4;

/// The points from `start` on, before `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Range {
    pub(crate) start: Point,
    pub(crate) end: Point,
}

/// Most values have one.
pub(crate) type Ranges = SmallVec<[Range; 2]>;

impl Range {
    pub(crate) fn new(start: Point, end: Point) -> Self {
        Self { start, end }
    }

    pub(crate) fn indices(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The point of its instruction at which an operand is written, or last read.
pub(crate) fn phase(role: Role) -> Point {
    match role {
        Role::Source | Role::ReadFixed(_) => 0,
        Role::Read | Role::ReadAnywhere | Role::Modify | Role::ModifyAnywhere => 1,
        Role::ReadLate | Role::Write => 2,
        Role::WriteFixed(_) => 3,
    }
}

/// The index of the sorted range that has a point.
pub(crate) fn find(ranges: &[Range], point: Point) -> Option<usize> {
    let index = ranges.partition_point(|range| range.end <= point);
    ranges.get(index).is_some_and(|range| range.start <= point).then_some(index)
}

/// Adds a range that starts no earlier than the others.
pub(crate) fn append(ranges: &mut Ranges, range: Range) {
    match ranges.last_mut() {
        Some(last) if last.end >= range.start => last.end = last.end.max(range.end),
        _ => ranges.push(range),
    }
}

pub(crate) struct Block {
    pub(crate) points: Range,
    pub(crate) frequency: f32,
    /// What a move here costs, which on an edge may need a jump too.
    pub(crate) move_cost: f32,
    pub(crate) predecessors: SmallVec<[u32; 2]>,
    /// The ends of edges that must agree form a junction. These are those of its start and of its end.
    pub(crate) junctions: [u32; 2],
    pub(crate) is_framed: bool,
}

/// The blocks, numbered in the order of the code.
pub(crate) struct Layout {
    pub(crate) blocks: Vec<Block>,
    block_of_instruction: Vec<u32>,
    /// Each low block's number here.
    pub(crate) numbers: Vec<u32>,
}

impl Layout {
    pub(crate) fn new(low: &Function, code: &Code, framed: &[bool]) -> Self {
        let mut layout = Self {
            blocks: Vec::with_capacity(code.order.len()),
            block_of_instruction: Vec::with_capacity(code.instructions.len()),
            numbers: vec![0; low.blocks.len()],
        };
        for (number, &id) in (0..).zip(&code.order) {
            let (instructions, block) = (&code.blocks[id], &low.blocks[id]);
            let (points, frequency) =
                (Range::new(STEP * instructions.start, STEP * instructions.end), block.frequency.clamp(1e-4, 1e7));
            let move_cost = if block.is_edge { 1.5 * frequency } else { frequency };
            let junctions = [2 * number, 2 * number + 1];
            layout.blocks.push(Block {
                points,
                frequency,
                move_cost,
                predecessors: Default::default(),
                junctions,
                is_framed: framed[id],
            });
            layout.block_of_instruction.resize(instructions.end as usize, number);
            layout.numbers[id] = number;
        }
        // No edge is critical, so each belongs to its source's junction or to its target's.
        for (number, &id) in code.order.iter().enumerate() {
            for &next in &low.blocks[id].successors {
                let next = layout.numbers[next] as usize;
                layout.blocks[next].predecessors.push(number as u32);
                match low.blocks[id].exit {
                    Exit::Jump => layout.blocks[number].junctions[1] = 2 * next as u32,
                    _ => layout.blocks[next].junctions[0] = 2 * number as u32 + 1,
                }
            }
        }
        layout
    }

    pub(crate) fn number_at(&self, point: Point) -> usize {
        self.block_of_instruction[(point / STEP) as usize] as usize
    }

    pub(crate) fn at(&self, point: Point) -> &Block {
        &self.blocks[self.number_at(point)]
    }

    pub(crate) fn end(&self) -> Point {
        STEP * self.block_of_instruction.len() as Point
    }

    /// A range, cut where blocks end.
    pub(crate) fn spans(&self, range: Range) -> impl Iterator<Item = (Range, &Block)> {
        let blocks =
            self.blocks[self.number_at(range.start)..].iter().take_while(move |block| block.points.start < range.end);
        blocks
            .map(move |block| (Range::new(range.start.max(block.points.start), range.end.min(block.points.end)), block))
    }
}
