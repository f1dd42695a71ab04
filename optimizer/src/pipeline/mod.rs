//! Pipelines of passes, and the manager that runs them.
//!
//! A [`Pipeline`] is a tree of groups and numbered instances of passes, made from a [`Level`]'s table or from a list.
//! Functions go through it in parallel, and nothing in the outcome but its times depends on the threads.

mod error;
mod manager;
mod table;
mod tree;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;
use std::time::Duration;

use ir_syntax::edit::Change;
use ir_syntax::ir::{Block, Function, Name};
use ir_syntax::{Committed, Located, Module, Snapshot};

pub use self::error::PassError;
use self::manager::Manager;
pub use self::table::{CONSTRAINTS, Constraint, Level};
pub use self::tree::Pipeline;
use crate::passes::{Pass, Remark};
use crate::target::Cpu;

/// How to run a pipeline.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Settings<'a> {
    /// The only function to change. Passes on the whole module are then left out.
    pub function: Option<Name>,
    /// A block of that function. Loop passes then act only on the loop around it.
    pub focus: Option<Block>,
    /// The processor to optimize for, in place of each function's `target-cpu`.
    pub cpu: Option<Cpu>,
    pub ignore_optnone: bool,
    /// Fill in [`Outcome::remarks`] and [`Step::remarks`].
    pub keep_remarks: bool,
    /// Fill in [`Outcome::steps`].
    pub keep_steps: bool,
    /// With [`Verify::EachStep`], fill in [`Outcome::snapshots`].
    pub keep_snapshots: bool,
    /// Once another thread sets it, the run soon ends with [`PassError::Cancelled`].
    pub cancelled: Option<&'a AtomicBool>,
    /// Is sent the percentage of the work that is done, each time that it rises.
    pub progress: Option<&'a Sender<u32>>,
}

/// What a run of a pipeline did.
#[derive(Default)]
#[non_exhaustive]
pub struct Outcome {
    /// Empty if nothing changed.
    pub change: Change,
    /// With [`Settings::keep_remarks`]: function by function, and for each in the order in which they were made.
    pub remarks: Vec<Remark>,
    pub steps: Vec<Step>,
    /// The text after each instance that changed it, with the instance's name and its pass.
    pub snapshots: Vec<(String, &'static Pass, Snapshot)>,
    /// For each instance that ran, its time on all threads together.
    pub times: Vec<(String, Duration)>,
    /// The `optnone` functions that were left alone.
    pub skipped: Vec<Name>,
}

/// One instance of a pass changing one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// `ccp2`, or `jump after ccp2`.
    pub instance: String,
    pub pass: &'static Pass,
    pub function: Name,
    /// The function afterwards, from `define` to its closing brace.
    pub text: Vec<u8>,
    pub remarks: Vec<Remark>,
}

/// When [`Pipeline::commit`] prints and verifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verify {
    AtEnd,
    EachStep,
}

impl Pipeline {
    /// Runs on each function that has no error. The outcome is not verified yet: `Snapshot::commit` does that.
    ///
    /// # Errors
    /// If a pass panics, or the run is cancelled.
    pub fn run(&self, module: &Module, settings: &Settings<'_>) -> Result<Outcome, PassError> {
        Manager::new(self, module, settings, None).run()
    }

    /// Runs, prints and verifies.
    ///
    /// # Errors
    /// As for [`Self::run`], and if the result is invalid. The error then names the first step to blame.
    pub fn commit(
        &self,
        snapshot: &Snapshot,
        module: &Module,
        settings: &Settings<'_>,
        verify: Verify,
    ) -> Result<(Committed, Outcome), PassError> {
        let carefully = || Manager::new(self, module, settings, Some(snapshot)).run();
        let outcome = if verify == Verify::EachStep { carefully() } else { self.run(module, settings) }?;
        match snapshot.commit(module, &outcome.change) {
            Ok(committed) => Ok((committed, outcome)),
            Err(failure) => Err(carefully().err().unwrap_or_else(|| PassError::invalid("the pipeline", failure))),
        }
    }
}

/// Runs one pass on one function, `optnone` or not, as an editor's action does.
///
/// # Errors
/// If the pass panics.
pub fn apply(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    pass: &'static Pass,
    focus: Option<Block>,
) -> Result<Outcome, PassError> {
    let settings = Settings {
        function: Some(function.name()),
        focus,
        ignore_optnone: true,
        keep_remarks: true,
        ..Settings::default()
    };
    Pipeline::of([pass]).run(module, &settings)
}

/// Each step of a level's pipeline that changes one function, `optnone` or not.
///
/// # Errors
/// If a pass panics, or the run is cancelled.
pub fn steps(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    level: Level,
    cancelled: &AtomicBool,
) -> Result<Vec<Step>, PassError> {
    let (function, cancelled) = (Some(function.name()), Some(cancelled));
    let settings = Settings {
        function,
        ignore_optnone: true,
        keep_remarks: true,
        keep_steps: true,
        cancelled,
        ..Settings::default()
    };
    Ok(Pipeline::for_level(level).run(module, &settings)?.steps)
}

#[cfg(test)]
mod tests;
