//! Which registers are taken where.

use super::points::{Layout, Point, Range, STEP};
use crate::codegen::machine::{Code, Role};
use crate::codegen::registers::{Class, Reg, RegSet};

const CLASSES: [Class; 2] = [Class::Int, Class::Float];

/// A set of registers for each point. A question is about one class, which then has half as much to read.
#[derive(Clone)]
struct Sets([Vec<u32>; CLASSES.len()]);

impl Sets {
    fn union(&self, class: Class, range: Range) -> RegSet {
        RegSet::from_bits(class, self.0[class as usize][range.indices()].iter().fold(0, |all, set| all | set))
    }
}

pub(crate) struct Occupancy {
    busy: Sets,
    /// Those that instructions demand or clobber.
    fixed: Sets,
    /// The same, for the whole function.
    pub(crate) ever_fixed: RegSet,
    /// For each register that has been handed out, its piece at each point plus 1.
    owners: Vec<Vec<u32>>,
}

impl Occupancy {
    pub(crate) fn new(code: &Code, layout: &Layout) -> Self {
        let (mut fixed, mut ever_fixed) = (Sets(CLASSES.map(|_| vec![0; layout.end() as usize])), RegSet::EMPTY);
        for (index, instruction) in code.instructions.iter().enumerate() {
            let (mut read, mut written) = (RegSet::EMPTY, instruction.clobbers);
            for operand in code.operands_of(index) {
                match operand.role {
                    Role::ReadFixed(register) => read.add(register),
                    Role::WriteFixed(register) => written.add(register),
                    _ => {}
                }
            }
            ever_fixed |= read | written;
            for (class, sets) in CLASSES.into_iter().zip(&mut fixed.0) {
                sets[STEP as usize * index + 1..][..2].copy_from_slice(&[read.bits(class), written.bits(class)]);
            }
        }
        Self { busy: fixed.clone(), fixed, ever_fixed, owners: vec![Vec::new(); Reg::COUNT] }
    }

    pub(crate) fn busy_in(&self, class: Class, range: Range) -> RegSet {
        self.busy.union(class, range)
    }

    pub(crate) fn all_busy_in(&self, range: Range) -> RegSet {
        self.busy_in(Class::Int, range) | self.busy_in(Class::Float, range)
    }

    pub(crate) fn fixed_in(&self, class: Class, range: Range) -> RegSet {
        self.fixed.union(class, range)
    }

    pub(crate) fn set(&mut self, register: Reg, ranges: &[Range], piece: Option<usize>) {
        let (owners, busy) = (&mut self.owners[register.index()], &mut self.busy.0[register.class() as usize]);
        if owners.is_empty() {
            *owners = vec![0; busy.len()];
        }
        let bit = RegSet::of(&[register]).bits(register.class());
        for range in ranges {
            owners[range.indices()].fill(piece.map_or(0, |piece| piece as u32 + 1));
            match piece {
                Some(_) => busy[range.indices()].iter_mut().for_each(|busy| *busy |= bit),
                None => busy[range.indices()].iter_mut().for_each(|busy| *busy &= !bit),
            }
        }
    }

    /// The first point of a range where a piece has the register, and that piece.
    pub(crate) fn first_owner(&self, register: Reg, range: Range) -> Option<(Point, usize)> {
        let owners = self.owners[register.index()].get(range.indices())?;
        let at = owners.iter().position(|&owner| owner != 0)?;
        Some((range.start + at as Point, owners[at] as usize - 1))
    }
}
