//! What a run can be asked to keep track of. Each costs time only in the code that is decoded with it.

use ir_syntax::Span;

#[derive(Clone, Copy, Default)]
pub(super) struct Probes {
    /// Each instruction starts with a tick of the [`Watch`].
    pub(super) ticks: bool,
    pub(super) edges: bool,
    /// Each value's last content.
    pub(super) values: bool,
}

/// Counts the instructions that have begun, and rings before those that a debugger wants to look at.
#[derive(Clone)]
pub(super) struct Watch {
    pub(super) now: u64,
    /// How many frames there are.
    pub(super) depth: usize,
    /// It rings from this time on,
    pub(super) alarm: u64,
    /// with no more frames than this,
    pub(super) shallow: usize,
    /// and at each instruction whose trap is set. Many share one, so this needs no table for the program.
    pub(super) traps: [bool; 256],
}

impl Watch {
    pub(super) fn new() -> Self {
        Self { now: 0, depth: 0, alarm: 0, shallow: 0, traps: [false; 256] }
    }

    pub(super) fn trap(instruction: Span) -> u8 {
        instruction.start as u8
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, trap: u8) -> bool {
        self.now += 1;
        self.now >= self.alarm || self.depth <= self.shallow || self.traps[usize::from(trap)]
    }
}
