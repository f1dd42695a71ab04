//! Register allocation.
//!
//! Values that copies connect are joined into *webs*. Each web has a home, which is a stack slot or the constant that
//! it is. The webs take registers in order of size, and a busier one evicts a quieter. One that finds no register for
//! all of its life is split into *pieces*: first a minimum cut finds the region where a register pays best, and then
//! what is left is served block by block. Between its pieces a web is at home.
//!
//! A web is in the same place at both ends of every edge, so all moves are inside blocks.

mod assign;
mod check;
mod cut;
mod lives;
mod moves;
mod occupancy;
mod points;
mod regions;
mod stores;
mod tidy;
mod webs;

use super::error::Result;
use super::low::{Function, Value};
use super::machine::Code;
use super::registers::{Class, Reg, RegSet, Room};

/// A target's registers.
pub(crate) struct Rules {
    /// Those that may be handed out, the most wanted first.
    pub(crate) ints: &'static [Reg],
    pub(crate) floats: &'static [Reg],
    /// A callee keeps only the low 8 bytes of these, so they hold no vector.
    pub(crate) narrow: RegSet,
    /// What saving a register and restoring it cost, where a load costs 1.
    pub(crate) save_cost: f32,
    /// The numbers that can go to memory without a register.
    pub(crate) storable: std::ops::RangeInclusive<i64>,
}

impl Rules {
    pub(crate) fn of(&self, class: Class) -> &'static [Reg] {
        if class == Class::Int { self.ints } else { self.floats }
    }

    pub(crate) fn all(&self) -> RegSet {
        RegSet::of(self.ints) | RegSet::of(self.floats)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Place {
    Register(Reg),
    /// An offset in the area for spills.
    Slot(u32),
    /// It is made anew wherever it is wanted.
    Constant(Value),
}

impl Place {
    pub(crate) fn register(self) -> Option<Reg> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub(crate) to: Place,
    pub(crate) from: Place,
    pub(crate) room: Room,
}

pub(crate) struct Allocation {
    /// One for each of the code's operands.
    pub(crate) places: Vec<Place>,
    /// In the order in which they run, each with its gap: twice the instruction's index before it, and one more after.
    moves: Vec<(u32, Move)>,
    /// For each gap, where its moves start.
    starts: Vec<u32>,
    pub(crate) spill_bytes: u32,
    /// For each value that was asked about, the places that it passes through.
    pub(crate) watched: Vec<Vec<Place>>,
}

impl Allocation {
    fn index_moves(&mut self, instructions: usize) {
        self.starts = vec![0; 2 * instructions + 1];
        self.moves.iter().for_each(|&(gap, _)| self.starts[gap as usize + 1] += 1);
        (1..self.starts.len()).for_each(|gap| self.starts[gap] += self.starts[gap - 1]);
    }

    fn in_gap(&self, gap: usize) -> impl Iterator<Item = Move> + '_ {
        self.moves[self.starts[gap] as usize..self.starts[gap + 1] as usize].iter().map(|entry| entry.1)
    }

    pub(crate) fn before(&self, instruction: usize) -> impl Iterator<Item = Move> + '_ {
        self.in_gap(2 * instruction)
    }

    pub(crate) fn after(&self, instruction: usize) -> impl Iterator<Item = Move> + '_ {
        self.in_gap(2 * instruction + 1)
    }

    /// All the moves around these instructions.
    pub(crate) fn around(&self, instructions: &std::ops::Range<u32>) -> impl Iterator<Item = Move> + '_ {
        let [start, end] = [instructions.start, instructions.end].map(|at| self.starts[2 * at as usize] as usize);
        self.moves[start..end].iter().map(|entry| entry.1)
    }
}

/// What one function may use.
pub(crate) struct Setting<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) available: RegSet,
    /// The most that a float register may hold.
    pub(crate) widest: Room,
    /// The blocks that are expected to need the frame.
    pub(crate) framed: &'a [bool],
    pub(crate) watched: &'a [Value],
}

impl Setting<'_> {
    fn usable(&self, room: Room) -> RegSet {
        let barred = if room >= Room::Vector { self.rules.narrow } else { RegSet::EMPTY };
        (self.available & RegSet::all(room.class())) - barred
    }
}

pub(crate) fn allocate(low: &Function, code: &mut Code, setting: &Setting<'_>) -> Result<Allocation> {
    let layout = points::Layout::new(low, code, setting.framed);
    let lives = lives::find(low, code, &layout);
    let webs = webs::Webs::new(low, code, &layout, lives);
    let assigned = assign::assign(low, code, &layout, &webs, setting)?;
    let mut allocation = moves::insert(low, code, &layout, &webs, &assigned, setting);
    if cfg!(debug_assertions) {
        check::check(low, code, &layout, &allocation)?;
    }
    tidy::drop_repeated_moves(low, code, &layout, setting.rules, &mut allocation);
    Ok(allocation)
}
