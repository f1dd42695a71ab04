//! Checkpoints, close together in the recent past and further apart before that.

use crate::run::machine::Machine;

/// About how many bytes all checkpoints may take.
const BUDGET: u64 = 1 << 30;
const MOST: u64 = 32;
const LEAST_SPACING: u64 = 1 << 17;

/// In order of time. The first is the start, and none lies in the future.
pub(super) struct History<'m>(Vec<Machine<'m>>);

impl<'m> History<'m> {
    pub(super) fn new(start: &Machine<'m>) -> Self {
        Self(vec![start.clone()])
    }

    /// Takes a checkpoint, if running since the last has cost several times as much.
    pub(super) fn keep(&mut self, machine: &Machine<'m>) {
        let (now, bytes) = (machine.watch.now, machine.memory.space.footprint());
        if self.0.last().is_some_and(|last| now - last.watch.now < LEAST_SPACING.max(bytes / 4)) {
            return;
        }
        while self.0.len() as u64 >= (BUDGET / bytes).clamp(2, MOST) {
            let time = |index: usize| self.0.get(index).map_or(now, |checkpoint| checkpoint.watch.now);
            // The gap that it would leave, beside its age.
            let worth = |index: usize| (time(index + 1) - time(index - 1)) as f64 / (now - time(index)) as f64;
            let least = (1..self.0.len()).min_by(|&one, &other| worth(one).total_cmp(&worth(other)));
            self.0.remove(least.expect("there are at least two"));
        }
        self.0.push(machine.clone());
    }

    /// The last checkpoint that is no later than this. Later ones are dropped.
    pub(super) fn return_to(&mut self, time: u64) -> Machine<'m> {
        self.0.truncate(self.0.partition_point(|checkpoint| checkpoint.watch.now <= time).max(1));
        self.0[self.0.len() - 1].clone()
    }
}
