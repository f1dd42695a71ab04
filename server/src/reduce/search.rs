//! Each step is tried on all of its targets at once, then on halves, and so on down to single ones.

use std::hash::BuildHasher;
use std::ops::Range;

use ir_syntax::{Diagnostic, Snapshot, Span};
use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::code::{self, Surgery, Target};
use super::text::{self, Cut};

/// Every candidate is smaller than the one before, so the search ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size {
    pub(crate) instructions: usize,
    pub(crate) bytes: u32,
}

#[derive(Clone, Copy)]
enum Step {
    Code(Surgery),
    Text(Cut),
    /// One of irlsp's passes, each on its own.
    Passes,
}

/// What a step can work on in one text.
enum Targets {
    Code(Surgery, Vec<Target>),
    Text(Vec<Vec<Span>>),
    Passes,
}

/// What removes most comes first.
#[rustfmt::skip]
const FOR_VALID: &[Step] = {
    use {Cut::*, Step::*, Surgery::*};
    &[
        Code(Bodies), Code(Initializers), Text(Unused), Text(Comments), Text(Words), Code(Branches { keeps_last: true }),
        Code(Branches { keeps_last: false }), Code(ToZero), Passes, Code(ToParameter), Code(ToOperand), Code(EarlyReturn),
        Code(Parameters), Text(Unused),
    ]
};
const FOR_INVALID: &[Step] =
    &[Step::Text(Cut::Definitions), Step::Text(Cut::Comments), Step::Text(Cut::Lines), Step::Text(Cut::Words)];

pub(crate) struct Reducer<'a> {
    /// It may be called on several threads.
    pub(crate) accepts: &'a (dyn Fn(&Snapshot) -> Result<bool, String> + Sync),
    /// Is told each new best, and how many candidates have been tested.
    pub(crate) improved: &'a mut dyn FnMut(&Snapshot, Size, usize) -> Result<(), String>,
    /// It has a thread for each test that may run at once.
    pub(crate) pool: &'a ThreadPool,
}

struct Search<'a, 'r> {
    reducer: &'r mut Reducer<'a>,
    best: Snapshot,
    stays_valid: bool,
    tried: FxHashSet<u64>,
}

fn is_valid(snapshot: &Snapshot) -> bool {
    snapshot.modules().len() == 1 && !snapshot.diagnostics().iter().any(Diagnostic::is_error)
}

impl Size {
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        let functions = snapshot.modules().iter().flat_map(|module| module.functions());
        Self { instructions: functions.map(|function| function.all_insts().count()).sum(), bytes: snapshot.len() }
    }
}

impl Targets {
    fn len(&self) -> usize {
        match self {
            Self::Code(_, all) => all.len(),
            Self::Text(all) => all.len(),
            Self::Passes => code::PASSES.len(),
        }
    }

    fn apply(&self, snapshot: &Snapshot, some: Range<usize>) -> Option<Vec<u8>> {
        match self {
            Self::Code(surgery, all) => surgery.apply(snapshot, &all[some]),
            Self::Text(all) => Some(text::without(snapshot, &all[some])),
            Self::Passes => code::after_pass(snapshot, some.start),
        }
    }
}

impl Step {
    fn targets(self, snapshot: &Snapshot) -> Targets {
        match self {
            Self::Code(surgery) => Targets::Code(surgery, surgery.targets(snapshot)),
            Self::Text(cut) => Targets::Text(cut.targets(snapshot)),
            Self::Passes => Targets::Passes,
        }
    }

    fn takes_one_at_a_time(self) -> bool {
        matches!(self, Self::Passes | Self::Code(Surgery::EarlyReturn))
    }
}

impl Reducer<'_> {
    /// A valid text stays valid. It gives how many candidates were tested.
    pub(crate) fn run(&mut self, input: Snapshot) -> Result<usize, String> {
        let mut search =
            Search { reducer: self, stays_valid: is_valid(&input), best: input, tried: FxHashSet::default() };
        loop {
            let before = Size::of(&search.best);
            (if search.stays_valid { FOR_VALID } else { FOR_INVALID })
                .iter()
                .try_for_each(|&step| search.exhaust(step))?;
            if Size::of(&search.best) == before {
                return Ok(search.tried.len());
            }
        }
    }
}

impl Search<'_, '_> {
    fn exhaust(&mut self, step: Step) -> Result<(), String> {
        let mut targets = step.targets(&self.best);
        let mut chunk = if step.takes_one_at_a_time() { 1 } else { targets.len() };
        while chunk > 0 {
            // From the end, since uses come after definitions, and the earlier targets keep their numbers.
            let mut end = targets.len();
            while let Some(start) = self.try_before(&targets, chunk, end)? {
                targets = step.targets(&self.best);
                end = start.min(targets.len());
            }
            chunk = if chunk == 1 { 0 } else { chunk.min(targets.len()).div_ceil(2) };
        }
        Ok(())
    }

    /// Tests the chunks before `end` until one gives a new best, and says where that chunk starts.
    fn try_before(&mut self, targets: &Targets, chunk: usize, mut end: usize) -> Result<Option<usize>, String> {
        while end > 0 {
            let (batch, accepts) = (self.next_batch(targets, chunk, &mut end), self.reducer.accepts);
            let test = || batch.par_iter().with_max_len(1).map(|(candidate, _)| accepts(candidate)).collect();
            let verdicts: Result<Vec<bool>, String> = self.reducer.pool.install(test);
            if let Some(((candidate, start), _)) = batch.into_iter().zip(verdicts?).find(|entry| entry.1) {
                (self.reducer.improved)(&candidate, Size::of(&candidate), self.tried.len())?;
                self.best = candidate;
                return Ok(Some(start));
            }
        }
        Ok(None)
    }

    /// As many new candidates as can be tested side by side, each with the start of its chunk. `end` moves past them.
    fn next_batch(&mut self, targets: &Targets, chunk: usize, end: &mut usize) -> Vec<(Snapshot, usize)> {
        let (size, mut batch) = (Size::of(&self.best), Vec::new());
        while *end > 0 && batch.len() < self.reducer.pool.current_num_threads() {
            let some = end.saturating_sub(chunk)..*end;
            *end = some.start;
            let Some(text) = targets.apply(&self.best, some).map(|text| text::with_script(&self.best, text)) else {
                continue;
            };
            let (hash, candidate) = (FxBuildHasher.hash_one(&text), Snapshot::parse(text, self.best.options()));
            let is_smaller = if self.stays_valid {
                Size::of(&candidate) < size && is_valid(&candidate)
            } else {
                candidate.len() < size.bytes
            };
            batch.extend((is_smaller && self.tried.insert(hash)).then_some((candidate, *end)));
        }
        batch
    }
}
